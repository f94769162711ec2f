"""Symbolic proofs of a claim over its entire domain."""
