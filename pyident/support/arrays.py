"""Names for the NumPy types that the library passes around."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Codes: TypeAlias = NDArray[np.int32]  # symbols, each as its place in an alphabet
Rng: TypeAlias = "np.random.Generator"  # quoted, since numpy.random is slow to import
