"""What the measures here share: each reads a run from left to right, in linear time."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from pyident.base.categorical import Categorical
from pyident.base.measure import Measure, as_prefix, as_run, impossible
from pyident.data.outcomes import Outcome
from pyident.data.transitions import Context
from pyident.support.arrays import Floats, Rng
from pyident.support.rationals import log2


class Stateful(Measure):
    """A state sums up the symbols so far, and has a rational row. The first state is 0."""

    @abstractmethod
    def _row(self, state: int) -> Categorical: ...

    @abstractmethod
    def _move(self, state: int, symbol: Outcome) -> int:
        """The state after a possible symbol."""

    def prob(self, x: Any) -> Fraction:
        return math.prod(self._factors(as_prefix(x)), start=Fraction(1))

    def approx(self, x: Any, eps: Fraction) -> Fraction:
        return self.prob(x)

    def next(self, prefix: Iterable[Any]) -> Categorical:
        prefix, state = as_prefix(prefix), 0
        for symbol in prefix:
            if symbol not in self._row(state)._table:
                raise impossible(prefix)
            state = self._move(state, symbol)
        return self._row(state)

    def surprisal(self, data: Any) -> Floats:
        bits: list[float] = []
        for sequence in as_run(data).sequences:
            own = [0 - log2(factor) for factor in self._factors(sequence)]
            bits += own + [math.inf] * (len(sequence) - len(own))
        return np.array(bits)

    def _log2_prefix(self, prefix: Context) -> float:
        return math.fsum(map(log2, self._factors(prefix)))

    def _factors(self, prefix: Context) -> Iterator[Fraction]:
        """Each symbol's probability, as far as the first that is 0."""
        state = 0
        for symbol in prefix:
            yield (factor := self._row(state).prob(symbol))
            if not factor:
                return
            state = self._move(state, symbol)

    def _sample(self, n: int, random: Rng) -> list[Any]:
        sequence, state = [], 0
        for _ in range(n):
            sequence += self._row(state)._sample(1, random)
            state = self._move(state, sequence[-1])
        return sequence
