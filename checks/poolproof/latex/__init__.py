"""The LaTeX front end: from a document to claims."""
