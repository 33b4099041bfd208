"""The laws of counts with real parameters, as the tests of their forms need them.

A shape gives log-probabilities for many values of its parameters at once. Each free parameter lies
on an axis of all the real numbers: that of its logarithm, or of its logit.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from pyident import _core
from pyident.base.form import Estimate, Evidence
from pyident.base.pmf import Pmf
from pyident.families.laws.compound import Blend, Hurdle, ZeroInflated
from pyident.families.laws.models import (
    BetaBinomial,
    Binomial,
    Geometric,
    LogSeries,
    NegativeBinomial,
    Poisson,
    Uniform,
    Zipf,
)
from pyident.forms.homogeneity import Homogeneity
from pyident.forms.intervals import expit, proportion, rate
from pyident.forms.parametric import same_rate
from pyident.support.arrays import Floats
from pyident.support.words import plural

# The outermost starts are where a law becomes a narrower one, which a descent is slow to reach.
_LOGITS, _SPREADS = (-30.0, -4.0, -1.5, 0.0, 1.5, 4.0), (-2.0, 0.0, 2.0, 5.0, 9.0, 14.0, 30.0)
_OFFSETS = -2.0, -0.7, -0.2, 0.0, 0.2, 0.7  # of a start from the data's mean, on its axis
_DISPERSIONS = 2.0 ** (np.arange(-2, 62) / 2)
LN_WIDER = np.log(np.minimum(1, 2.0 ** ((23 - np.arange(64)) / 4)) / 30)
_TINY = Fraction(1, 10**15)
Values: TypeAlias = dict[str, Any]


class Axis(NamedTuple):
    """How a point on the axis becomes the parameter, and the points to start a search from."""

    value: Callable[[Any], Any]
    starts: Sequence[float]


def _rate(mean: float) -> Axis:
    return Axis(np.exp, [math.log(mean) + offset for offset in _OFFSETS])


def _chance(p: float | None = None) -> Axis:
    if p is None:
        return Axis(_probability, _LOGITS)
    p = min(max(p, 1e-15), 1 - 1e-15)
    return Axis(_probability, [math.log(p / (1 - p)) + offset for offset in _OFFSETS])


def _probability(z: Any) -> Any:
    return np.minimum(expit(z), 1 - 2e-16)


class Shape(ABC):
    """One law with its pins, for data with this ``mean``, whose values lie in ``seen``.

    Attributes:
        title: Its name in a sentence.
        unimodal: Whether its likelihood is known to have one mode, on values that are not binned.
        exponential: Whether it is an exponential family in one parameter, which has one mode on
            any range of values.
        log_concave: Whether its probabilities are so, which gives one mode on bins too.
        by_ratios: Whether the ratio of neighbouring probabilities is monotone along each axis. If
            not, its distribution function is.
        mixes: The law in one parameter of which every member is a mixture, if there is one.
    """

    title: str
    unimodal, exponential, log_concave, by_ratios = True, False, False, True
    mixes: "type[Shape] | None" = None
    first = 0  # the least value that it gives

    def __init__(self, pins: Mapping[str, Any], mean: float, seen: tuple[int, int]) -> None:
        self.pins, self.mean, self.seen = dict(pins), max(mean, 1e-3), seen
        self.last: int | None = pins.get("trials")  # the greatest value that it gives
        self.first = pins.get("start", self.first)

    @abstractmethod
    def _axes(self) -> dict[str, Axis]: ...

    @abstractmethod
    def ln(self, x: Floats, values: Values) -> Any:
        """The log-probabilities of x, which is within ``first`` and ``last``. All broadcast."""

    @abstractmethod
    def model(self, values: Values) -> Pmf:
        """The member with these parameters, which are fractions."""

    @cached_property
    def axes(self) -> dict[str, Axis]:
        return {name: axis for name, axis in self._axes().items() if name not in self.pins}

    def values(self, points: Floats) -> Values:
        """All parameters, each as a column with a row for each point."""
        free = {
            name: axis.value(points[:, [i]]) for i, (name, axis) in enumerate(self.axes.items())
        }
        if len(free) == 3:  # a mixture, whose parts could change places: the lower comes first
            low, high, _ = free
            free[high] = np.maximum(free[low], free[high])
        return {name: np.full((len(points), 1), float(x)) for name, x in self.pins.items()} | free

    def wider(self, x: Floats, values: Values) -> Any:
        """By [point, alternative, x], the log-ratios of laws with the same mean and more spread."""
        return None

    def estimates(self, total: int, n: int, alpha: float) -> dict[str, Estimate] | None:
        """From the sum of n values, if that says all and the law has a conjugate prior."""
        return None

    def agreement(self, groups: Sequence[tuple[int, int]]) -> Evidence | None:
        """Likewise, the evidence against one member for groups with these sums and sizes."""
        return None


class PoissonShape(Shape):
    title, exponential, log_concave = "Poisson", True, True

    def _axes(self) -> dict[str, Axis]:
        return {"rate": _rate(self.mean)}

    def ln(self, x: Floats, values: Values) -> Any:
        return _core.ln_poisson(x, values["rate"])

    def model(self, values: Values) -> Pmf:
        return Poisson(values["rate"])

    def wider(self, x: Floats, values: Values) -> Any:
        mean, shape = values["rate"][:, None], _DISPERSIONS[:, None]
        rising = _core.ln_rising_ratio(shape, x) - x * np.log1p(mean / shape)
        return rising + _core.deviance(shape, shape + mean)

    def estimates(self, total: int, n: int, alpha: float) -> dict[str, Estimate]:
        return {"mean": rate(total, n, alpha)}

    def agreement(self, groups: Sequence[tuple[int, int]]) -> Evidence:
        return same_rate(groups)


class BinomialShape(Shape):
    exponential = log_concave = True

    def __init__(self, pins: Mapping[str, Any], mean: float, seen: tuple[int, int]) -> None:
        super().__init__(pins, mean, seen)
        self._trials: int = pins["trials"]
        self.title = f"Binomial of {plural(self._trials, 'trial')}"

    def _axes(self) -> dict[str, Axis]:
        return {"p": _chance(self.mean / self._trials)}

    def _coin(self, x: Floats, p: Any) -> Any:
        return _core.ln_binomial(x, self._trials - x, p, 1 - p)

    def _spread(self, x: Floats, p: Any, balls: Any) -> Any:
        """The log-ratio of the beta-binomial with this mean and concentration to the binomial."""
        hits = _core.ln_rising_ratio(balls * p, x) - _core.ln_rising_ratio(balls, self._trials)
        return hits + _core.ln_rising_ratio(balls * (1 - p), self._trials - x)

    def ln(self, x: Floats, values: Values) -> Any:
        return self._coin(x, values["p"])

    def model(self, values: Values) -> Pmf:
        return Binomial(self._trials, values["p"])

    def wider(self, x: Floats, values: Values) -> Any:
        return self._spread(x, values["p"][:, None], _DISPERSIONS[:, None])

    def estimates(self, total: int, n: int, alpha: float) -> dict[str, Estimate] | None:
        p = proportion(total, n * self._trials, alpha, self._trials)
        return {"p": p, "mean": Estimate(*(self._trials * x for x in p))}

    def agreement(self, groups: Sequence[tuple[int, int]]) -> Evidence | None:
        rows = enumerate((total, n * self._trials - total) for total, n in groups)
        return Homogeneity(
            (0, i, x, count) for i, row in rows for x, count in enumerate(row)
        ).evidence()


class AnyBinomialShape(Shape):
    """The number of trials is a real number here, which only adds members.

    The likelihood has one mode in it (DeRiggi, 1983).
    """

    title = "Binomial of some number of trials"

    def _axes(self) -> dict[str, Axis]:
        trials = Axis(
            self._trials_at, [math.log(self.seen[1] + 1) + k for k in (-40, -6, -2, 0, 3)]
        )
        if "p" in self.pins:
            return {"trials": trials}
        return {
            "mean": _chance(self.mean / max(self.seen[1], 1))._replace(value=self._mean_at),
            "trials": trials,
        }

    def _trials_at(self, z: Any) -> Any:
        return max(self.seen[1], 1) + np.exp(z)

    def _mean_at(self, z: Any) -> Any:
        return max(self.seen[1], 1) * _probability(z)

    def ln(self, x: Floats, values: Values) -> Any:
        p = values["p"] if "p" in values else values["mean"] / values["trials"]
        return _core.ln_binomial(x, values["trials"] - x, p, 1 - p)

    def model(self, values: Values) -> Pmf:
        trials = max(round(values["trials"]), self.seen[1], 1)
        return Binomial(trials, values.get("p") or min(values["mean"] / trials, 1 - _TINY))


class BetaBinomialShape(BinomialShape):
    unimodal = exponential = log_concave = False
    mixes = BinomialShape

    def __init__(self, pins: Mapping[str, Any], mean: float, seen: tuple[int, int]) -> None:
        super().__init__(pins, mean, seen)
        self.title = f"Beta-{self.title.lower()}"

    def _axes(self) -> dict[str, Axis]:
        if self.pins.keys() & {"alpha", "beta"}:
            return dict.fromkeys(["alpha", "beta"], Axis(np.exp, _SPREADS))
        return super()._axes() | {"concentration": Axis(np.exp, _SPREADS)}

    def _both(self, values: Values) -> tuple[Any, Any]:
        if "p" in values:
            return values["p"], values["concentration"]
        return values["alpha"] / (balls := values["alpha"] + values["beta"]), balls

    def ln(self, x: Floats, values: Values) -> Any:
        p, balls = self._both(values)
        return self._coin(x, p) + self._spread(x, p, balls)

    def model(self, values: Values) -> Pmf:
        p, balls = self._both(values)
        return BetaBinomial(self._trials, p * balls, (1 - p) * balls)


class BinomialMixtureShape(BinomialShape):
    unimodal = exponential = log_concave = by_ratios = False
    mixes = BinomialShape

    def __init__(self, pins: Mapping[str, Any], mean: float, seen: tuple[int, int]) -> None:
        super().__init__(pins, mean, seen)
        self.title = f"A mixture of two binomials of {plural(self._trials, 'trial')}"

    def _axes(self) -> dict[str, Axis]:
        return _two(super()._axes()["p"], "p")

    def ln(self, x: Floats, values: Values) -> Any:
        return _blend(self._coin(x, values["p1"]), self._coin(x, values["p2"]), values["weight"])

    def model(self, values: Values) -> Pmf:
        first, second = (Binomial(self._trials, values[name]) for name in ("p1", "p2"))
        return Blend(first, second, values["weight"])


class PoissonMixtureShape(Shape):
    title, unimodal, by_ratios = "A mixture of two Poisson laws", False, False
    mixes = PoissonShape

    def _axes(self) -> dict[str, Axis]:
        return _two(_rate(self.mean), "rate")

    def ln(self, x: Floats, values: Values) -> Any:
        first, second = (_core.ln_poisson(x, values[name]) for name in ("rate1", "rate2"))
        return _blend(first, second, values["weight"])

    def model(self, values: Values) -> Pmf:
        return Blend(Poisson(values["rate1"]), Poisson(values["rate2"]), values["weight"])


def _two(axis: Axis, name: str) -> dict[str, Axis]:
    """The axes of a mixture, whose first part starts below the data's mean and the second above."""
    centre, gaps = axis.starts[_OFFSETS.index(0)], np.array([0, 0.02, 0.1, 0.3, 0.8, 2])
    low, high = (axis._replace(starts=(centre + sign * gaps).tolist()) for sign in (-1, 1))
    return {f"{name}1": low, f"{name}2": high, "weight": _chance()}


def _blend(first: Any, second: Any, weight: Any) -> Any:
    return np.logaddexp(first + np.log(weight), second + np.log1p(-weight))


class ZeroInflatedShape(Shape):
    title, by_ratios = "Zero-inflated Poisson", False

    def _axes(self) -> dict[str, Axis]:
        centre = math.log(self.mean)
        return {
            "rate": Axis(np.exp, [centre + k for k in (0, 0.1, 0.5, 1, 2, 4)]),
            "share": _chance(),
        }

    def ln(self, x: Floats, values: Values) -> Any:
        return _blend(
            np.where(x, -math.inf, 0), _core.ln_poisson(x, values["rate"]), values["share"]
        )

    def model(self, values: Values) -> Pmf:
        return ZeroInflated(Poisson(values["rate"]), values["share"])


class HurdleShape(ZeroInflatedShape):
    title = "Hurdle Poisson"

    def _axes(self) -> dict[str, Axis]:
        return {"rate": super()._axes()["rate"], "zero": _chance()}

    def ln(self, x: Floats, values: Values) -> Any:
        positive = _core.ln_poisson(x, values["rate"]) - np.log(-np.expm1(-values["rate"]))
        return np.where(x, positive + np.log1p(-values["zero"]), np.log(values["zero"]))

    def model(self, values: Values) -> Pmf:
        return Hurdle(Poisson(values["rate"]), values["zero"])


class GeometricShape(Shape):
    """Unless it is pinned, it starts at 1 where it can, as that makes every value likelier."""

    exponential = log_concave = True

    def __init__(self, pins: Mapping[str, Any], mean: float, seen: tuple[int, int]) -> None:
        super().__init__({"start": min(seen[0], 1), **pins}, mean, seen)
        self.title = f"Geometric from {self.first}" if self.first else "Geometric"

    def _axes(self) -> dict[str, Axis]:
        return {"p": _chance(1 / (1 + max(self.mean - self.first, 1e-3)))}

    def ln(self, x: Floats, values: Values) -> Any:
        return np.log(values["p"]) + (x - self.first) * np.log1p(-values["p"])

    def model(self, values: Values) -> Pmf:
        return Geometric(values["p"], start=self.first)


class NegativeBinomialShape(Shape):
    """Its likelihood has one mode (Levin and Reeds, 1977)."""

    title, mixes = "Negative binomial", PoissonShape

    def _axes(self) -> dict[str, Axis]:
        if "p" in self.pins:
            return {"successes": _rate(self.mean * float(self.pins["p"] / (1 - self.pins["p"])))}
        return {"mean": _rate(self.mean), "successes": Axis(np.exp, _SPREADS)}

    def ln(self, x: Floats, values: Values) -> Any:
        shape = values["successes"]
        mean = values["mean"] if "mean" in values else shape * (1 / values["p"] - 1)
        return _core.ln_negative_binomial(x, shape, shape / (shape + mean), mean / (shape + mean))

    def model(self, values: Values) -> Pmf:
        shape = values["successes"]
        p = values.get("p") or shape / (shape + values["mean"])
        return NegativeBinomial(shape, min(max(p, _TINY), 1 - _TINY))


class LogSeriesShape(Shape):
    title, exponential, first = "Log-series", True, 1

    def _axes(self) -> dict[str, Axis]:
        return {"p": Axis(_probability, _SPREADS)}

    def ln(self, x: Floats, values: Values) -> Any:
        return x * np.log(values["p"]) - np.log(x) - np.log(-np.log1p(-values["p"]))

    def model(self, values: Values) -> Pmf:
        return LogSeries(values["p"])


class ZipfShape(Shape):
    exponential, first = True, 1

    def __init__(self, pins: Mapping[str, Any], mean: float, seen: tuple[int, int]) -> None:
        super().__init__(pins, mean, seen)
        self.title = f"A power law from {self.first:,}"

    def _axes(self) -> dict[str, Axis]:
        return {"exponent": Axis(_above_one, (-3.0, -1.0, 0.0, 1.0, 3.0))}

    def ln(self, x: Floats, values: Values) -> Any:
        excess = values["exponent"] - 1
        return -(1 + excess) * np.log(x / self.first) - _core.ln_zeta(excess, self.first)

    def model(self, values: Values) -> Pmf:
        return Zipf(max(values["exponent"], 1 + _TINY), start=self.first)


def _above_one(z: Any) -> Any:
    return 1 + np.maximum(np.exp(z), 1e-12)


class UniformShape(Shape):
    """Of the ranges that the pins allow, the narrowest makes every value likeliest."""

    def __init__(self, pins: Mapping[str, Any], mean: float, seen: tuple[int, int]) -> None:
        super().__init__({}, mean, seen)
        self.first, self._high = pins.get("low", seen[0]), pins.get("high", seen[1])
        self.last, self.title = self._high, f"Uniform on {self.first:,} to {self._high:,}"

    def _axes(self) -> dict[str, Axis]:
        return {}

    def ln(self, x: Floats, values: Values) -> Any:
        return np.full(len(x), -math.log(max(self._high - self.first + 1, 1)))

    def model(self, values: Values) -> Pmf:
        return Uniform(self.first, max(self._high, self.first))


SHAPES: dict[str, type[Shape]] = {
    "uniform": UniformShape,
    "poisson": PoissonShape,
    "binomial": BinomialShape,
    "geometric": GeometricShape,
    "log_series": LogSeriesShape,
    "zipf": ZipfShape,
    "negative_binomial": NegativeBinomialShape,
    "beta_binomial": BetaBinomialShape,
    "zero_inflated_poisson": ZeroInflatedShape,
    "hurdle_poisson": HurdleShape,
    "poisson_mixture": PoissonMixtureShape,
    "binomial_mixture": BinomialMixtureShape,
}
