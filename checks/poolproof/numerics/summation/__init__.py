"""Infinite and very long sums and products."""
