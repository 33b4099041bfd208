"""Measures with a state of their own, which sums up the symbols so far."""

import itertools
import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from pyident.base.following import Follower
from pyident.base.measure import as_prefix, as_run, impossible
from pyident.base.pmf import Pmf
from pyident.base.sequential import Sequential
from pyident.base.views import Trace, Visited
from pyident.base.weighted import Weighted
from pyident.data.kinds import Data, Run
from pyident.data.outcomes import Outcome
from pyident.data.tokens import Coded, recoded
from pyident.data.transitions import Context
from pyident.support import limits
from pyident.support.arrays import Rng


class Stateful(Sequential):
    """A sequential measure whose data is counted, and tested, state by state."""

    _by_state = True

    def _start(self) -> Any:
        return 0

    @abstractmethod
    def _row_in(self, state: Any) -> Pmf: ...

    def next(self, prefix: Iterable[Any]) -> Pmf:
        prefix, state = as_prefix(prefix), self._start()
        for symbol in prefix:
            _, log2, state = self._advance(state, symbol)
            if log2 == -math.inf:
                raise impossible(prefix)
        row = self._row_in(state)
        return row._exact if isinstance(row, Weighted) else row

    def _log2_prefix(self, prefix: Context) -> float:
        return math.fsum(log2 for _, log2, _ in self._follow(prefix))

    def _sample(self, n: int, random: Rng) -> list[Any]:
        sequence, state = [], self._start()
        for _ in range(n):
            sequence += self._row_in(state)._sample(1, random)
            state = self._move(state, sequence[-1])
        return sequence

    @property
    def _row_count(self) -> int:
        return 0

    def _followed(self, run: Run) -> tuple[Follower, list[tuple[int, float]]]:
        follower, steps = Follower(self), list[tuple[int, float]]()
        for sequence in run.sequences:
            follower.restart()
            steps += map(follower.take, sequence)
        return follower, steps

    def _visits(self, data: Data) -> list[Visited]:
        return self._followed(as_run(data))[0].visited()

    def _trace(self, data: Data) -> Trace:
        follower, steps = self._followed(run := as_run(data))
        numbers, log2 = np.array(steps).T
        states = np.where(numbers < 0, len(follower.rows) + np.arange(run.n), numbers)
        # The width must not depend on the data, or the e-process would not be valid.
        symbols = list(itertools.islice(self.outcomes(), limits.WALK))
        strings = recoded(Coded(run._codes, run._ends), run._symbols, symbols)
        more = {"states": states.astype(np.int32), "rows": follower.rows, "log2": log2}
        return Trace.of(strings, len(symbols), np.ones(run.n), **more)


class StatefulMeasure(Stateful):
    """Your own measure, as a state that each symbol updates. Define ``start``, ``row``, ``step``.

    Sampling, scoring, ``check`` and ``Monitor`` then take one step for each symbol. Define
    ``outcomes`` too unless the symbols are natural numbers.

    Any value can be a state. Where states are hashable and recur, a verdict counts the data in each
    of them. Where they do not, as with the belief of a hidden Markov model, it compares the counts
    after each symbol with the sum of the predictions there.

    >>> class Streaks(StatefulMeasure):
    ...     def outcomes(self):
    ...         return iter(["hit", "miss"])
    ...     def start(self):
    ...         return 0
    ...     def row(self, state):
    ...         return {"hit": 1 + state, "miss": 1}
    ...     def step(self, state, symbol):
    ...         return min(state + 1, 3) if symbol == "hit" else 0
    >>> Streaks().prob(["hit", "hit", "miss"])
    Fraction(1, 12)
    """

    @abstractmethod
    def start(self) -> Any:
        """The state before the first symbol."""

    @abstractmethod
    def row(self, state: Any) -> Pmf | Mapping[Any, Any]:
        """The distribution of the next symbol: a ``Pmf``, or a mapping of weights on any scale."""

    @abstractmethod
    def step(self, state: Any, symbol: Any) -> Any:
        """The state after a symbol. It is called only for a symbol that the row allows."""

    def _start(self) -> Any:
        return self.start()

    def _row_in(self, state: Any) -> Pmf:
        row = self.row(state)
        return row if isinstance(row, Pmf) else Weighted(row)

    def _move(self, state: Any, symbol: Outcome) -> Any:
        return self.step(state, symbol)
