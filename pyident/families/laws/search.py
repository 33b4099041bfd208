"""Branch and bound over a law's shape: its one parameter that is not a probability."""

import heapq
import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np

from pyident.base.search import Budget, SearchResult, bounded, combine
from pyident.coding.codes import bits
from pyident.families.laws.domains import Choice, Domain, Line
from pyident.support import limits
from pyident.support.arrays import Floats
from pyident.support.information import logsumexp, rounding_bits

_NODES = 200
_GOLDEN = (math.sqrt(5) - 1) / 2


class CountTable:
    """Natural numbers and how often each came up."""

    def __init__(self, counts: Mapping[Any, int]) -> None:
        self.n = sum(counts.values())
        self.least: int = min(counts)
        self.most: int = max(counts)
        if self.most > limits.COUNT:
            raise limits.past(limits.COUNT, "a value is too large for the laws of counts")
        self.total: int = sum(value * times for value, times in counts.items())
        self.values = np.array(list(counts), float)
        self._times = np.array(list(counts.values()), float)
        self._ln_frequencies = np.log(self._times / self.n)

    def kl_bits(self, ln_probabilities: Floats | float) -> float:
        return float(self._times @ (self._ln_frequencies - ln_probabilities)) / math.log(2)


class Profile(ABC):
    """A law's profile likelihood. Along the shape, ``kl_bits`` must fall and then rise."""

    leaf_work = 0  # of `members`, counted in nodes

    def __init__(self, data: CountTable, shapes: Domain, above: Any) -> None:
        """Only shapes greater than ``above`` can give the data."""
        self.data, self.shapes, self.above = data, shapes, above
        self._kl_bits = cache(self.kl_bits)

    @abstractmethod
    def kl_bits(self, shape: float) -> float:
        """n times the least KL divergence from the data to a member with this shape, in bits."""

    @abstractmethod
    def peak(self) -> float:
        """The maximum-likelihood shape, where ``kl_bits`` is least."""

    @abstractmethod
    def members(self, shape: Any, budget: Budget) -> SearchResult:
        """The best members with this shape. Their costs leave out the shape's code length."""

    def slack(self, low: float, high: float) -> float:
        """A lower bound on what the other parameters add to the cost, at any shape in the range."""
        return 0

    def golden_peak(self, shape_at: Callable[[float], float], low: float, high: float) -> float:
        """The peak, by golden-section search. The far end is flat, so a near tie goes left."""
        noise = rounding_bits(self.data.n) / 16
        left, right = high - _GOLDEN * (high - low), low + _GOLDEN * (high - low)
        while high - low > 1e-4 / math.sqrt(self.data.n + self.data.total) + 1e-13:
            if self._kl_bits(shape_at(left)) <= self._kl_bits(shape_at(right)) + noise:
                high, right = right, left
                left = high - _GOLDEN * (high - low)
            else:
                low, left = left, right
                right = low + _GOLDEN * (high - low)
        return shape_at(left)


class ShapeSearch:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._serial = itertools.count()
        # A bound on the cost; an order of arrival; an open interval, or one shape as both ends.
        self._heap: list[tuple[float, int, Any, Any]] = []
        shapes = profile.shapes
        if isinstance(shapes, Choice):
            possible = [shape for shape in shapes.values if shape > profile.above]
            self.best_fit = min((profile._kl_bits(float(s)) for s in possible), default=math.inf)
            for shape in possible:
                self._add_shape(shape)
        else:
            self._peak = profile.peak()
            self.best_fit = profile._kl_bits(self._peak)
            self._add_interval(profile.above, None)

    def run(self, budget: Budget, bar: float) -> SearchResult:
        """Searches until what is left trails the best member, or the cost ``bar``, by enough."""
        profile, heap = self._profile, self._heap
        enough = 14 if budget.weigh else 7
        parts: list[SearchResult] = []
        nodes = _NODES * budget.effort
        while heap and nodes > 0 and heap[0][0] < bar + enough:
            _, _, low, high = heapq.heappop(heap)
            if low == high:
                parts.append(self._members(low, budget))
                bar = min(bar, parts[-1].cost)
                nodes -= profile.leaf_work
            else:
                self._split(low, high)
                nodes -= 1
        # The likeliest shapes that are left serve as the guess, or as its rivals.
        for shape in sorted(item for item in heap if item[2] == item[3]):
            found = sum(len(part.candidates) for part in parts)
            if found >= min(budget.keep, 3) or (not found and shape[0] > bar):
                break
            heap.remove(shape)
            parts.append(self._members(shape[2], budget))
        costs = [item[0] for item in heap]
        left = SearchResult(
            [], min(costs, default=math.inf), logsumexp(costs), math.inf, self.best_fit
        )
        return combine([*parts, left], budget.keep)

    def _members(self, shape: Any, budget: Budget) -> SearchResult:
        profile = self._profile
        if shape > limits.PARAMETER or (shape and shape * limits.PARAMETER < 1):
            found = bounded(profile._kl_bits(float(shape)), self.best_fit)
        else:
            found = profile.members(shape, budget)
        return found.plus(bits(profile.shapes.prior(shape)))

    def _split(self, low: Any, high: Any) -> None:
        assert isinstance(self._profile.shapes, Line)
        middle = self._profile.shapes.cut(low, high)
        self._add_interval(low, middle)
        self._add_shape(middle)
        self._add_interval(middle, high)

    def _add_shape(self, shape: Any) -> None:
        profile, at = self._profile, float(shape)
        cost = bits(profile.shapes.prior(shape)) + profile._kl_bits(at) + profile.slack(at, at)
        self._push(cost, shape, shape)

    def _add_interval(self, low: Any, high: Any) -> None:
        profile = self._profile
        assert isinstance(profile.shapes, Line)
        if prior := profile.shapes.prior_between(low, high):
            first, last = profile.shapes.reach(low, high)
            kl_bits = profile._kl_bits(min(max(self._peak, first), last))
            self._push(kl_bits - math.log2(prior) + profile.slack(first, last), low, high)

    def _push(self, cost: float, low: Any, high: Any) -> None:
        if cost < math.inf:
            heapq.heappush(self._heap, (cost, next(self._serial), low, high))
