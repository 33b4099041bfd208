"""Which model produced this data, and how far can the answer be trusted?"""

import pkgutil

import lazy_loader

# Run from a checkout, this folder hides the installed package, which holds the compiled core.
__path__ = pkgutil.extend_path(__path__, __name__)

# The public names are listed in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
