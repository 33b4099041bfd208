"""The code of a context tree: its alphabet, its shape, and a row for each leaf."""

import math
from collections.abc import Collection

from pyident.coding import rows
from pyident.coding.labels import alphabet_bits
from pyident.data.outcomes import Outcome

ROOT = 1.0  # bits, for whether the root splits
_A_SYMBOL = 4  # bits
# Labels share a prior of 1, so all larger alphabets together are this far behind a given one.
LARGER = -math.log2(math.expm1(2.0**-_A_SYMBOL))


def named_bits(alphabet: Collection[Outcome]) -> float:
    """The code length of an open alphabet.

    A tree can hold a symbol that no row gives, so each symbol costs extra.
    """
    return alphabet_bits(alphabet) + _A_SYMBOL * (len(alphabet) - 1)


class Code:
    """The code lengths of a tree's parts, over an alphabet of ``size`` symbols.

    Below the root a context splits with probability 1 / size, so every tree ends.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self.split = math.log2(size)
        self.leaf = math.log2(size / (size - 1))
        certain, uniform = (rows.row_bits(size, used, used) for used in (1, size))
        self.cheapest_is_uniform = uniform < certain
        self.cheapest_row = min(certain, uniform)
        # No row but the cheapest takes less.
        self.second_row = min(certain, rows.row_bits(size, size, size + 1))
