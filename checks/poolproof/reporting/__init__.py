"""Output formats for the results of a run."""
