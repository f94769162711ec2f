"""Math spans and their surrounding text."""
