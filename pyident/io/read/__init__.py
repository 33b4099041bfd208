"""Reading data files as draws, a corpus, images or runs, with an account of how each was read."""

import lazy_loader

# Model files and typed names are read here too, and do not need Arrow.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
