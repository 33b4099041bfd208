"""Counts by context and symbol, beside what a model expects of them."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pyident import _core
from pyident.base.views import Visited
from pyident.data.outcomes import Outcome
from pyident.data.transitions import Context
from pyident.verdict.comparison import cells_of
from pyident.verdict.eprocess import EProcess

_WORST, _LISTED_ROWS = 5, 256


class Gap(NamedTuple):
    """How often an outcome came up after a context, and how often the model expects it to.

    For a model with states the context holds the state. The outcome None is the end of a string.
    """

    outcome: Outcome
    context: Context
    observed: int
    expected: float


class Cells:
    """The rows laid end to end, as the urn kernel reads them."""

    def __init__(self, code: EProcess, rows: Mapping[Context, Mapping[Outcome, int]]) -> None:
        self._code, self._rows = code, rows
        self.symbols = [symbol for row in rows.values() for symbol in row]
        self.counts = np.array([count for row in rows.values() for count in row.values()], float)
        sizes = [len(row) for row in rows.values()]
        self.ends = np.cumsum(sizes, dtype=np.int64)
        self.visits = np.repeat([float(sum(row.values())) for row in rows.values()], sizes)
        parts = [code.log2_model(context, list(row)) for context, row in rows.items()]
        self.log2_model = np.concatenate([np.empty(0), *parts])

    def worst(self) -> tuple[Gap, ...]:
        """The cells whose counts are furthest from what the model expects, unseen ones too."""
        if not self._code.has_rows:
            return ()
        found = sorted(self._worst_of_rows(), key=lambda item: -item.loss)
        return tuple(item.gap for item in found[:_WORST])

    def _worst_of_rows(self) -> Iterator["_Ranked"]:
        expected = self.visits * np.exp2(self.log2_model)
        losses = _core.deviance(self.counts, expected)
        bar = np.sort(losses)[-_WORST:].min(initial=np.inf)
        spans = pairwise([0, *self.ends.tolist()])
        for i, ((context, row), (start, end)) in enumerate(
            zip(self._rows.items(), spans, strict=True)
        ):
            for cell in (start + np.flatnonzero(losses[start:end] >= bar))[: 20 * _WORST].tolist():
                symbol = self.symbols[cell]
                yield _Ranked(
                    losses[cell], Gap(symbol, context, row[symbol], float(expected[cell]))
                )
            if i < _LISTED_ROWS and (pmf := self._code.row(context)):
                unseen = [x for x in pmf._likely(list(row)) if x not in row]
                missed = self.visits[start] * np.exp2(pmf._log2(unseen))
                for k in np.argsort(-missed, kind="stable")[:_WORST].tolist():
                    yield _Ranked(missed[k], Gap(unseen[k], context, 0, float(missed[k])))


def furthest(visits: Iterable[Visited]) -> tuple[Gap, ...]:
    """The cells of these rows whose counts are furthest from what is expected."""
    gaps = (Gap(c.outcome, c.context, c.observed, c.expected) for c in cells_of(visits))
    return tuple(sorted(gaps, key=lambda g: -_core.deviance(g.observed, g.expected))[:_WORST])


class _Ranked(NamedTuple):
    loss: float
    gap: Gap
