"""Comparison at a point, and the phases that lead to a verdict."""
