"""The theorems' test in floating point, for candidates that the queue has no table of."""

from fractions import Fraction
from typing import TypeAlias

import numpy as np

from pyident import _core
from pyident.base.model import Model
from pyident.base.pmf import FloatPmf, Pmf
from pyident.data.outcomes import Outcome
from pyident.learners.snapshot import Layout, can_walk
from pyident.support.arrays import Floats

# Whether a candidate passes, and the first n at which that could change.
Judgement: TypeAlias = tuple[bool, int]

_REMEMBERED = 16  # candidates whose readings are kept
_GLANCE = 32  # cells that are tested before the others
_FINENESS = 2.0**-5, 2.0**-10, 2.0**-20  # the errors tried, as shares of sqrt(1 / n)
_NOTHING = np.empty(0)


class _Reading:
    """One candidate, and what has been read of its probabilities."""

    def __init__(self, model: Model, layout: Layout) -> None:
        self._model, self._layout = model, layout
        self._rows: dict[int, Pmf] = {}
        self._states = 0
        self._is_rough = False  # whether some row is known only to within eps
        self._eps = self._light = 1.0
        self._seen: Floats = _NOTHING
        self._heavy: dict[int, list[tuple[float, Outcome]]] = {}  # by state, the likeliest last

    def has_every_state(self) -> bool:
        for state in range(self._states, len(self._layout.contexts)):
            if self._layout.is_full(state):
                if (row := self._layout.row(self._model, state)) is None:
                    return False
                self._rows[state] = row
                self._is_rough |= not isinstance(row, FloatPmf)
            self._states += 1
        return True

    def refine(self, eps: float) -> float:
        """Gives the error of all that is read from now on, which is ``eps`` or less."""
        if eps < self._eps:
            self._eps = eps
            if self._is_rough:
                self._seen, self._heavy = _NOTHING, {}
        return self._eps if self._is_rough else 0

    def seen(self, cells: int) -> Floats:
        """The probabilities of the first cells: at least this many, if there are so many."""
        if new := self._layout.cells[len(self._seen) : cells]:
            places: dict[int, list[int]] = {}
            for place, (state, _) in enumerate(new):
                places.setdefault(state, []).append(place)
            values, eps = np.zeros(len(new)), Fraction(self._eps)
            for state, own in places.items():
                if state in self._rows:
                    values[own] = self._rows[state]._estimate([new[i][1] for i in own], eps)
            self._seen = np.concatenate([self._seen, values])
        return self._seen

    def unseen(self, light: float) -> list[float]:
        """By state, the largest probability of an outcome not seen there, if above ``light``."""
        if light < self._light:
            self._light, self._heavy = light, {}
        largest = [0.0] * self._states
        for state, row in self._rows.items():
            seen = self._layout.successors[state]
            if seen and state not in self._heavy:
                found = (
                    [x for x in row._above(light) if x not in seen] if can_walk(row, seen) else []
                )
                values = row._estimate(found, Fraction(self._eps)).tolist()
                self._heavy[state] = sorted(zip(values, found, strict=True), key=lambda x: x[0])
            heavy = self._heavy.get(state)
            while heavy and heavy[-1][1] in seen:
                heavy.pop()
            if heavy:
                largest[state] = heavy[-1][0]
        return largest


class QuickJudge:
    """Tests candidates in floating point, and keeps what it has read of the last few."""

    def __init__(self, queue: _core.CandidateQueue, layout: Layout) -> None:
        self._queue, self._layout = queue, layout
        self._known: dict[int, _Reading] = {}  # the candidates judged last

    def judge(self, index: int, model: Model) -> Judgement | None:
        """The candidate's judgement, or None if floating point is too rough to decide."""
        layout, judge = self._layout, self._queue.judge_reading
        layout.catch_up()
        reading = self._known.pop(index) if index in self._known else _Reading(model, layout)
        self._known[index] = reading
        if len(self._known) > _REMEMBERED:
            del self._known[next(iter(self._known))]
        if not reading.has_every_state():
            return False, _core.FOREVER
        # This is at most sqrt(1 / n), so an unseen outcome this unlikely cannot fail once ln n > 1.
        light = 2.0 ** -((layout.tally.n.bit_length() + 1) // 2)
        cells = len(layout.cells)
        for fineness in _FINENESS:
            eps = reading.refine(light * fineness)
            # Most candidates fail on the first outcomes seen, and need no look at the others.
            found = judge(index, reading.seen(_GLANCE), _NOTHING, eps, light) or judge(
                index, reading.seen(cells), reading.unseen(light), eps, light
            )
            if found:
                return found
        return None
