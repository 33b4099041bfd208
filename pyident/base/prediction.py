"""The next symbol of a mixture: its parts' predictions, weighted by their posterior."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from pyident.base.measure import Conditional
from pyident.base.pmf import FloatPmf, Pmf
from pyident.data.outcomes import Outcome, as_outcome, show
from pyident.support.arrays import Floats, Rng
from pyident.support.rationals import as_tolerance
from pyident.support.steps import Steps

_SHOWN = 8
_ROUNDING = 2.0**-40  # an allowance for each bit of a log-likelihood, which has 13 good digits


@dataclass(frozen=True, repr=False)
class Prediction(Conditional, FloatPmf):
    """A mixture's next symbol. Here ``mass`` is rounded down to a power of two."""

    rows: Sequence[Pmf] = field(compare=False)
    log2_weights: Floats = field(compare=False)

    def approx_steps(self, x: Any, eps: Fraction) -> Steps[Fraction]:
        # The exact way needs as many bits as the prefix takes, so floats answer when they can.
        eps, bits = as_tolerance(eps), self.mass.denominator.bit_length()
        if bits > 256 and eps > _ROUNDING * (bits + len(self.prefix)) and not self._stepwise:
            return Fraction(min(math.exp2(self._log2([as_outcome(x)])[0]), 1.0))
        return (yield from super().approx_steps(x, eps))

    def _log2(self, outcomes: Sequence[Outcome]) -> Floats:
        total = np.full(len(outcomes), -math.inf)
        for row, weight in zip(self.rows, self.log2_weights, strict=True):
            total = np.logaddexp2(total, weight + row._log2(outcomes))
        return np.asarray(np.minimum(total, 0))

    def _above(self, bound: float) -> list[Outcome]:
        return list(dict.fromkeys(x for row in self.rows for x in row._above(bound)))

    def _sample(self, n: int, random: Rng) -> list[Any]:
        weights = np.exp2(self.log2_weights)
        picks = random.choice(len(weights), n, p=weights / weights.sum())
        sizes = enumerate(np.bincount(picks).tolist())
        drawn = {i: iter(self.rows[i]._sample(size, random)) for i, size in sizes if size}
        return [next(drawn[i]) for i in picks.tolist()]

    def __repr__(self) -> str:
        return f"<{self}>"

    def __str__(self) -> str:
        first = list(itertools.islice(self.outcomes(), _SHOWN + 1))
        shown = zip(first[:_SHOWN], np.exp2(self._log2(first)), strict=False)
        return ", ".join([f"{show(x)}={p:.4g}" for x, p in shown] + ["..."] * (len(first) > _SHOWN))
