"""Runs whose law changes: change points in counts, categories and chains."""

from pyident.families.segments.family import Segments

__all__ = ["Segments"]
