"""Discovery of the items to check."""
