"""Prefix codes for numbers, and the tape that they are read from. Bits are texts of 0s and 1s."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from pyident.support import limits
from pyident.support.arrays import Ints
from pyident.support.errors import InputError
from pyident.support.words import quote

T = TypeVar("T")

_WIDEST = 3300  # bits of a number, which stays within the limit on digits


def malformed(cause: str) -> InputError:
    return InputError(f"the program is malformed: {cause}")


def fixed(number: int, width: int) -> str:
    return format(number, f"0{width}b") if width else ""


def gamma(number: int, order: int = 0) -> str:
    """Elias's gamma code of number + 1; at a higher order, the exponential Golomb code.

    >>> [gamma(number) for number in range(4)]
    ['1', '010', '011', '00100']
    """
    digits = format(number + (1 << order), "b")
    return "0" * (len(digits) - order - 1) + digits


def delta(number: int) -> str:
    """Elias's delta code of number + 1."""
    digits = format(number + 1, "b")
    return gamma(len(digits) - 1) + digits[1:]


def delta_lengths(numbers: Ints) -> Ints:
    widths = np.frexp(numbers + 1)[1]
    return np.asarray(widths + 2 * np.frexp(widths)[1] - 2, np.int64)


class Tape:
    def __init__(self, bits: str) -> None:
        if not isinstance(bits, str) or bits.count("0") + bits.count("1") < len(bits):
            raise InputError(f"a code is a text of 0s and 1s, not {quote(bits)}")
        self._bits, self.place = bits, 0

    @property
    def rest(self) -> str:
        return self._bits[self.place :]

    def take(self, count: int) -> str:
        if count > len(self._bits) - self.place:
            raise malformed("it is cut short")
        self.place += count
        return self._bits[self.place - count : self.place]

    def fixed(self, width: int) -> int:
        return int("0" + self.take(width), 2)

    def unary(self) -> int:
        """The number of 0s before the next 1."""
        end = self._bits.find("1", self.place)
        return len(self.take((end if end >= 0 else len(self._bits)) + 1 - self.place)) - 1

    def gamma(self, order: int = 0) -> int:
        return self._led_by_one(self.unary() + order) - (1 << order)

    def delta(self) -> int:
        return self._led_by_one(self.gamma()) - 1

    def _led_by_one(self, width: int) -> int:
        limits.require(width, _WIDEST, "bits in a number of a program")
        return 1 << width | self.fixed(width)

    def choice(self, table: Mapping[str, T]) -> T:
        """Reads one key and returns its value. The keys must be a complete prefix code."""
        word = ""
        while word not in table:
            word += self.take(1)
        return table[word]

    def close(self) -> None:
        if self.place < len(self._bits):
            raise malformed(f"it ends after {self.place:,} of its {len(self._bits):,} bits")
