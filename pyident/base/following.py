"""Following a model's predictor along a stream, and counting the tokens in each state."""

import math
from collections import Counter
from collections.abc import Hashable
from typing import Any

import numpy as np

from pyident.base.model import Model, is_same
from pyident.base.views import Row, Visited
from pyident.base.weighted import Weighted
from pyident.data.outcomes import Outcome
from pyident.data.transitions import Context

_STATES = 4096  # so many states are told apart, unless the model is known to have more
_FEW = 16  # so few steps are shown by state, even if no state has recurred


class Follower:
    """Numbers the states as they come up. A state that is hidden, is not hashable or comes too late
    gets no number, so memory stays bounded where states never recur."""

    def __init__(self, model: Model) -> None:
        self._model, self._most = model, max(model._row_count or 0, _STATES)
        self._numbers: dict[Hashable, int] = {}
        self.rows: list[Row] = []
        self.counts: list[Counter[Outcome]] = []
        self.visits: list[int] = []
        # By the token before: the tokens, the numbered states, and what the other states expected.
        self._after: dict[Context, tuple[Counter[Any], Counter[Any], Counter[Any]]] = {}
        self.restart()

    def restart(self) -> None:
        self._state, self._possible = self._model._start(), True
        self._last: Context = ()

    def take(self, token: Outcome) -> tuple[int, float]:
        """The number of the state that reads the token, or -1; and log2 of its probability."""
        if not self._possible:
            return -1, -math.inf
        # The key is taken before the step, which may change the state in place.
        key = self._state if self._model._by_state and _is_hashable(self._state) else self
        row, log2, self._state = self._model._advance(self._state, token)
        self._possible, number = log2 > -math.inf, -1
        if row is not None and key is not self:
            number = self._numbers.get(key, -1)
            if number < 0 and len(self.rows) < self._most:
                number = self._numbers[key] = len(self.rows)
                self.rows.append(row)
                self.counts.append(Counter())
                self.visits.append(0)
            elif number >= 0 and not (row is self.rows[number] or _agree(row, self.rows[number])):
                number = -1  # the state is an object that has changed in place
        if number >= 0:
            self.counts[number][token] += 1
            self.visits[number] += 1
        if row is not None and not self._model._row_count:
            self._average(row, number, token)
        return number, log2

    def _average(self, row: Row, number: int, token: Outcome) -> None:
        if self._last not in self._after:
            self._after[self._last] = Counter(), Counter(), Counter()
        counts, states, expected = self._after[self._last]
        counts[token] += 1
        if number < 0:
            expected.update(_expected(row, 1))
        else:
            states[number] += 1
        self._last = (token,)

    def visited(self) -> list[Visited]:
        """The counts by state or, where most steps are in new states, by the token before."""
        steps = sum(counts.total() for counts, _, _ in self._after.values())
        if steps <= 2 * (sum(self.visits) - len(self.visits)) + _FEW * (steps == sum(self.visits)):
            rows = (row._exact if isinstance(row, Weighted) else row for row in self.rows)
            return list(map(Visited, zip(self._numbers), rows, map(dict, self.counts)))
        found = []
        for last, (counts, states, others) in self._after.items():
            expected = others.copy()
            for number, visits in states.items():
                expected.update(_expected(self.rows[number], visits))
            context = ("after", *last) if last else ("first",)
            found.append(Visited(context, Weighted(expected or counts), dict(counts), True))
        return found


def _is_hashable(state: object) -> bool:
    try:
        hash(state)
    except TypeError:
        return False
    return True


def _agree(a: Row, b: Row) -> bool:
    if isinstance(b, Weighted) and isinstance(a, Weighted):
        return a._weights == b._weights
    return is_same(a, b)


def _expected(row: Row, visits: int) -> dict[Outcome, float]:
    outcomes = row._likely()
    return dict(zip(outcomes, (visits * np.exp2(row._log2(outcomes))).tolist(), strict=True))
