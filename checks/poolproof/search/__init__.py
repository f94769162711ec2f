"""Candidate counterexamples beyond the sampled examples."""
