"""A law truncated to a range."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from pyident.data.bins import Bin
from pyident.data.outcomes import (
    Outcome,
    in_order,
)
from pyident.families.laws.compound.base import Compound, as_law
from pyident.families.laws.law import (
    SHORT,
    CountLaw,
    natural,
    simplest,
)
from pyident.support import limits
from pyident.support.arrays import Floats, Rng
from pyident.support.errors import InputError


def _end(value: Any, name: str) -> int | None:
    return None if value is None else natural(value, name)


class Truncated(Compound):
    """A truncated law: ``law`` given that the count is from ``low`` to ``high``, or has no end.

    >>> from pyident import Geometric
    >>> Truncated(Geometric("1/2"), 1, 3).prob(3)
    Fraction(1, 7)
    """

    law: CountLaw
    low: int
    high: int | None
    _kind = "truncated"
    _parameters: ClassVar = {"law": as_law, "low": natural, "high": _end}

    def __init__(self, law: Any, low: Any, high: Any = None) -> None:
        super().__init__(law=law, low=low, high=high)
        if self.high is not None and self.high < self.low:
            raise InputError(f"high ({self.high}) is below low ({self.low})")
        span = self.law._clip(self.low, self.high)
        if span is None or (isinstance(law, Compound) and self._ln_kept == -math.inf):
            end = "on" if self.high is None else f"to {self.high}"
            raise InputError(f"{self.law} has no counts from {self.low} {end}")
        vars(self)["_span"] = span

    @property
    def _range(self) -> Bin:
        span: Bin = vars(self)["_span"]
        return span

    @cached_property
    def _ln_kept(self) -> float:
        return self.law._ln_mass(self.low, self.high)

    @cached_property
    def _table(self) -> Mapping[Outcome, int] | None:
        low, high = self._range
        if (low, high) == self.law._range:
            return self.law._table
        return None if high is None else self.law._table_of(low, high)

    def _table_of(self, low: int, high: int) -> dict[Outcome, int] | None:
        return self.law._table_of(low, high)

    def _within(self, low: int, high: int | None) -> CountLaw:
        return self.law._within(low, high)

    @cached_property
    def _plain(self) -> CountLaw:
        low, high = self._range
        law = self._within(low, high)
        if (low, high) == law._range:
            return law
        return self if law is self.law else Truncated(law, low, high)

    @cached_property
    def _key(self) -> Hashable:
        if self._table is None and self._plain is not self:
            return self._plain._key
        return (self._kind, self.law, *self._range) if self._table is None else super()._key

    def _holds(self, outcome: Outcome) -> bool:
        return super()._holds(outcome) and self.law._holds(outcome)

    def outcomes(self) -> Iterator[Outcome]:
        return filter(self.law._holds, super().outcomes())

    @property
    def _mode(self) -> int:
        low, high = self._range
        return max(low, self.law._mode if high is None else min(self.law._mode, high))

    def _above(self, bound: float) -> list[Outcome]:
        likely = self.law._above(max(bound * math.exp(self._ln_kept), 1e-300))
        return list(in_order(set(filter(self._holds, [*likely, *super()._above(bound)]))))

    def _ln(self, counts: Sequence[int]) -> Floats:
        return np.minimum(self.law._ln(counts) - self._ln_kept, 0)

    def _precise_kept(self, mp: Any) -> Any:
        """The mass of the range, which is kept because it can be a long sum."""
        bits, mass = vars(self).get("_kept", (0, None))
        if bits < mp.prec:
            with mp.workprec(bits := mp.prec + 192):
                mass = self.law._precise_mass(self.low, self.high, mp)
            vars(self)["_kept"] = bits, mass
        return mass

    def _precise_ln(self, count: int, mp: Any) -> Any:
        return self.law._precise_ln(count, mp) - mp.log(self._precise_kept(mp))

    def _exact(self, count: int) -> Any:
        if self._table is not None:
            return Fraction(self._table[count], sum(self._table.values()))
        return simplest(self.law._exact(count) / self.law._exact_mass(*self._range))

    def _exact_bits(self, count: int) -> float:
        low, high = self._range
        if self._table is not None:
            return max(self._table.values()).bit_length()
        return self.law._exact_bits(max(count, high or 0)) * (1 + (low if high is None else high))

    def _ln_sum(self, low: int, high: int | None) -> float:
        return self.law._ln_mass(low, high) - self._ln_kept

    def _precise_sum(self, low: int, high: int | None, mp: Any) -> Any:
        return self.law._precise_mass(low, high, mp) / self._precise_kept(mp)

    def _exact_sum(self, low: int, high: int | None) -> Any:
        return self.law._exact_mass(low, high) / self.law._exact_mass(*self._range)

    def _sample(self, n: int, random: Rng) -> list[Any]:
        drawn: list[Any] = []
        if self._ln_kept > -3:  # rejection
            while len(drawn) < n:
                drawn += filter(self._holds, self.law._sample(n - len(drawn), random))
            return drawn
        # Each range shares its draws between its two halves, by their masses.
        ranges = [(*self._range, n)]
        while ranges:
            low, high, k = ranges.pop()
            if high is not None and high - low < SHORT:
                log2 = self._log2(range(low, high + 1))
                masses = np.exp2(log2 - log2.max())
                steps = random.choice(len(masses), k, p=masses / masses.sum())
                drawn += (low + step for step in steps.tolist())
                continue
            if low > 10**260:
                raise limits.past(260, f"{self} gave a count with too many digits to sample")
            middle = 2 * low + 1 if high is None else (low + high) // 2
            left, right = self._ln_mass(low, middle), self._ln_mass(middle + 1, high)
            first = int(random.binomial(k, math.exp(left - np.logaddexp(left, right))))
            ranges += [r for r in ((low, middle, first), (middle + 1, high, k - first)) if r[2]]
        random.shuffle(drawn)
        return drawn
