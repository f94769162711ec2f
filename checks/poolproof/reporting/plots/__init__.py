"""Plots that illustrate a result. They never affect a verdict."""
