from .reading import Reading, read_data

__all__ = ["Reading", "read_data"]
