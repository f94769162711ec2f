"""Definitions, assumptions and their scope."""
