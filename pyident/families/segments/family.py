"""The family of runs whose law changes."""

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from pyident.base.family import Family, Searched, as_family
from pyident.base.form import Form
from pyident.base.model import Model
from pyident.base.search import Budget, SearchResult, ranked
from pyident.base.spec import Request, Spec
from pyident.base.traits import Traits
from pyident.base.walk import Entry, Walk
from pyident.data.kinds import Data, Run
from pyident.data.transitions import Sample, needs_order
from pyident.families.chains import MarkovChains
from pyident.families.laws import CountLaws
from pyident.families.rational_pmfs import RationalPmfs
from pyident.families.segments.forms import Changes, NoChange
from pyident.families.segments.model import Segmented
from pyident.families.segments.reading import Reading, are_counts, picked
from pyident.families.segments.search import search
from pyident.forms.series import ln_gap_prior
from pyident.support.errors import InputError
from pyident.support.information import entropy_bits, logsumexp
from pyident.support.rationals import as_whole
from pyident.support.words import quote

_MOST, _FORMS = 100, 20  # changes that can be pinned; that are tried as forms
_WALKED, _SHORT = 256, 48  # members of the list, on a run of up to so many symbols


class Segments(Searched):
    """Runs that follow one member of ``family`` after another: a change-point model.

    ``family`` is ``CountLaws("poisson")``, ``RationalPmfs`` or ``MarkovChains`` with an order. With
    none, counts are Poisson unless that plainly fails within segments, and all else is categories.
    ``changes`` pins the number of change points. A model's ``changes`` are the indices at which a
    new segment starts, and its ``members`` are the segments' laws.

    >>> model = Segments().search("ab" * 30 + "c" * 40)[0]
    >>> print(model)
    2 segments (from 0: 1:1 (a=1/2, b=1/2); from 60: always c)
    >>> model.changes
    (60,)
    """

    _declared = Traits("run", general=True)

    def __init__(self, family: Family | None = None, *, changes: int | None = None) -> None:
        self._family = None if family is None else as_family(family)
        self._order = None if family is None else _order_of(family)
        self._alphabet = None if family is None else family.alphabet
        self._changes = (
            None if changes is None else as_whole(changes, "the number of changes", 0, _MOST)
        )

    def __iter__(self) -> Iterator[Segmented]:
        if self._family is None:
            raise InputError(
                "an open Segments has no list: name its family, as in Segments(RationalPmfs('HT'))"
            )
        return _listing(iter(self._family), self._changes)

    def bits(self, model: Model) -> float:
        if not isinstance(model, Segmented) or self._changes not in (None, len(model.changes)):
            return math.inf
        families = [self._family] if self._family else [CountLaws("poisson"), RationalPmfs()]
        members = min(math.fsum(map(family.bits, model.members)) for family in families)
        gaps = -float(ln_gap_prior(np.diff([0, *model.changes])).sum()) / math.log(2)
        return len(model.members) * (self._changes is None) + gaps + len(families) - 1 + members

    def _holds(self, run: Data) -> bool:
        if self._family and self._order is None:
            return are_counts(run)
        return self._alphabet is None or set(self._alphabet).issuperset(run.counts)

    def _reading(self, run: Run, effort: float = 1) -> Reading:
        return Reading(run, self._order, effort) if self._family else picked(run, effort)

    def _search(self, sample: Sample, budget: Budget) -> SearchResult:
        if not isinstance(sample, Run):
            raise needs_order()
        if not self._holds(sample):
            return SearchResult()
        reading = self._reading(sample, budget.effort)
        family = self._family or (CountLaws("poisson") if reading.order is None else RationalPmfs())
        found = search(reading, family, self._changes, budget, self.bits)
        known = {candidate.model for candidate in found.candidates}
        listed = [c for c in self._walk(sample, budget).candidates if c.model not in known]
        certain = -entropy_bits(sample.counts.values())  # the misfit of a probability of 1
        return SearchResult(
            ranked([*found.candidates, *listed])[: budget.keep],
            floor=certain,
            examined=logsumexp([found.examined, *(candidate.cost for candidate in listed)]),
            rest=certain,
            best_fit=certain,
        )

    def likelihood_bound(self, data: Any) -> float:
        return 0.0 if self._holds(self._data(data)) else -math.inf

    @cached_property
    def _early(self) -> list[Entry | None]:
        with suppress(InputError):  # an open family has no list
            return list(itertools.islice(self._entries(), _WALKED))
        return []

    def _walk(self, run: Run, budget: Budget) -> SearchResult:
        """The first members of the list, which on a short run can beat what the search proposes."""
        steps = int(min(_WALKED * (_SHORT / run.n) ** 2, budget.steps))
        return Walk(run, budget, self._name).run(iter(self._early[:steps] if steps else []))

    @property
    def _is_form(self) -> bool:
        return self._changes is not None

    def _forms(self, data: Data) -> list[Form]:
        if not isinstance(data, Run) or not self._holds(data):
            return []
        reading = self._reading(data)
        most = min(_FORMS, reading.series.length - 1)
        counts = range(most + 1) if self._changes is None else [self._changes]
        return [Changes(reading, count) if count else NoChange(reading) for count in counts]

    def __repr__(self) -> str:
        family = [repr(self._family)] * (self._family is not None)
        pinned = [f"changes={self._changes}"] * (self._changes is not None)
        return f"Segments({', '.join(family + pinned)})"


def _order_of(family: Family) -> int | None:
    """The order of the family's chains: 0 for categories, and None for Poisson counts."""
    if isinstance(family, RationalPmfs | MarkovChains) and not family._traits().at_order:
        return family._traits().order
    if isinstance(family, CountLaws) and repr(family) == repr(CountLaws("poisson")):
        return None
    raise InputError(
        "segments are of CountLaws('poisson'), RationalPmfs() or MarkovChains(order=...),"
        f" not of {quote(family)}"
    )


def _listing(members: Iterator[Model], count: int | None) -> Iterator[Segmented]:
    """Every member once, by the sum of its laws' places in their list and of its last change."""
    known = list(itertools.islice(members, 2))
    if len(known) < 2:
        yield from (Segmented((), [member]) for member in known if not count)
        return
    for total in itertools.count(1):
        known += itertools.islice(members, 1)
        for own in range((total + 1) // 2) if count is None else [count]:
            for cuts in itertools.combinations(range(1, total), 2 * own):
                parts = np.diff([0, *cuts, total])
                # A place is counted among those other than the one before, since neighbours differ.
                places = itertools.accumulate(parts[::2] - 1, lambda last, i: i + (i >= last))
                laws = [known[place] for place in places if place < len(known)]
                if len(laws) > own:
                    yield Segmented(parts[1::2].cumsum().tolist(), laws)
        if count == 0 and total > len(known):
            return


def _named(request: Request) -> Segments:
    settings = request.settings
    family: Family | None = None
    of = settings.pop("of", "markov" if "order" in settings else None)
    if of == "markov":
        family = MarkovChains(request.alphabet, order=settings.pop("order", 1))
    elif of == "poisson":
        family = CountLaws("poisson")
    elif of == "rational" or (of is None and request.alphabet):
        family = RationalPmfs(request.alphabet)
    elif of is not None:
        raise InputError(f"segments are of poisson, rational or markov, not of {quote(of)}")
    return Segments(family, changes=settings.pop("changes", None))


SPECS = [Spec(("segments", "change-points"), _named)]
