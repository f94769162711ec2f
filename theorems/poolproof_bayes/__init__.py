"""Theorems of hierarchical Bayes and partial pooling, stated as poolproof claims."""
