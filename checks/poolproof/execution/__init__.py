"""Execution of collected items: error handling, worker processes and provenance."""
