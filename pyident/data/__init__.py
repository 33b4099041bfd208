"""Observations: outcomes, the kinds of data, and their counts."""
