"""Exact points in the domain of a claim."""
