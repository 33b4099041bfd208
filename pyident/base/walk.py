"""Searching a family by walking its list."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pyident.base.model import Model
from pyident.base.search import Budget, Candidate, SearchResult, combine
from pyident.data.kinds import Run
from pyident.data.transitions import Sample, Transitions
from pyident.support.errors import InputError
from pyident.support.information import entropy_bits, logsumexp
from pyident.support.steps import attempt
from pyident.support.words import quote

_STEPS = 2000
_ENOUGH = 8  # bits by which the rest of a list must trail before the walk stops


def walked(effort: float, n: int) -> int:
    """How many steps of a list a search takes on n observations."""
    return math.ceil(effort * (_STEPS + math.pow(n, 0.25)))


class Strikes:
    """The bad positions of a co-c.e. list, read a step at a time."""

    def __init__(self, steps: Iterator[int | None]) -> None:
        self._steps = steps
        self._taken = 0
        self._struck_at: dict[int, int] = {}
        self.ended = False

    def when(self, position: int, horizon: int) -> float:
        """The step that strikes this position out, or infinity if none does by ``horizon``."""
        while not self.ended and self._taken < horizon and position not in self._struck_at:
            try:
                named = next(self._steps)
            except StopIteration:
                self.ended = True
                break
            self._taken += 1
            if named is None:
                continue
            if not isinstance(named, int | np.integer) or named < 1:
                raise InputError(f"positions in a list count from 1, so {quote(named)} is none")
            self._struck_at.setdefault(int(named), self._taken)
        step = self._struck_at.get(position, math.inf)
        return step if step <= horizon else math.inf


class Entry(NamedTuple):
    """A place in a list."""

    model: Model
    bits: float
    later_bits: float = 0  # no later entry has a shorter code
    position: int = 0
    strikes: Strikes | None = None

    def struck_at(self, horizon: int) -> float:
        return self.strikes.when(self.position, horizon) if self.strikes else math.inf


class Walk:
    """Scores the entries of a list in order, until Kraft's inequality rules out the rest."""

    def __init__(self, sample: Sample, budget: Budget, name: str) -> None:
        self._sample, self._keep, self._name = sample, budget.keep, name
        self._steps = int(min(max(walked(budget.effort, sample.n), budget.reach), budget.steps))
        self._weigh = budget.weigh
        # A learner's counts can score no chain of a higher order. It comes back to those later.
        counted = budget.steps < math.inf and not isinstance(sample, Run)
        self._orders = range(getattr(sample, "order", 0) + 1) if counted else None
        self._found: list[Candidate] = []
        self._divergences: dict[Model, float] = {}
        self._proposed: set[Model] = set()
        self._prior = 0.0  # the total prior of the entries settled so far
        self._best = math.inf
        self._unfinished = False  # whether a candidate ran out of steps
        self._revocable = False  # whether a candidate could yet be struck out
        # A pmf cannot beat the frequencies. Which measures a list holds is known only at its end.
        entropy = entropy_bits(sample.counts.values())
        self._bound = -entropy if isinstance(sample, Run) else 0.0
        if isinstance(sample, Transitions):
            self._bound = sum(entropy_bits(row.values()) for row in sample.rows.values()) - entropy

    def bound(self, kl_bits: float) -> None:
        """Takes note of a lower bound on every member's KL divergence."""
        self._bound = max(self._bound, kl_bits)

    def propose(self, entry: Entry) -> None:
        """Score a member ahead of its turn."""
        if entry.model not in self._proposed:
            self._score(entry)
            self._proposed.add(entry.model)

    def run(self, entries: Iterator[Entry | None]) -> SearchResult:
        later = 0.0
        for step, entry in enumerate(entries):
            trailing = self._unseen(0 if self._weigh else later) - self._best
            if step == self._steps or trailing > _ENOUGH:
                break
            if entry is not None:
                later = entry.later_bits
                if entry.model not in self._proposed:
                    self._score(entry)
        else:
            later = math.inf
        if self._unfinished:
            later = 0
        ended = later == math.inf
        result = SearchResult(
            self._found,
            -math.inf if self._revocable else self._unseen(later),
            logsumexp(candidate.cost for candidate in self._found),
            math.inf if ended else self._unseen(0),
            min(self._divergences.values(), default=math.inf) if ended else self._bound,
        )
        return combine([result], self._keep)

    def _unseen(self, bits: float) -> float:
        """A lower bound on the cost of an unsettled entry whose code is this long or longer."""
        return max(bits, -math.log2(max(1 - self._prior, 0) + 1e-12)) + self._bound

    def _score(self, entry: Entry) -> None:
        if not entry.bits >= 0:
            raise InputError(f"{self._name} gives a model a code of {quote(entry.bits)} bits")
        model, prior = entry.model, 2.0**-entry.bits
        if self._prior + prior > 1 + 1e-9:
            raise InputError(f"{self._name} breaks Kraft's inequality: its prior sums past 1")
        unscorable = self._orders and model._memory not in self._orders
        if unscorable or entry.struck_at(self._steps) < math.inf:
            self._prior += prior
            return
        if model not in self._divergences:
            steps = self._steps * (1 if model._memory is None else len(self._sample.counts))
            if model._stepwise and not attempt(model._halts_on(self._sample), steps)[1]:
                self._unfinished = True
                return
            self._divergences[model] = model._kl_bits(self._sample)
        self._prior += prior
        cost = entry.bits + self._divergences[model]
        self._found.append(Candidate(model, cost, cost, self._name))
        self._best = min(self._best, cost)
        self._revocable |= bool(entry.strikes and not entry.strikes.ended)
