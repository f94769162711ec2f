"""Probability models, as a front end: each query expands to ordinary integrals and sums."""
