"""Transseries expansion, limits and convergence tests."""
