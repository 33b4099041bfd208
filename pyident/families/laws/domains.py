"""The values that a parameter can take: their prior, their list, and their intervals."""

import heapq
import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from pyident import _core
from pyident.base.categorical import Categorical
from pyident.coding import rows
from pyident.coding.codes import bits, coin_prior, composition_prior, natural_prior, rational_prior

_TINY = Fraction(1, 10**12)


class Domain(ABC):
    @abstractmethod
    def prior(self, value: Any) -> Fraction: ...

    @abstractmethod
    def listing(self) -> Iterator[tuple[float, Any]]:
        """Each value with its approximate code length, which never falls along the list."""

    def near(self, fitted: Any, n: int) -> list[Any]:
        """Simple values ever closer to one that was fitted to n observations."""
        return [fitted]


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
        return (
            natural_prior(value - self.first) if self.first <= value <= self.last else Fraction(0)
        )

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

    def near(self, fitted: Fraction, n: int) -> list[Fraction]:
        p = min(max(fitted, _TINY), 1 - _TINY)
        simple = [odds / (1 + odds) for odds in _approaching(p / (1 - p), n)]
        return (_decimals(p) if 2 * p < 1 else [1 - q for q in _decimals(1 - p)]) + simple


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

    def near(self, fitted: Fraction, n: int) -> list[Fraction]:
        return _decimals(fitted) + _approaching(fitted, n)


class Exponents(Domain):
    """The rationals above one, coded by their excess."""

    def prior(self, value: Fraction) -> Fraction:
        return rational_prior(value - 1)

    def listing(self) -> Iterator[tuple[float, Fraction]]:
        return ((cost, 1 + excess) for cost, excess in Positives().listing())

    def near(self, fitted: Fraction, n: int) -> list[Fraction]:
        return [1 + excess for excess in Positives().near(fitted - 1, n)]


@dataclass(frozen=True)
class Heads(Domain):
    """Rows on the counts from ``low`` to a start, in which the start has some mass."""

    low: int
    starts: Domain

    def prior(self, value: Categorical) -> Fraction:
        counts: list[Any] = list(value.outcomes())
        if counts[0] < self.low:
            return Fraction(0)
        return self.starts.prior(counts[-1]) * rows.row_prior(value, counts[-1] + 1 - self.low)

    def listing(self) -> Iterator[tuple[float, Categorical]]:
        @cache
        def ending_at(start: int) -> Iterator[Categorical]:
            return (row for row in rows.all_rows(range(self.low, start + 1)) if row.prob(start))

        for cost, (start, _) in dovetail([self.starts.listing(), Wholes(0).listing()]):
            if row := next(ending_at(start), None):
                yield cost, row
            elif isinstance(self.starts, Choice):
                return

    def near(self, fitted: Categorical, n: int) -> list[Categorical]:
        *_, start = counts = list(fitted.outcomes())
        times = [max(round(n * fitted.prob(x)), x == start) for x in counts]
        return [Categorical(dict(zip(counts, rows.best_weights(times), strict=True)))]


def _approaching(value: Fraction, n: int) -> list[Fraction]:
    """The simplest fractions below and above a value, at distances down to about 1/sqrt(n)."""
    # A fit at the edge of the parameters can be very far from any simple value.
    reach = math.ceil(max(value, 1 / value)).bit_length() // 2 + 1
    ratios = [Fraction(4**i) for i in range(reach, 0, -1)]
    ratios += [1 + Fraction(1, 2**i) for i in range(n.bit_length() // 2 + 4)]
    return [
        simplest_between(*ends)
        for ratio in ratios
        for ends in ((value / ratio, value * (1 + _TINY)), (value * (1 - _TINY), value * ratio))
    ]


def _decimals(value: Fraction) -> list[Fraction]:
    """Round numbers, which have shorter codes than their denominators suggest."""
    units = 8, 10, 16, 20, 100, 1000
    return [Fraction(max(round(value * unit), 1), unit) for unit in units]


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
