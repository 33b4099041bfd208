"""A pmf or a chain as arrays, from which a stream can be built to order."""

from typing import NamedTuple

import numpy as np

from pyident.base.model import Model
from pyident.data.outcomes import Outcome
from pyident.data.transitions import Context, suffix
from pyident.support.arrays import Floats

_CONTEXTS, _OUTCOMES, _LOST = 128, 2048, 1e-8


class Row(NamedTuple):
    """What follows one context."""

    context: Context
    outcomes: list[Outcome]
    p: Floats
    moves: list[int]  # the row that each outcome leads to


class Rows(NamedTuple):
    """A model's rows, the first of which begins a run, and each one's share of a long run."""

    model: Model
    rows: list[Row]
    shares: Floats

    def random(self) -> list[int]:
        """The rows that recur and leave something to chance, the most visited first."""
        order = np.argsort(-self.shares.round(9), kind="stable").tolist()
        return [i for i in order if self.shares[i] > 1e-6 and len(self.rows[i].p) > 1]

    def lead(self) -> int:
        """The row whose visits time a stream, unless another is steered."""
        return next(iter(self.random()), int(self.shares.argmax()))


def rows_of(model: Model, order: int) -> Rows | None:
    """The rows after contexts of this order, or None if they are too many or too long."""
    if model._memory is None or model._stepwise:
        return None
    order = max(order, model._memory)
    contexts: list[Context] = [()]
    places, rows = {contexts[0]: 0}, []
    for context in contexts:
        row = model._row_after(context)
        outcomes = [] if row is None else row._likely()
        if row is None or not 0 < len(outcomes) <= _OUTCOMES:
            return None
        p = np.exp2(row._log2(outcomes))
        outcomes, p = [x for x, mass in zip(outcomes, p, strict=True) if mass], p[p > 0]
        following = [suffix((*context, x), order) for x in outcomes]
        for each in following:
            if places.setdefault(each, len(contexts)) == len(contexts):
                contexts.append(each)
        if len(contexts) > _CONTEXTS or p.sum() < 1 - _LOST:
            return None
        rows.append(Row(context, outcomes, p / p.sum(), [places[each] for each in following]))
    step = np.eye(len(rows)) / 2  # a lazy chain has the same shares, and no period
    for i, each_row in enumerate(rows):
        np.add.at(step[i], each_row.moves, each_row.p / 2)
    return Rows(model, rows, np.linalg.matrix_power(step, 2**20)[0])
