"""One law of counts as a form: its test, its estimates, its p-value and its distance."""

import itertools
import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np

from pyident import _core
from pyident.base.form import Estimate, Evidence, Form
from pyident.base.model import Model
from pyident.base.pmf import Pmf
from pyident.data.bins import bins_of
from pyident.data.kinds import Data
from pyident.data.outcomes import Outcome
from pyident.families.laws.compound import Binned, Truncated
from pyident.families.laws.law import is_count
from pyident.families.laws.shapes import (
    LN_WIDER,
    BinomialShape,
    PoissonShape,
    Shape,
    UniformShape,
    Values,
)
from pyident.forms.beginnings import beginning, has_order
from pyident.forms.distance import distance, distance_on_counts
from pyident.forms.envelopes import likelihood_excess, mixture_excess
from pyident.forms.homogeneity import monte_carlo_p
from pyident.forms.parametric import Parametric
from pyident.forms.urns import ln_sum
from pyident.support import limits
from pyident.support.arrays import Floats

_DENSE = 5000  # values that a range or a bin may hold
_ENVELOPE = 400  # values, past which a likelihood with several modes is not bounded
_TAIL, _WINDOW, _GROUPS, _SIMULATIONS = 200, 2000, 60, 1999
_PARTS = 2 * np.sinh(np.linspace(-3.6, 3.6, 4001))  # points on the axis of a mixture's parts
_NAMES = {"successes": "shape", "share": "share_of_extra_zeros", "zero": "share_of_zeros"}
Bin: TypeAlias = tuple[int, int | None]


class Cells:
    """Counts of values, or of bins of them, in rising order. An open bin ends with None."""

    def __init__(self, counts: Mapping[Outcome, int], bins: Sequence[Bin]) -> None:
        cells = sorted(zip(bins, counts.items(), strict=True), key=lambda cell: cell[0][0])
        self.labels = [label for _, (label, _) in cells]  # with those that have no counts
        self.is_labelled = not all(map(is_count, self.labels))
        self.bins = [span for span, (_, count) in cells if count]
        self.times = [count for _, (_, count) in cells if count]
        self.counts, self.n = np.array(self.times, float), sum(self.times)
        self.lows = np.array([low for low, _ in self.bins], float)
        self.wide = [i for i, (low, high) in enumerate(self.bins) if low != high]
        self.total = sum(low * count for (low, _), count in zip(self.bins, self.times, strict=True))
        self.seen = self.bins[0][0], self.bins[-1][1] or self.bins[-1][0]


class LawForm(Form):
    """A law, perhaps given that its values lie from ``low`` to ``high``, on values or on bins."""

    work = 2_000_000  # probabilities to work out, in bounding a likelihood with several modes

    def __init__(
        self, data: Data, sample: Cells, kind: type[Shape], pins: Mapping[str, Any]
    ) -> None:
        super().__init__(data)
        self._pins = pins
        own = {
            name: x
            for name, x in pins.items()
            if kind is UniformShape or name not in ("low", "high")
        }
        self._sample, self._shape = sample, kind(own, sample.total / sample.n, sample.seen)
        first, last = self._shape.first, self._shape.last
        self._low = max(first, pins.get("low", 0))
        self._high: int | None = min(
            (x for x in (last, pins.get("high")) if x is not None), default=None
        )
        self._is_cut = (self._low, self._high) != (first, last)
        self.name, self.size = self._shape.title, len(self._shape.axes)
        if self._is_cut:
            self.name += (
                f" from {self._low:,}"
                if self._high is None
                else f" on {self._low:,} to {self._high:,}"
            )
        self._is_plain = not (self._is_cut or sample.wide)

    @property
    def is_possible(self) -> bool:
        """Whether every value that was seen is within the law's range."""
        high, last = self._sample.bins[0][1], self._sample.bins[-1][0]
        return (high is None or high >= self._low) and (self._high is None or last <= self._high)

    def _ln_mass(self, values: Values, low: int, high: int | None) -> Any:
        """For each point, ln of the whole law's mass from ``low`` to ``high``."""
        shape = self._shape
        if high is None and shape.last is None:
            if low <= shape.first:
                return 0.0
            rest = -np.expm1(np.minimum(self._ln_mass(values, shape.first, low - 1), 0))
            # Where little is left, the difference has lost its digits, and the tail falls quickly.
            near = self._ln_mass(values, low, low + _TAIL)
            return np.where(rest > 1e-7, np.maximum(np.log(np.maximum(rest, 1e-7)), near), near)
        last = min(x for x in (high, shape.last) if x is not None)
        limits.require(last - low, _DENSE, "values in a range or a bin")
        return ln_sum(np.atleast_2d(shape.ln(np.arange(low, last + 1.0), values)))[:, None]

    def _ln_cells(self, points: Floats, lows: Floats, wide: Mapping[int, Bin]) -> Floats:
        """By [point, cell]. The cells are single values, but for those in ``wide``."""
        values, inside = self._shape.values(points), np.maximum(lows, self._low)
        ln = np.array(np.broadcast_to(self._shape.ln(inside, values), (len(points), len(lows))))
        for i, (low, high) in wide.items():
            last = min((x for x in (high, self._high) if x is not None), default=None)
            ln[:, [i]] = self._ln_mass(values, max(low, self._low), last)
        return ln - self._ln_mass(values, self._low, self._high) if self._is_cut else ln

    def _ln_seen(self, points: Floats) -> Floats:
        sample = self._sample
        return self._ln_cells(points, sample.lows, {i: sample.bins[i] for i in sample.wide})

    @cached_property
    def law(self) -> Parametric:
        starts = list(itertools.product(*(axis.starts for axis in self._shape.axes.values())))
        return Parametric(self._ln_seen, self._sample.counts, np.array(starts, float))

    def evidence(self, bar: float) -> Evidence:
        shape, sample = self._shape, self._sample
        if not self.is_possible:
            return Evidence(math.inf, math.inf)
        if self._is_plain and type(shape) in (PoissonShape, BinomialShape) and shape.axes:

            def wider(points: Floats) -> Floats:
                return ln_sum(
                    LN_WIDER + shape.wider(sample.lows, shape.values(points)) @ sample.counts
                )

            return self.law.convex_evidence(wider)
        one_mode = shape.unimodal if self._is_plain else shape.exponential
        if sample.wide:
            one_mode = shape.log_concave and not self._is_cut
        return self.law.evidence(bar, None if one_mode or not shape.axes else self._excess)

    def _excess(self, counts: Floats, point: Floats, slack: float) -> float:
        """A proved bound on how far any member's likelihood of these counts exceeds the point's."""
        shape, sample = self._shape, self._sample
        if shape.mixes and not self._is_cut and sample.seen[1] <= _ENVELOPE:
            trials = {} if shape.last is None else {"trials": shape.last}
            parts = LawForm(self.data, sample, shape.mixes, trials).law.ln(_PARTS[:, None])
            if (excess := mixture_excess(parts, self.law.ln(point)[0], counts)) < slack:
                return excess
        return self._excess_by_boxes(counts, point, slack)

    def _excess_by_boxes(self, counts: Floats, point: Floats, slack: float) -> float:
        shape, bins = self._shape, self._sample.bins
        last = self._high if shape.by_ratios and self._high is not None else self._sample.seen[1]
        if last - self._low > _ENVELOPE or (self._is_cut and not shape.by_ratios):
            return math.inf
        is_open = bins[-1][1] is None and (self._high is None or not shape.by_ratios)
        x = np.arange(self._low, last + 1.0 - is_open)
        # Every value is a cell, but for those inside a bin. All past the last are one more.
        starts = np.ones(len(x) + 1, bool)
        places = [max(low - self._low, 0) for low, _ in bins]
        for place, (_, high) in zip(places, bins, strict=True):
            starts[place + 1 : len(x) if high is None else min(high - self._low + 1, len(x))] = (
                False
            )
        cells = np.bincount(starts.cumsum()[places] - 1, counts, starts.sum()).astype(float)
        if shape.by_ratios:  # they give the law only within x, so the share past it counts as free
            cells[-1] = 0

        def envelope(corners: Floats) -> tuple[Floats, Any]:
            with np.errstate(all="ignore"):
                ln = np.maximum(
                    shape.ln(x, shape.values(corners.reshape(-1, corners.shape[2]))), -1e200
                )
            ln, caps = ln.reshape(*corners.shape[:2], -1), np.ones((len(corners), len(x) + 1))
            if shape.by_ratios:
                ratios = np.diff(ln, prepend=ln[..., :1])
                extremes = np.stack([ratios.min(axis=1), ratios.max(axis=1)], axis=1)
                # No probability is more than its ratio to a neighbour's.
                falling = np.pad(-extremes[:, 0, 1:], ((0, 0), (0, 1)))
                caps[:, :-1] = np.exp(np.minimum(np.minimum(extremes[:, 1], falling), 0))
                ln = np.concatenate([ratios, extremes], axis=1).cumsum(axis=2)
                ln -= ln_sum(ln)[..., None]
            cdf = np.minimum(np.exp(ln).cumsum(axis=2), 1)[..., starts[1:]]
            return cdf, np.add.reduceat(caps, np.flatnonzero(starts), axis=1)

        if not cells.any():
            return math.inf
        own = -float(self.law.kl(point, counts)[0])
        return likelihood_excess(envelope, cells, len(shape.axes), own, slack, self.work)

    @cached_property
    def model(self) -> Model:
        return self._member()

    def _member(self) -> Pmf:
        shape, digits = self._shape, min(3 + round(math.log10(1 + self._sample.total) / 2), 14)
        point = self.law.fit.points if self.is_possible else np.zeros((1, len(shape.axes)))
        found = shape.values(np.clip(point, -27, 39))
        values = shape.pins | {name: _rounded(found[name].item(), digits) for name in shape.axes}
        law = shape.model(values)
        law = Truncated(law, self._low, self._high) if self._is_cut else law
        return (
            Binned(law, self._sample.labels)
            if self._sample.is_labelled and self.is_possible
            else law
        )

    def estimates(self, alpha: float) -> dict[str, Estimate]:
        shape, sample = self._shape, self._sample
        if not (self.is_possible and shape.axes):
            return {}
        if (
            self._is_plain
            and shape.exponential
            and (found := shape.estimates(sample.total, sample.n, alpha))
        ):
            return found
        found, names = (
            {},
            _NAMES | ({"rate": "mean"} if type(shape) is PoissonShape and not self._is_cut else {}),
        )
        parts = zip(
            shape.axes.items(), self.law.fit.points[0], self.law.intervals(alpha), strict=True
        )
        for (name, axis), z, span in parts:
            found[names.get(name, name)] = Estimate(*axis.value(np.append(z, span)).tolist())
        if trials := found.get("trials"):
            high = math.floor(trials.high) if trials.high < math.inf else math.inf
            low = min(math.ceil(trials.low), high)
            found["trials"] = Estimate(min(max(round(trials.value), low), high), low, high)
        return found

    @property
    def has_history(self) -> bool:
        return has_order(self.data)

    def earlier(self, share: float) -> Form | None:
        """Less data may pick another range or start, and so another form, which is left out."""
        data = beginning(self.data, share)
        sample = Cells(data.counts, bins_of(data.counts) or [])
        form = LawForm(data, sample, type(self._shape), self._pins)
        return form if (form.name, form._low) == (self.name, self._low) else None

    def agreement(self, groups: Sequence[Self]) -> Evidence | None:
        if self._shape.exponential and all(own._is_plain and own.is_possible for own in groups):
            return self._shape.agreement([(own._sample.total, own._sample.n) for own in groups])
        return None

    def _grid(self, first: int) -> tuple[Floats, Floats, Floats]:
        """Cells from a first value on: their counts, their probabilities, and those one step away
        along each axis. The mass that they leave is left out."""
        sample, fit = self._sample, self.law.fit
        last = min(
            first + _WINDOW, sample.seen[1] + _TAIL, math.inf if self._high is None else self._high
        )
        kept = np.ones(int(last) - first + 1, bool)
        for low, high in (sample.bins[i] for i in sample.wide):
            kept[max(low + 1 - first, 1) : None if high is None else max(high + 1 - first, 0)] = (
                False
            )
        lows = first + np.flatnonzero(kept).astype(float)
        inside = np.flatnonzero(
            (np.maximum(sample.lows, self._low) >= first) & (sample.lows <= last)
        )
        places = np.searchsorted(lows, sample.lows[inside])
        wide = {
            int(k): sample.bins[i]
            for k, i in zip(places, inside.tolist(), strict=True)
            if i in sample.wide
        }
        steps = np.vstack([np.zeros(len(self._shape.axes)), np.diag(fit.scales[0])])
        with np.errstate(all="ignore"):
            masses = np.exp(self._ln_cells(fit.points + steps, lows, wide))
        counts = np.bincount(places, sample.counts[inside], len(lows)).astype(float)
        return counts, masses[0], masses[1:]

    def p_value(self) -> float | None:
        """By a parametric bootstrap of G², on cells that expect 2 or more. Each drawn table is
        fitted again to first order, by projecting the scores out of its residuals."""
        if not self.is_possible:
            return None
        n = self._sample.n
        median = self._sample.lows[np.searchsorted(self._sample.counts.cumsum(), n / 2)]
        counts, masses, moved = self._grid(max(self._low, int(median) - _WINDOW // 2))
        table = np.vstack([counts / n, masses, moved])
        table = np.column_stack([table, np.maximum(1 - table.sum(axis=1), 0)])
        filled = np.minimum(n * table[1] / 2, 1).cumsum()
        groups = np.clip(np.ceil(filled - 1e-9), 1, max(math.floor(filled[-1]), 1)) - 1
        groups = np.floor(groups * min(1, _GROUPS / (groups[-1] + 1)))
        shares, masses, *moved_masses = np.add.reduceat(
            table, np.unique(groups, return_index=True)[1], axis=1
        )
        if len(masses) <= len(moved_masses) + 1:
            return None
        drawn = np.random.default_rng(0).multinomial(n, masses / masses.sum(), _SIMULATIONS)
        tables = np.vstack([n * shares, drawn])
        residuals = np.sign(tables - n * masses) * np.sqrt(2 * _core.deviance(tables, n * masses))
        scores = np.linalg.qr((np.sqrt([masses, *moved_masses]) - np.sqrt(masses))[1:].T)[0]
        statistics = (residuals**2).sum(axis=1) - ((residuals @ scores) ** 2).sum(axis=1)
        return monte_carlo_p(statistics[0], statistics[1:])

    def distance(self, alpha: float) -> float | None:
        if not self.is_possible:
            return None
        counts, masses, _ = self._grid(self._low)
        if self._sample.wide or (self._high is not None and self._high - self._low < _GROUPS):
            return (
                distance(counts, masses, alpha, cells=len(counts))
                if counts.sum() == self._sample.n
                else None
            )
        return distance_on_counts(counts, masses, self._sample.n, alpha)


def _rounded(value: float, digits: int) -> Fraction:
    """To so many digits: of its distance from 1, if that is the smaller."""
    near = 1 if abs(value - 1) < 0.1 else 0
    return near + Fraction(f"{value - near:.{digits}g}")
