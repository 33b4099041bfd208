"""Each law's profile likelihood along its shape parameter, for the search."""

import math
from abc import abstractmethod
from fractions import Fraction
from typing import Any

import numpy as np

from pyident import _core
from pyident.base.search import Budget, Candidate, SearchResult
from pyident.coding import rows
from pyident.coding.codes import bits, natural_prior
from pyident.families.laws.domains import Domain
from pyident.families.laws.law import CountLaw
from pyident.families.laws.models import (
    Binomial,
    Geometric,
    NegativeBinomial,
    Poisson,
    Uniform,
    Zipf,
    zipf_ln,
)
from pyident.families.laws.search import CountTable, Profile
from pyident.support import limits
from pyident.support.arrays import Floats

_REACH = math.log(limits.PARAMETER)


def _candidate(model: CountLaw, cost: float) -> Candidate:
    return Candidate(model, cost, cost, "CountLaws")


def _only(model: CountLaw, kl_bits: float) -> SearchResult:
    return SearchResult([_candidate(model, kl_bits)], math.inf, kl_bits, math.inf, kl_bits)


class PoissonProfile(Profile):
    def __init__(self, data: CountTable, rates: Domain) -> None:
        super().__init__(data, rates, Fraction(0))

    def kl_bits(self, shape: float) -> float:
        return self.data.kl_bits(_core.ln_poisson(self.data.values, shape))

    def peak(self) -> float:
        return self.data.total / self.data.n

    def members(self, shape: Fraction, budget: Budget) -> SearchResult:
        return _only(Poisson(shape), self._kl_bits(float(shape)))


class ZipfProfile(Profile):
    """The profile of Zipf laws, whose shape is the exponent less one."""

    def __init__(self, data: CountTable, excesses: Domain, start: int) -> None:
        super().__init__(data, excesses, Fraction(0))
        self._start = start

    def kl_bits(self, shape: float) -> float:
        if self.data.least < self._start:
            return math.inf
        steps = np.log1p((self.data.values - self._start) / self._start)
        return self.data.kl_bits(zipf_ln(steps, shape, self._start))

    def peak(self) -> float:
        return self.golden_peak(math.exp, -8, _REACH)

    def members(self, shape: Fraction, budget: Budget) -> SearchResult:
        return _only(Zipf(1 + shape, start=self._start), self._kl_bits(float(shape)))


class UniformProfile(Profile):
    """The profile of uniform laws, whose shape is the number of outcomes."""

    def __init__(self, data: CountTable, sizes: Domain, low: int | None, high: int | None) -> None:
        self._low, self._high = low, high
        first = data.least if low is None else low
        last = data.most if high is None else high
        self._possible = first <= data.least and data.most <= last
        super().__init__(data, sizes, max(last - first, 0))

    def _lows(self, size: float) -> range:
        if self._low is not None:
            return range(self._low, self._low + 1)
        if self._high is not None:
            return range(max(self._high + 1 - int(size), 0), max(self._high + 2 - int(size), 0))
        return range(int(max(self.data.most + 1 - size, 0)), self.data.least + 1)

    def kl_bits(self, shape: float) -> float:
        possible = self._possible and self._lows(shape)
        return self.data.kl_bits(-math.log(shape)) if possible else math.inf

    def peak(self) -> float:
        return float(self.above + 1)

    def slack(self, low: float, high: float) -> float:
        if self._low is not None or self._high is not None:
            return 0
        lows = self._lows(high)
        return math.log2((lows.start + 1) * (lows.stop + 1) / len(lows))

    def members(self, shape: int, budget: Budget) -> SearchResult:
        kl_bits, free = self._kl_bits(float(shape)), self._low is None and self._high is None
        costs = [
            (low, kl_bits + free * bits(natural_prior(low)))
            for low in self._lows(shape)[: budget.keep + 1]
        ]
        candidates = [_candidate(Uniform(low, low + shape - 1), cost) for low, cost in costs]
        floor = costs[-1][1] if len(costs) > budget.keep else math.inf
        total = kl_bits + self.slack(shape, shape)
        return SearchResult(candidates[: budget.keep], floor, total, math.inf, kl_bits)


class CoinProfile(Profile):
    """A profile whose likelihood at each shape is that of a coin, p^hits (1 - p)^misses.

    So the best p is the best row for two counts.
    """

    def __init__(self, data: CountTable, shapes: Domain, above: Any, p: Fraction | None) -> None:
        super().__init__(data, shapes, above)
        self._p = p
        self.leaf_work = 20 if p is None else 0

    @abstractmethod
    def flips(self, shape: float) -> tuple[float, float]:
        """The numbers of hits and of misses. As the shape grows, one of them does."""

    @abstractmethod
    def ln(self, shape: float, p: float, q: float) -> Floats: ...

    @abstractmethod
    def model(self, shape: Any, p: Fraction) -> CountLaw: ...

    def kl_bits(self, shape: float) -> float:
        hits, misses = self.flips(shape) if self._p is None else (self._p, 1 - self._p)
        both = hits + misses
        return self.data.kl_bits(self.ln(shape, float(hits / both), float(misses / both)))

    def slack(self, low: float, high: float) -> float:
        if self._p is not None:
            return 0
        nats = 8 + math.log(self.data.n)
        ends = [min(max(shape, 1e-30), 1e20) for shape in (low, high)]
        edges = [edge for shape in ends for edge in _core.coin_window(*self.flips(shape), nats)]
        prior = _core.coin_prior_between(min(edges), max(edges)) + math.exp(-nats)
        return -math.log2(min(prior, 1))

    def members(self, shape: Any, budget: Budget) -> SearchResult:
        kl_bits = self._kl_bits(float(shape))
        if self._p is not None:
            return _only(self.model(shape, self._p), kl_bits)
        hits, misses = self.flips(float(shape))
        counts = [count for count in (hits, misses) if count]
        prior = [-math.inf] * (2 - len(counts)) + [0.0]
        supports = _core.Supports(prior, prior, -math.inf, 1)
        best = rows.best_rows(counts, supports, budget)
        candidates = [
            _candidate(self.model(shape, Fraction(weights[not hits], sum(weights))), kl_bits + cost)
            for weights, cost in best.rows
        ]
        total = 0.0
        if budget.weigh:
            total = rows.evidence(counts, supports, best.rows[0][1], budget.effort / 4).least
        return SearchResult(candidates, kl_bits + best.floor, kl_bits + total, math.inf, kl_bits)


class BinomialProfile(CoinProfile):
    def __init__(self, data: CountTable, trials: Domain, p: Fraction | None) -> None:
        super().__init__(data, trials, max(data.most - 1, 0), p)

    def flips(self, shape: float) -> tuple[float, float]:
        data = self.data
        return float(data.total), (data.n * data.most - data.total) + data.n * (shape - data.most)

    def ln(self, shape: float, p: float, q: float) -> Floats:
        return np.asarray(_core.ln_binomial(self.data.values, shape - self.data.values, p, q))

    def model(self, shape: int, p: Fraction) -> CountLaw:
        return Binomial(shape, p)

    def peak(self) -> float:
        return self.golden_peak(lambda log: self.above + math.exp(log), 0, _REACH)


class NegativeBinomialProfile(CoinProfile):
    def __init__(self, data: CountTable, successes: Domain, p: Fraction | None) -> None:
        super().__init__(data, successes, Fraction(0), p)

    def flips(self, shape: float) -> tuple[float, float]:
        return self.data.n * shape, float(self.data.total)

    def ln(self, shape: float, p: float, q: float) -> Floats:
        return np.asarray(_core.ln_negative_binomial(self.data.values, shape, p, q))

    def model(self, shape: Fraction, p: Fraction) -> CountLaw:
        return NegativeBinomial(shape, p)

    def peak(self) -> float:
        return self.golden_peak(math.exp, -_REACH, _REACH)


class GeometricProfile(CoinProfile):
    """The profile of geometric laws, whose shape is the start: one of a few values."""

    def __init__(self, data: CountTable, starts: Domain, p: Fraction | None) -> None:
        super().__init__(data, starts, -1, p)

    def flips(self, shape: float) -> tuple[float, float]:
        return float(self.data.n), float(max(self.data.total - self.data.n * round(shape), 0))

    def ln(self, shape: float, p: float, q: float) -> Floats:
        return np.asarray(_core.ln_negative_binomial(self.data.values - shape, 1, p, q))

    def kl_bits(self, shape: float) -> float:
        return super().kl_bits(shape) if shape <= self.data.least else math.inf

    def model(self, shape: int, p: Fraction) -> CountLaw:
        return Geometric(p, start=shape)

    def peak(self) -> float:
        return self.data.least
