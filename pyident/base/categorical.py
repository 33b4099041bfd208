"""A row: finitely many outcomes with rational probabilities."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np

from pyident.base.model import Canonical
from pyident.base.pmf import FloatPmf, Pmf
from pyident.base.saving import Document, outcome_to_json, pairs_from_json
from pyident.base.slips import warn_of_slip
from pyident.data.outcomes import Outcome, as_outcome, in_order, show
from pyident.data.transitions import Context, Sample, seen
from pyident.support import limits
from pyident.support.arrays import Floats, Rng
from pyident.support.errors import InputError, naming
from pyident.support.markup import latex_number, latex_text
from pyident.support.rationals import (
    as_fraction,
    as_weight,
    log2_ratio,
    lowest_terms,
    require_digits,
)
from pyident.support.words import quote

_SHOWN = 16


class Categorical(FloatPmf, Canonical):
    """Outcomes with rational weights, which are scaled to sum to one.

    Decimals that sum to nearly 1, such as 0.5 and 0.6, are scaled too, but with a warning.

    >>> peas = Categorical({"round": 3, "wrinkled": 1})
    >>> peas.prob("round")
    Fraction(3, 4)
    >>> print(peas)
    3:1 (round=3/4, wrinkled=1/4)
    """

    _kind = "categorical"
    _weights: dict[Any, int]  # sorted by outcome, positive and in lowest terms

    def __init__(self, weights: Mapping[Any, Any]) -> None:
        self._weigh(weights)
        warn_of_slip([weight for _, weight in weights.items()], "the probabilities")

    @classmethod
    def _unwarned(cls, weights: Mapping[Any, Any]) -> Self:
        """The row of weights that are checked, but whose sum is no cause for a warning."""
        row = cls.__new__(cls)
        row._weigh(weights)
        return row

    def _weigh(self, weights: Mapping[Any, Any]) -> None:
        if not hasattr(weights, "items"):
            raise InputError(f"expected a mapping from outcomes to weights, not {quote(weights)}")
        limits.require(len(weights), limits.OUTCOMES, "distinct outcomes")
        exact: dict[Outcome, Fraction] = {}
        scale = 1
        for key, given in weights.items():
            weight = as_weight(given, quote(key))
            if (outcome := as_outcome(key)) in exact:
                raise InputError(f"{quote(key)} has two weights")
            exact[outcome] = weight
            require_digits(scale := math.lcm(scale, weight.denominator), "a common denominator")
        if not (support := [x for x in in_order(exact) if exact[x]]):
            raise InputError("the weights are no distribution: none is positive")
        self._weights = dict(zip(support, lowest_terms([exact[x] for x in support]), strict=True))
        self._denominator = sum(self._weights.values())
        require_digits(self._denominator, "a common denominator")

    @classmethod
    def _of(cls, weights: Mapping[Outcome, int]) -> Self:
        """The row of sorted outcomes with positive weights in lowest terms. Nothing is checked."""
        row = cls.__new__(cls)
        row._weights = dict(weights)
        row._denominator = sum(weights.values())
        return row

    @classmethod
    def _even(cls, outcomes: Iterable[Outcome]) -> Self:
        """The uniform row on outcomes that are already sorted."""
        return cls._of(dict.fromkeys(outcomes, 1))

    @classmethod
    def _scaled(cls, masses: Mapping[Outcome, Fraction | int]) -> Self:
        """The row of sorted outcomes with positive masses on any scale. Nothing is checked."""
        return cls._of(dict(zip(masses, lowest_terms(masses.values()), strict=True)))

    def prob(self, x: Any) -> Fraction:
        return Fraction(self._weights.get(as_outcome(x), 0), self._denominator)

    def outcomes(self) -> Iterator[Outcome]:
        return iter(self._weights)

    @property
    def _table(self) -> Mapping[Outcome, int]:
        return self._weights

    def _finite_rows(self) -> Mapping[Context, "Categorical"]:
        return {(): self}

    @cached_property
    def _key(self) -> Hashable:
        return tuple(self._weights.items())

    def _log2(self, outcomes: Sequence[Outcome]) -> Floats:
        weights, total = self._weights, self._denominator
        return np.array([log2_ratio(weights.get(x, 0), total) for x in outcomes], float)

    def _estimate(self, outcomes: Sequence[Outcome], eps: Fraction) -> Floats:
        return np.array([self._weights.get(x, 0) / self._denominator for x in outcomes], float)

    def _above(self, bound: float) -> list[Outcome]:
        return list(self._weights)

    def _kl_bits(self, sample: Sample) -> float:
        counts, n = seen(sample), sample.n
        return -math.fsum(
            count * log2_ratio(n * self._weights.get(outcome, 0), count * self._denominator)
            for outcome, count in counts.items()
        )

    @cached_property
    def _sums(self) -> Floats:
        return np.cumsum([weight / self._denominator for weight in self._weights.values()])[:-1]

    def _sample(self, n: int, random: Rng) -> list[Any]:
        places = np.searchsorted(self._sums, random.random(n), "right")
        return list(map(list(self._weights).__getitem__, places.tolist()))

    def _fields(self) -> Document:
        return {"probabilities": self._pairs()}

    @classmethod
    def _from_fields(cls, fields: Document) -> Self:
        return cls._from_pairs(fields["probabilities"])

    def _pairs(self) -> list[Any]:
        """The row as any model's file holds it."""
        require_digits(self._denominator, "a common denominator")  # or the file would not load
        return [[outcome_to_json(x), str(self.prob(x))] for x in self._weights]

    @classmethod
    def _from_pairs(cls, pairs: Any) -> Self:
        given = pairs_from_json(pairs)
        row = cls._unwarned(given)
        if any(row.prob(x) != as_fraction(p, "a probability") for x, p in given.items()):
            raise InputError("the probabilities are no distribution: they do not sum to 1")
        return row

    def _shown(self) -> list[Outcome]:
        """The outcomes to print: numbers in order, and others from the likeliest down."""
        outcomes = list(self._weights)
        if not all(isinstance(x, int | float | Fraction) for x in outcomes):
            outcomes.sort(key=self._weights.__getitem__, reverse=True)
        return outcomes[:_SHOWN]

    def _listing(self) -> str:
        if len(self._weights) == 1:
            return f"always {show(*self._weights)}"
        listing = ", ".join(f"{show(x)}={self.prob(x)}" for x in self._shown())
        more = len(self._weights) - _SHOWN
        return f"{listing}, and {more:,} more" if more > 0 else listing

    def __str__(self) -> str:
        shown = self._shown()
        if not 1 < len(self._weights) <= _SHOWN:
            return self._listing()
        return f"{':'.join(str(self._weights[x]) for x in shown)} ({self._listing()})"

    def __repr__(self) -> str:
        return f"Categorical({self._weights})"

    def _latex(self) -> str:
        terms = [f"P({latex_text(show(x))}) = {latex_number(self.prob(x))}" for x in self._shown()]
        return r",\; ".join(terms + [r"\dots"] * (len(self._weights) > _SHOWN))


def as_categorical(model: object) -> Categorical | None:
    """The model as a row, if it is one."""
    if isinstance(model, Categorical):
        return model
    table = model._table if isinstance(model, Pmf) else None
    return None if table is None else Categorical._of(table)


def as_row(weights: Any, what: str) -> Categorical:
    """A user's weights or pmf as a row. An error names it as ``what``."""
    if not isinstance(weights, Pmf):
        with naming(what):
            typed = Categorical._unwarned(weights)
        warn_of_slip([weight for _, weight in weights.items()], f"the probabilities in {what}")
        return typed
    with naming(what):
        row = as_categorical(weights)
    if row is None:
        raise InputError(f"{what} must have finitely many outcomes, with rational probabilities")
    return row
