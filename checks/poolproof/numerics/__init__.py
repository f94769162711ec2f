"""Evaluation of IR expressions at a point, with a bound or an estimate of the error."""
