"""The values that a parameter can take: their prior, their list, and their intervals."""

import heapq
import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from pyident import _core
from pyident.coding.codes import bits, coin_prior, composition_prior, natural_prior, rational_prior


class Domain(ABC):
    @abstractmethod
    def prior(self, value: Any) -> Fraction: ...

    @abstractmethod
    def listing(self) -> Iterator[tuple[float, Any]]:
        """Each value with its approximate code length, which never falls along the list."""


class Line(Domain):
    """A domain that a search can cut into open intervals. An end of None is infinite."""

    @abstractmethod
    def prior_between(self, low: Any, high: Any) -> float:
        """An upper bound on the total prior of the values strictly between the ends."""

    @abstractmethod
    def cut(self, low: Any, high: Any) -> Any:
        """A simple value well inside the interval."""

    def reach(self, low: Any, high: Any) -> tuple[float, float]:
        """The least and the greatest value in the interval, or their limits."""
        return float(low), math.inf if high is None else float(high)


@dataclass(frozen=True)
class Choice(Domain):
    values: tuple[Any, ...]

    def prior(self, value: Any) -> Fraction:
        return Fraction(value in self.values, len(self.values))

    def listing(self) -> Iterator[tuple[float, Any]]:
        return ((math.log2(len(self.values)), value) for value in self.values)


@dataclass(frozen=True)
class Wholes(Line):
    first: int
    last: float = math.inf  # cuts the list short, and leaves the prior as it is

    def prior(self, value: int) -> Fraction:
        return natural_prior(value - self.first)

    def listing(self) -> Iterator[tuple[float, int]]:
        values = itertools.takewhile(lambda value: value <= self.last, itertools.count(self.first))
        return ((bits(self.prior(value)), value) for value in values)

    def prior_between(self, low: int, high: int | None) -> float:
        start = low + 2 - self.first
        return 1 / start if high is None else (high - low - 1) / (start * (high + 1 - self.first))

    def cut(self, low: int, high: int | None) -> int:
        return 2 * low + 1 if high is None else (low + high) // 2

    def reach(self, low: int, high: int | None) -> tuple[float, float]:
        return low + 1, math.inf if high is None else high - 1


class Coins(Domain):
    def prior(self, value: Fraction) -> Fraction:
        return coin_prior(value)

    def listing(self) -> Iterator[tuple[float, Fraction]]:
        for d in itertools.count(2):
            plain = bits(composition_prior(2, d, plain=True))
            yield from ((plain, Fraction(a, d)) for a in range(1, d) if math.gcd(a, d) == 1)


class Positives(Line):
    def prior(self, value: Fraction) -> Fraction:
        return rational_prior(value)

    def listing(self) -> Iterator[tuple[float, Fraction]]:
        parts = itertools.chain([(0.0, Fraction(0))], Coins().listing())
        for cost, (whole, part) in dovetail([Wholes(0).listing(), parts]):
            if whole + part:
                yield cost + 1, whole + part

    def prior_between(self, low: Fraction, high: Fraction | None) -> float:
        whole = math.floor(low)
        own = 1 / ((whole + 1) * (whole + 2)) / 2
        if high is None or high > whole + 1:
            return own + Wholes(0).prior_between(whole, None if high is None else int(high))
        # Each denominator d has at most width * d + 1 numerators here, out of d - 1.
        least = min(simplest_between(low, high).denominator, 2**50)
        by_count = _core.coin_prior_from(least) * (float(high - low) * least + 1) / (least - 1)
        ends = float(low - whole) * (1 + 1e-13) + 1e-15, float(high - whole) * (1 - 1e-13)
        return own * min(by_count, _core.coin_prior_between(*ends) if least < 200 else 1, 1)

    def cut(self, low: Fraction, high: Fraction | None) -> Fraction:
        if high is None or high - low > 1:
            return Fraction(Wholes(0).cut(int(low), None if high is None else int(high)))
        margin = (high - low) / 8
        return simplest_between(low + margin, high - margin)


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator strictly between two, by continued fractions.

    >>> simplest_between(Fraction(3, 10), Fraction(1, 2))
    Fraction(1, 3)
    """
    a, b, c, d = low.numerator, low.denominator, high.numerator, high.denominator
    p0, q0, p1, q1 = 0, 1, 1, 0
    while ((whole := a // b) + 1) * d >= c:
        p0, q0, p1, q1 = p1, q1, whole * p1 + p0, whole * q1 + q0
        a, b, c, d = d, c - whole * d, b, a - whole * b
    return Fraction((whole + 1) * p1 + p0, (whole + 1) * q1 + q0)


def dovetail(
    listings: Sequence[Iterator[tuple[float, Any]]],
) -> Iterator[tuple[float, tuple[Any, ...]]]:
    """Every tuple of one value from each listing, in order of the sum of their costs."""
    known = [[next(listing)] for listing in listings]

    def entry(places: tuple[int, ...]) -> tuple[float, tuple[int, ...]]:
        return round(sum(known[axis][i][0] for axis, i in enumerate(places)), 9), places

    heap = [entry((0,) * len(known))]
    while heap:
        cost, places = heapq.heappop(heap)
        yield cost, tuple(known[axis][i][1] for axis, i in enumerate(places))
        # Each tuple has one parent: its first place that is not 0, lowered by one.
        for axis, i in enumerate(places):
            known[axis] += itertools.islice(listings[axis], max(i + 2 - len(known[axis]), 0))
            if i + 1 < len(known[axis]):
                heapq.heappush(heap, entry((*places[:axis], i + 1, *places[axis + 1 :])))
            if i:
                break
