"""The practical learner: minimum description length, after Barron and Cover."""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from pyident import _core
from pyident.base.family import Family, as_family
from pyident.base.model import Model
from pyident.base.pmf import Pmf
from pyident.base.search import TIE, Budget, SearchResult, as_effort
from pyident.base.traits import Traits
from pyident.data.kinds import Draws, Run
from pyident.data.transitions import Sample, Transitions
from pyident.learners.reviewing import Reviewing
from pyident.learners.snapshot import Layout
from pyident.support import limits
from pyident.support.arrays import Codes, Floats
from pyident.support.errors import InputError
from pyident.support.information import entropy_bits
from pyident.support.progress import report

_PROMPT = 64  # up to this n, a guess that is not proved is searched for again at once
_LAG = 16  # later, it waits until the stream has grown by n / _LAG
_HEURISTIC_LAG = 4  # replaces _LAG if the search bounds nothing that it has not examined
_ALLOWANCE = 8192  # the work allowed for prompt searches while the stream doubles
_DEAREST = _ALLOWANCE / 8
_STATES = 16  # in a family of every order, chains with up to so many states are followed


class _Race(NamedTuple):
    """The leader, its known rivals, and the arguments that ``_core.run_race`` updates."""

    models: list[Model]
    costs: Floats
    leads: Floats
    shadow_cells: Floats
    shadow_states: Floats

    def reranked(self) -> "_Race | None":
        """The same race behind its present leader, if that is a known model and clearly ahead."""
        behind = np.append(0, self.leads)
        order = [*np.argsort(behind[:-1]).tolist(), len(self.leads)]
        leads = behind[order[1:]] - behind[order[0]]
        if not leads.min() > _core.LEAST_LEAD:
            return None
        models, costs = [self.models[i] for i in order[:-1]], self.costs.take(order[:-1], axis=1)
        return self._replace(models=models, costs=costs, leads=leads)


class MdlLearner(Reviewing):
    """Guesses the member with the least ``bits(model) - log2prob(data)``; ties go to the earlier.

    For independent draws and ergodic chains it identifies in the limit, on less data than the
    theorems' learners. On general measures it can waver for ever.

    While the search can prove its guess best, the guess is exact after every observation. If it
    cannot, or needs more searches than ``effort`` allows, the learner searches again whenever the
    stream has grown by a sixteenth. That happens when no member fits, or with very many outcomes.
    Where the search is only a heuristic, as for automata and grammars, it waits for a quarter.

    It keeps only counts, unless the family holds measures that are no chains, or is a list of your
    own that has not ended. So for ``MarkovChains`` without an ``order`` it follows order 1 and any
    other with at most 16 states, and ``identifies`` is False: pin the order to go beyond that.

    >>> from pyident import families
    >>> learner = MdlLearner(families.RationalPmfs("HT"))
    >>> learner.observe_many("HTT" * 200)
    >>> learner.changes[-1]
    Change(n=41, model=Categorical({'H': 1, 'T': 2}))
    """

    def __init__(self, family: Family, *, effort: float = 1) -> None:
        as_family(family)._entries()  # an open family refuses here
        self._family, self._effort = family, as_effort(effort)
        traits, size = family._traits(), max(len(family.alphabet or ()), 2)
        followed = max(int(math.log(_STATES + 0.5, size)), 1) if traits.at_order else 0
        super().__init__(family.alphabet, 0 if traits.general else max(traits.order, followed))
        self._adopt(traits)
        self._race: _Race | None = None
        self._in_doubt = self._heuristic = False
        self._search_at: float = 1
        self._doublings, self._spent = 0, 0.0

    def _adopt(self, traits: Traits) -> None:
        self._ordered, self._general = traits.ordered, traits.general
        self.identifies = not (traits.general or traits.at_order)
        self._watch(traits, keep=traits.general or traits.partial)

    def _reach(self) -> int:
        return math.ceil(max(self._effort, 1) * super()._reach())

    def _review(self, traits: Traits) -> None:
        self._race, self._in_doubt, self._search_at = None, False, self.n
        if not traits.general:
            self._recount(traits, min(self.n, limits.STATES / 4))
        self._adopt(traits)
        self._search()

    def _feed(self, codes: Codes) -> None:
        while True:
            n = self._tally.n
            if self._in_doubt:
                self._resolve()
            if n >= self._search_at:
                self._search()
            if not len(codes):
                return
            batch = codes[: int(min(self._search_at - n, len(codes)))]
            if self._race is None:
                self._tally.extend(batch)
                taken = len(batch)
            else:
                self._in_doubt = True  # an interrupt could lose the kernel's answer
                taken, self._in_doubt = _core.run_race(self._tally, batch, *self._race[1:])
            codes = codes[taken:]

    def _resolve(self) -> None:
        """The leader may have been passed. Only a tie or an unknown model needs a search."""
        if self._race and (race := self._race.reranked()):
            self._guess(race.models[0])
            self._race = race
        elif self._heuristic and self._allows_newest():
            self._race = None
        else:
            n = self.n
            prompt = n.bit_length() > self._doublings or self._spent < _ALLOWANCE * self._effort
            self._search_at = min(self._search_at, n if prompt else n + n // _LAG)
            self._race = None
        self._in_doubt = False

    def _allows_newest(self) -> bool:
        """Whether the guess can give the last outcome to have come up for the first time."""
        newest = self._symbols.outcomes[self._tally.cell(self._tally.size[1] - 1)[1]]
        return isinstance(self.guess, Pmf) and bool(self.guess._log2([newest])[0] > -math.inf)

    def _sample(self, counts: Transitions) -> Sample:
        if self._general and self._tape:
            runs = self._tape.runs(self.n)
            return Run(*([self._symbols.outcomes[code] for code in run.tolist()] for run in runs))
        if not self._ordered:
            with suppress(InputError):  # decimals look like measurements until they repeat
                return Draws(counts.table[()])
        return counts

    def _search(self) -> None:
        n = self.n
        report(f"{n:,} observations")
        counts = Transitions.from_tally(self._tally, self._symbols.outcomes)
        # The limit is in n, so the work must grow with n.
        effort = self._effort * max(1, n**0.25 / 32)
        budget = Budget(effort, weigh=False, steps=n, reach=self._reach())
        result = self._family._search(self._sample(counts), budget)
        self._guess(result.candidates[0].model if result.candidates else None)

        racing = bool(result.candidates) and not self._general
        proved = racing and result.floor > result.cost - TIE
        fitted = sum(entropy_bits(row.values()) for row in counts.rows.values())
        best_fit = fitted - entropy_bits(counts.counts.values())
        race = self._line_up(result, best_fit, proved) if racing else None
        # The further the leader is from the best fit, the less time a proof lasts.
        charge = min(max(result.cost - best_fit, self._tally.size[1]), _DEAREST)
        spent = self._spent if n.bit_length() == self._doublings else 0
        self._race, self._doublings, self._spent = race, n.bit_length(), spent + charge
        lag = n // _LAG if n >= _PROMPT else 0
        self._heuristic = result.floor <= result.best_fit
        if self._heuristic:
            lag = n // _HEURISTIC_LAG
        self._search_at = math.inf if proved else n + 1 + lag

    def _line_up(self, result: SearchResult, best_fit: float, proved: bool) -> _Race:
        layout = Layout(self._tally, self._symbols)
        layout.catch_up()
        costs = np.array([_cell_bits(c.model, layout) for c in result.candidates])
        leads = np.array([candidate.cost - result.cost for candidate in result.candidates])
        # A rival that pays the leader's price in every cell can never pass it.
        racers = [0, *np.flatnonzero((costs != costs[0]).any(axis=1)).tolist()]

        # An unknown model now costs `floor` or more, some of it in excess of the best fit. Give up
        # a share of that excess, and what it gains later is at most what a best fit would gain on
        # the same share of the old counts, followed by the new ones.
        lead, share = math.inf, 0.0
        if proved and result.floor < math.inf:
            lead = (result.floor - result.cost) / 2
            share = lead / (result.floor - best_fit) if lead > _core.LEAST_LEAD else 0
        return _Race(
            [result.candidates[i].model for i in racers],
            np.ascontiguousarray(costs[racers].T),
            np.append(leads[racers[1:]], lead),
            share * self._tally.counts.astype(np.float64),
            share * self._tally.visits.astype(np.float64),
        )


def _cell_bits(model: Model, layout: Layout) -> Floats:
    bits = np.zeros(len(layout.cells))
    for state, cells in enumerate(layout.successors):
        if cells and layout.is_full(state):
            row = layout.row(model, state)
            assert row is not None
            bits[list(cells.values())] = -row._log2(list(cells))
    return bits
