"""Finite mixtures of laws: blends, zero-inflated laws and hurdle laws."""

import heapq
import itertools
import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from pyident.base.categorical import Categorical
from pyident.data.bins import Bin
from pyident.data.outcomes import (
    Outcome,
    in_order,
    is_natural,
    sort_key,
)
from pyident.families.laws.compound.base import Compound, as_law, as_table
from pyident.families.laws.compound.truncated import Truncated
from pyident.families.laws.law import (
    CountLaw,
    ln_of,
    logsumexp,
    mpf,
    probability,
    simplest,
    size,
)
from pyident.families.laws.models import Uniform
from pyident.support import limits
from pyident.support.arrays import Floats, Rng
from pyident.support.errors import InputError
from pyident.support.rationals import as_fraction
from pyident.support.words import quote


def _law_or_row(value: Any, name: str) -> CountLaw | Categorical:
    if isinstance(value, Categorical) and all(map(is_natural, value.outcomes())):
        return value
    return as_law(value, name)


def _share(value: Any, name: str) -> Fraction:
    if not 0 <= (number := as_fraction(value, name)) <= 1:
        raise InputError(f"{name} must lie from 0 to 1, not {quote(value)}")
    return number if number in (0, 1) else probability(value, name)


class Mixed(Compound):
    """A finite mixture of laws."""

    _parts: dict[CountLaw, Fraction]

    def _mix(self, first: CountLaw | Categorical, second: CountLaw, weight: Fraction) -> None:
        """Flattens the parts and merges equal ones, so that equal mixtures have equal keys."""
        parts: dict[CountLaw, Fraction] = defaultdict(Fraction)
        for model, scale in ((first, weight), (second, 1 - weight)):
            if isinstance(model, Categorical):
                inner: Mapping[Any, Fraction] = {
                    Uniform(x, x): model.prob(x) for x in model.outcomes()
                }
            else:
                inner = model._parts if isinstance(model, Mixed) else {model: Fraction(1)}
            for law, share in inner.items():
                parts[law] += scale * share
        vars(self)["_parts"] = {law: share for law, share in parts.items() if share}

    @cached_property
    def _range(self) -> Bin:
        lows, highs = zip(*(law._range for law in self._parts), strict=True)
        return min(lows), None if None in highs else max(highs)

    @cached_property
    def _table(self) -> Mapping[Outcome, int] | None:
        masses: dict[Outcome, Fraction] = defaultdict(Fraction)
        for law, share in self._parts.items():
            if law._table is None:
                return None
            unit = share / sum(law._table.values())
            for count, weight in law._table.items():
                masses[count] += unit * weight
        return as_table(masses)

    def _table_of(self, low: int, high: int) -> dict[Outcome, int] | None:
        if high - low >= limits.WALK or self._exact_bits(high) > limits.DIGITS * math.log2(10):
            return None
        return as_table({x: self._exact(x) for x in range(low, high + 1) if self._holds(x)})

    @cached_property
    def _key(self) -> Hashable:
        if self._plain is not self:
            return self._plain._key
        return frozenset(self._parts.items()) if self._table is None else super()._key

    def _holds(self, outcome: Outcome) -> bool:
        return any(law._holds(outcome) for law in self._parts)

    def outcomes(self) -> Iterator[Outcome]:
        merged = heapq.merge(*(law.outcomes() for law in self._parts), key=sort_key)
        return (count for count, _ in itertools.groupby(merged))

    def _above(self, bound: float) -> list[Outcome]:
        return list(in_order({x for law in self._parts for x in law._above(bound)}))

    def _ln(self, counts: Sequence[int]) -> Floats:
        terms = [
            ln_of(share) + math.log(2) * law._log2(counts) for law, share in self._parts.items()
        ]
        return np.asarray(np.minimum(np.logaddexp.reduce(terms), 0))

    @property
    def _plain(self) -> CountLaw:
        return next(iter(self._parts))._plain if len(self._parts) == 1 else self

    def _within(self, low: int, high: int | None) -> CountLaw:
        parts = [law for law in self._parts if law._clip(low, high)]
        return parts[0]._within(low, high) if len(parts) == 1 else self

    def _holding(self, count: int) -> list[tuple[CountLaw, Fraction]]:
        return [(law, share) for law, share in self._parts.items() if law._holds(count)]

    def _precise_ln(self, count: int, mp: Any) -> Any:
        parts = self._holding(count)
        return mp.log(mp.fsum(mpf(w, mp) * mp.exp(law._precise_ln(count, mp)) for law, w in parts))

    def _exact(self, count: int) -> Any:
        return simplest(sum(share * law._exact(count) for law, share in self._holding(count)))

    def _exact_bits(self, count: int) -> float:
        return sum(
            size(share) + max(law._exact_bits(count), 0) for law, share in self._parts.items()
        )

    def _ln_sum(self, low: int, high: int | None) -> float:
        parts = self._parts.items()
        return logsumexp(np.array([ln_of(share) + law._ln_mass(low, high) for law, share in parts]))

    def _precise_sum(self, low: int, high: int | None, mp: Any) -> Any:
        parts = self._parts.items()
        return mp.fsum(mpf(share, mp) * law._precise_mass(low, high, mp) for law, share in parts)

    def _exact_sum(self, low: int, high: int | None) -> Any:
        return sum(share * law._exact_mass(low, high) for law, share in self._parts.items())

    def _sample(self, n: int, random: Rng) -> list[Any]:
        sizes = random.multinomial(n, [float(share) for share in self._parts.values()]).tolist()
        drawn = [
            x for law, k in zip(self._parts, sizes, strict=True) for x in law._sample(k, random)
        ]
        random.shuffle(drawn)
        return drawn


class Blend(Mixed):
    """A two-component mixture: each draw is from ``first`` with probability ``weight``.

    Otherwise it is from ``second``. The first may also be a ``Categorical`` of counts.

    >>> from pyident import Geometric
    >>> Blend(Uniform(0, 1), Geometric("1/2"), "1/3").prob(1)
    Fraction(1, 3)
    """

    first: CountLaw | Categorical
    second: CountLaw
    weight: Fraction
    _kind = "blend"
    _parameters: ClassVar = {"first": _law_or_row, "second": as_law, "weight": _share}

    def __init__(self, first: Any, second: Any, weight: Any) -> None:
        super().__init__(first=first, second=second, weight=weight)
        self._mix(self.first, self.second, self.weight)


class ZeroInflated(Mixed):
    """A zero-inflated law: 0 with probability ``share``, and otherwise a draw from ``law``.

    >>> from pyident import Geometric
    >>> ZeroInflated(Geometric("1/2"), "1/3").prob(0)
    Fraction(2, 3)
    """

    law: CountLaw
    share: Fraction
    _kind = "zero_inflated"
    _parameters: ClassVar = {"law": as_law, "share": _share}

    def __init__(self, law: Any, share: Any) -> None:
        super().__init__(law=law, share=share)
        self._mix(Uniform(0, 0), self.law, self.share)


class Hurdle(Mixed):
    """A hurdle law: 0 with probability ``zero``, and otherwise ``law`` given that it is positive.

    >>> from pyident import Geometric
    >>> Hurdle(Geometric("1/2"), "1/5").prob(1)
    Fraction(2, 5)
    """

    law: CountLaw
    zero: Fraction
    _kind = "hurdle"
    _parameters: ClassVar = {"law": as_law, "zero": _share}

    def __init__(self, law: Any, zero: Any) -> None:
        super().__init__(law=law, zero=zero)
        self._mix(Uniform(0, 0), Truncated(self.law, 1), self.zero)
