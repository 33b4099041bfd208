"""A user's row as it was given, which is quick to make at every step of a long run."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from pyident.base.categorical import Categorical
from pyident.base.pmf import FloatPmf
from pyident.data.outcomes import Outcome, as_outcome, in_order
from pyident.support.arrays import Floats, Rng
from pyident.support.errors import InputError
from pyident.support.rationals import as_weight, log2_ratio
from pyident.support.words import quote


class Weighted(FloatPmf):
    """Weights that are neither sorted nor reduced until an exact probability is asked for.

    A state such as an exact belief has ever longer numbers, and reducing those would be the slowest
    part of each step.
    """

    def __init__(self, weights: Any) -> None:
        if not hasattr(weights, "items"):
            raise InputError(f"a row is a Pmf or a mapping of weights, not {quote(weights)}")
        self._weights: dict[Outcome, Any] = {}
        for key, weight in weights.items():
            if not isinstance(weight, int | float | Fraction) or not 0 <= weight < math.inf:
                weight = as_weight(weight, quote(key))
            if weight:
                self._weights[as_outcome(key)] = weight
        if not self._weights:
            raise InputError("the weights are no distribution: none is positive")
        self._total = sum(self._weights.values())
        if self._total == math.inf:
            self._total = sum(map(Fraction, self._weights.values()))

    def prob(self, x: Any) -> Fraction:
        return self._exact.prob(x)

    def outcomes(self) -> Iterator[Outcome]:
        return iter(in_order(self._weights))

    @cached_property
    def _exact(self) -> Categorical:
        weights = ((x, self._weights[x]) for x in self.outcomes())
        return Categorical._scaled(
            {x: as_weight(w, quote(x)) if isinstance(w, float) else w for x, w in weights}
        )

    def _log2(self, outcomes: Sequence[Outcome]) -> Floats:
        above, below = self._total.as_integer_ratio()
        ratios = (self._weights.get(x, 0).as_integer_ratio() for x in outcomes)
        return np.array([log2_ratio(a * below, b * above) for a, b in ratios], float)

    def _above(self, bound: float) -> list[Outcome]:
        return list(self._weights)

    def _sample(self, n: int, random: Rng) -> list[Any]:
        outcomes = list(self.outcomes())
        sums = np.exp2(self._log2(outcomes[:-1])).cumsum()
        return [outcomes[i] for i in sums.searchsorted(random.random(n), "right").tolist()]
