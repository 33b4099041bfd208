"""Example 6: one sequence can be typical for many measures."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pyident.base.categorical import Categorical
from pyident.base.stateful import Stateful
from pyident.data.outcomes import Outcome
from pyident.support import limits
from pyident.support.rationals import as_whole


@dataclass(frozen=True)
class ConstantSequences(Stateful):
    """The measure that gives 1/k to each of 1, 1, ... up to k, k, ...

    A prefix of 1, 1, ... takes log2 k bits however long it is, so that sequence is typical for
    every k. No amount of it shows which of these measures gave it.

    >>> [ConstantSequences(k).log2prob([1] * 1000) for k in (1, 2, 8)]
    [0.0, -1.0, -3.0]
    """

    k: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "k", as_whole(self.k, "k", 1, limits.OUTCOMES))

    def outcomes(self) -> Iterator[Outcome]:
        return iter(range(1, self.k + 1))

    @cached_property
    def _first(self) -> Categorical:
        return Categorical._even(self.outcomes())

    def _row_in(self, state: int) -> Categorical:
        return Categorical._of({state: 1}) if state else self._first

    def _move(self, state: int, symbol: Any) -> int:
        return int(symbol)
