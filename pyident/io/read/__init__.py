"""Reading data files as draws, a corpus, images or runs, with an account of how each was read."""

from pyident.io.read.reading import Reading, read_data

__all__ = ["Reading", "read_data"]
