"""The first members of a family, and how far a truth is from each of them."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pyident.base.family import Family
from pyident.base.model import Model
from pyident.data.encoding import encode
from pyident.data.kinds import Run
from pyident.data.outcomes import Outcome, in_order
from pyident.data.transitions import Context, transitions
from pyident.support.arrays import Floats
from pyident.support.steps import attempt

STEPS = 20_000  # the most that a list, its strike-outs or a candidate is waited for
_PILOT, _CONTEXTS = 4096, 64


class Member(NamedTuple):
    """A model of a list, with its code length and the steps at which it comes and goes."""

    model: Model
    bits: float
    listed: int  # the step that lists it
    struck: float  # the step that strikes it out, or infinity


def members(family: Family) -> Iterator[Member]:
    """The list, until it ends or gives nothing for a long time."""
    last = 0
    for step, entry in enumerate(family._entries(), 1):
        if entry is not None:
            last = step
            yield Member(entry.model, entry.bits, step, entry.struck_at(STEPS))
        elif step > last + STEPS:
            return


def as_run(stream: Sequence[Outcome]) -> Run:
    """One run, even if its symbols are themselves sequences."""
    return Run._of([encode(stream)])


def steps_to_read(model: Model, run: Run) -> float:
    """The steps that the model takes on the run, or infinity if it needs more than ``STEPS``."""
    if not model._stepwise:
        return 0
    taken, finished = attempt(model._halts_on(run), STEPS)
    return taken if finished else math.inf


def log2_row(model: Model, context: Context, outcomes: Sequence[Outcome]) -> Floats:
    row = model._row_after(context)
    return np.full(len(outcomes), -math.inf) if row is None else row._log2(outcomes)


class Distance(NamedTuple):
    """How far a rival is from the truth.

    ``divergence`` is the KL divergence, in bits an observation. ``evidence`` is the same if no one
    observation counts for more than 20 bits. ``gap`` is the largest difference that a test of
    frequencies can see, or None for a measure without rows.
    """

    divergence: float
    evidence: float
    gap: float | None


class Truth:
    """A model, with a pilot sample that says how often each of its contexts comes up."""

    def __init__(self, model: Model, seed: int) -> None:
        self.model = model
        self.order = model._memory
        size = _PILOT if self.order is not None else _PILOT // 16
        self.pilot = as_run(model.sample(size, seed=seed))
        self._tables: dict[int, list[tuple[Context, float, Sequence[Outcome], Floats]]] = {}

    def _table(self, order: int) -> list[tuple[Context, float, Sequence[Outcome], Floats]]:
        if order not in self._tables:
            rows = transitions(self.pilot, order).rows
            table = self._tables[order] = []
            for context in sorted(rows, key=lambda c: -sum(rows[c].values()))[:_CONTEXTS]:
                row, seen = self.model._row_after(context), rows[context]
                assert row is not None
                outcomes = in_order({*seen, *itertools.islice(row._likely([*seen]), 256)})
                share = sum(seen.values()) / (self.pilot.n - order)
                table.append((context, share, outcomes, row._log2(outcomes)))
        return self._tables[order]

    def distance(self, rival: Model) -> Distance:
        if self.order is None or (order := rival._memory) is None:
            behind = rival.surprisal(self.pilot) - self.model.surprisal(self.pilot)
            return Distance(float(behind.mean()), float(np.minimum(behind, 20).mean()), None)
        divergence = evidence = plain = cumulative = 0.0
        for context, share, outcomes, ours in self._table(max(order, self.order)):
            theirs = log2_row(rival, context, outcomes)
            p, possible = np.exp2(ours), ours > -math.inf
            behind = ours[possible] - theirs[possible]
            divergence += share * float(p[possible] @ behind)
            evidence += share * float(p[possible] @ np.minimum(behind, 20))
            # A learner of chains tests each row on its own visits, even if the rows are all one.
            visits = share if context else p.max()
            difference = math.sqrt(visits) * (p - np.exp2(theirs))
            plain = max(plain, np.abs(difference).max())
            cumulative = max(cumulative, np.abs(np.cumsum(difference)).max())
        return Distance(divergence, evidence, float(min(plain, cumulative)))
