"""The checking policy for the steps of a document."""
