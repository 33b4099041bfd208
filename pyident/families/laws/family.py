"""The family of count laws."""

import heapq
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from pyident.base.family import Searched
from pyident.base.form import Form
from pyident.base.model import Model
from pyident.base.search import Budget, SearchResult, combine
from pyident.base.walk import Entry, Walk
from pyident.coding import codes
from pyident.data.bins import are_binned
from pyident.data.kinds import Data, Draws
from pyident.data.outcomes import Outcome, as_alphabet
from pyident.data.transitions import Sample, seen
from pyident.families.laws.forms import forms_of, is_form
from pyident.families.laws.kinds import LAWS, checked_pins, kind_named, spellings
from pyident.families.laws.law import is_count, keywords, title
from pyident.families.laws.members import Description, Members, members_of
from pyident.families.laws.proposals import proposals
from pyident.families.laws.search import CountTable, ShapeSearch
from pyident.support.errors import InputError, LimitError

_EARLY = 256  # members, which is about as many as a search walks


class CountLaws(Searched):
    """Uniform, binomial, geometric, Poisson, negative binomial and Zipf laws of counts.

    Name a law to keep only that one, and give any of its parameters to pin them. Unless pinned, a
    geometric law starts at 0 or 1, and a Zipf law at 1. These laws come only when named:
    ``beta_binomial``, ``log_series``, ``zero_inflated_poisson``, ``hurdle_poisson``,
    ``poisson_mixture``, ``binomial_mixture`` and ``power_law_tail``.

    Any law can be truncated by the pins ``low`` and ``high``, or counted in ``bins`` such as "10 or
    more". The pin ``alphabet`` states the range and the bins, and if it starts at 0, the trials.
    The search proves its guess best only for the first six laws, where they are left whole.

    >>> CountLaws().search({0: 109, 1: 65, 2: 22, 3: 3, 4: 1})[0]
    Poisson(rate='1/2')
    >>> next(iter(CountLaws("binomial", trials=12)))
    Binomial(trials=12, p='1/2')
    >>> print(next(iter(CountLaws("poisson", low=1))))
    Truncated(Poisson(rate=1/2), low=1)
    """

    def __init__(self, law: str | None = None, **pins: Any) -> None:
        self._law = None if law is None else kind_named(law)
        self._laws = list(LAWS) if self._law is None else [self._law]
        if pins.get("alphabet") is not None:
            pins["alphabet"] = list(as_alphabet(pins["alphabet"]))
        self._given, self._pins = pins, checked_pins(self._law, pins)
        self._choice = math.log2(len(self._laws))
        self._members = members = [members_of(name, self._pins) for name in self._laws]
        if all(part.high < part.low for part in members):
            raise InputError(f"the {title(self._laws[0])} law has no counts in the stated range")
        for first, second in (("rate1", "rate2"), ("p1", "p2")):
            if first in self._pins and self._pins[first] == self._pins.get(second):
                raise InputError(f"{first} and {second} of a mixture must differ")
        self._walked = [part for part in members if not part.profiled]

    def __iter__(self) -> Iterator[Model]:
        return self._listed(self._members)

    def _listed(self, members: Iterable[Members]) -> Iterator[Model]:
        listed: set[Model] = set()
        for model in (found.model for found in _descriptions(members)):
            # A whole classic law that has one spelling cannot come twice.
            if not self._walked and len(spellings(model)) == 1:
                yield model
            elif model not in listed:
                listed.add(model)
                yield model

    @cached_property
    def _early(self) -> dict[Model, Fraction]:
        """The priors of the first members that are walked.

        Simple compounds often equal each other or a row, which their parameters do not show.
        """
        priors: dict[Model, Fraction] = {}
        for _, model, part, values in _descriptions(self._walked):
            if len(priors) == _EARLY:
                break
            priors[model] = max(part.prior(values), priors.get(model, Fraction(0)))
        return priors

    def bits(self, model: Model) -> float:
        laws = spellings(model)
        priors = [part.prior_of(model, laws) for part in self._members if part.profiled]
        return min(
            self._choice + codes.bits(max(priors, default=Fraction(0))), self._walked_bits(model)
        )

    def _walked_bits(self, model: Model) -> float:
        """The code length among the laws that are walked."""
        if not self._walked:
            return math.inf
        if (prior := self._early.get(model)) is None:
            laws = spellings(model)
            prior = max(part.prior_of(model, laws) for part in self._walked)
        return self._choice + codes.bits(prior)

    @property
    def _is_form(self) -> bool:
        return is_form(self._law, self._numbers)

    def _forms(self, data: Data) -> Iterable[Form]:
        return forms_of(self._law, self._numbers, data)

    @property
    def _numbers(self) -> dict[str, Any]:
        return {name: value for name, value in self._pins.items() if name != "bins"}

    def _search(self, sample: Sample, budget: Budget) -> SearchResult:
        labels, counts = sample.counts, seen(sample)
        # With no argument at all, the family holds laws of plain counts only.
        if (self._law or self._given) and "bins" not in self._pins and are_binned(labels):
            return CountLaws(self._law, **{**self._given, "bins": labels})._search(sample, budget)
        found = combine(self._branch(counts, budget), budget.keep).plus(self._choice)
        if possible := [part for part in self._walked if all(map(part.allows, counts))]:
            return combine([found, self._walk(possible, Draws(counts), budget)], budget.keep)
        return found

    def _branch(self, counts: Mapping[Outcome, int], budget: Budget) -> list[SearchResult]:
        """Branch and bound, for each law that has a profile likelihood."""
        if not all(map(is_count, counts)):
            return []
        data = CountTable(counts)
        searches = [ShapeSearch(part.profile(data)) for part in self._members if part.profiled]
        # The laws that can fit best go first, and spare the others most of their search.
        parts: dict[ShapeSearch, SearchResult] = {}
        for search in sorted(searches, key=lambda search: search.best_fit):
            bar = min((part.cost for part in parts.values()), default=math.inf)
            parts[search] = search.run(budget, bar)
        return [parts[search] for search in searches]

    def _walk(self, members: list[Members], data: Draws, budget: Budget) -> SearchResult:
        """Walks the start of the list, and scores simple fractions near each law's best fit."""
        walk = Walk(data, replace(budget, effort=budget.effort / 8), self._name)
        for part in members:
            fits = (form.model for form in forms_of(part.name, self._numbers, data))
            with suppress(LimitError):  # a range that is too wide to fit
                for model in proposals(part, fits, data):
                    walk.propose(Entry(model, self._walked_bits(model)))
        later = itertools.islice(self._listed(self._walked), len(self._early), None)
        listed = itertools.chain(self._early, later)
        return walk.run(Entry(model, self._walked_bits(model)) for model in listed)

    def __repr__(self) -> str:
        arguments = [repr(self._law)] if self._law else []
        numbers = self._numbers
        if self._law is None and "trials" in numbers:  # which only an alphabet can state
            return f"CountLaws({', '.join(f'{name}={v!r}' for name, v in self._given.items())})"
        arguments += keywords(numbers)
        if "bins" in self._pins:
            arguments.append(f"bins={list(self._pins['bins'])}")
        return f"CountLaws({', '.join(arguments)})"


def _descriptions(members: Iterable[Members]) -> Iterator[Description]:
    return heapq.merge(*(part.listing() for part in members), key=lambda found: found.cost)
