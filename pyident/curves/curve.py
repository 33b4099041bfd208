"""One learner's trials on one target, and the figures that sum them up."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

from pyident.base.form import Estimate
from pyident.base.model import Model


class Trial(NamedTuple):
    """One learner on one stream. ``correct`` says whether it held the target at each of ``ns``."""

    seed: int
    last_change: int
    changes: int
    correct: tuple[bool, ...]


@dataclass(frozen=True)
class Curve:
    """One learner on one target.

    ``bound`` is log(1 / alpha) / KL for ``rival``, the nearest member listed before the target. It
    is 0 if every earlier member rules the data out, and None if the target is not listed early.
    """

    learner: str
    target: Model
    trials: tuple[Trial, ...]
    ns: tuple[int, ...]
    alpha: float
    rival: Model | None
    bound: float | None

    def data_needed(self) -> Estimate:
        """The median n of the last change of mind. A trial that ends wrong counts as infinite."""
        last = [trial.last_change if trial.correct[-1] else math.inf for trial in self.trials]
        return _median(last, self.alpha)

    def changes(self) -> Estimate:
        """The median number of changes of mind."""
        return _median([trial.changes for trial in self.trials], self.alpha)

    def share_correct(self) -> list[Estimate]:
        """At each of ``ns``, the share of trials that hold the target, with Wilson's interval."""
        looks = zip(*(trial.correct for trial in self.trials), strict=True)
        return [_share(sum(look), len(look), self.alpha) for look in looks]


def _median(values: Sequence[float], alpha: float) -> Estimate:
    """The interval is the sign test's, which assumes nothing of the distribution."""
    ordered, n = [0, *sorted(values), math.inf], len(values)
    rank, tail, term = 0, 1, 1
    while 2 * tail / 2**n <= alpha:
        rank += 1
        term = term * (n - rank + 1) // rank
        tail += term
    middle = (ordered[(n + 1) // 2] + ordered[n // 2 + 1]) / 2
    return Estimate(middle, ordered[rank], ordered[n + 1 - rank])


def _share(hits: int, n: int, alpha: float) -> Estimate:
    z = -NormalDist().inv_cdf(alpha / 2)
    centre = (hits + z * z / 2) / (n + z * z)
    half = z * math.sqrt(hits * (n - hits) / n + z * z / 4) / (n + z * z)
    return Estimate(hits / n, centre - half if hits else 0.0, centre + half if hits < n else 1.0)
