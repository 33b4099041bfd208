"""Data files in: each is read as draws, a corpus, images or runs, with an account of how."""

from pyident.io.read.reading import Reading, read_data

__all__ = ["Reading", "read_data"]
