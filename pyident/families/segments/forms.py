"""The forms "no change" and "k changes", with free laws in the segments."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pyident import _core
from pyident.base.form import Chart, Estimate, Evidence, Form
from pyident.base.measure import as_run
from pyident.data.outcomes import show
from pyident.families.segments import locating
from pyident.families.segments.bounds import Blocks
from pyident.families.segments.model import Segmented
from pyident.families.segments.reading import Reading, are_counts
from pyident.forms import no_change
from pyident.forms.beginnings import beginning
from pyident.forms.intervals import REACH, expit, proportion, rate
from pyident.forms.series import Rows
from pyident.support.arrays import Floats

_NUMBERS = ["No", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"]
_ESTIMATED = 32  # cells; of more, no proportions are given
_FEW = 10  # distinct counts; of more, each is seen too seldom as a category


class _Segmenting(Form):
    heading = "segment"

    def __init__(self, reading: Reading, count: int) -> None:
        super().__init__(reading.run)
        self._reading, self._count = reading, count
        number = _NUMBERS[count] if count < len(_NUMBERS) else str(count)
        self.name = f"{number} change{'s' * (count > 1)}"
        free = len(reading.cells) - len({context for context, _ in reading.cells})
        self.size = count + (count + 1) * (1 if reading.order is None else free)
        law = {None: "independent Poisson counts", 0: "independent draws"}
        own = law.get(reading.order, f"a Markov chain of order {reading.order}")
        self.remark = f"Within a segment, the symbols are taken to be {own}."
        if reading.order is not None and are_counts(reading.run) and len(reading.run.counts) > _FEW:
            self.remark += " As labels, many values hide a shift in size: bin them to see one."

    @property
    def _changes(self) -> list[int]:
        return []

    def charts(self, estimates: Mapping[str, Estimate]) -> dict[str, Chart]:
        from pyident.families.segments.timeline import timeline

        return {"changes": timeline(self.name, self._reading, self._changes, estimates)}

    @property
    def has_history(self) -> bool:
        return True

    def earlier(self, share: float) -> Form:
        reading = Reading(as_run(beginning(self.data, share)), self._reading.order)
        return Changes(reading, self._count) if self._count else NoChange(reading)

    def _parameters(self, stats: Floats, suffix: str = "") -> Iterator[tuple[str, Floats, Floats]]:
        """Each parameter's name, and the numerator and denominator of its estimate."""
        series, cells = self._reading.series, self._reading.cells
        if not isinstance(series, Rows):
            yield f"mean{suffix}", stats[..., 1], stats[..., 0]
        elif len(cells) <= _ESTIMATED:
            visits = series.visits(stats)
            for i, (context, x) in enumerate(cells):
                after = f" | {' '.join(map(show, context))}" * bool(context)
                yield f"P{suffix}({show(x)}{after})", stats[..., i], visits[..., i]


class NoChange(_Segmenting):
    def __init__(self, reading: Reading) -> None:
        super().__init__(reading, 0)
        if reading.order:
            self.remark += " The p-value holds the visits to each state fixed, so is approximate."

    def evidence(self, bar: float) -> Evidence:
        return no_change.evidence(self._reading.series)

    @cached_property
    def model(self) -> Segmented:
        return self._reading.fitted([])

    def estimates(self, alpha: float) -> dict[str, Estimate]:
        interval = rate if self._reading.order is None else proportion
        found = self._parameters(self._reading.series.total)
        return {name: interval(float(hits), float(n), alpha) for name, hits, n in found if n}

    def p_value(self) -> float | None:
        return no_change.p_value(self._reading.series)


class Changes(_Segmenting):
    """Universal inference (Wasserman, Ramdas and Balakrishnan, 2020) for so many changes.

    The e-value is a fixed mixture over the maximised likelihood. The intervals are projections of
    the set of members that the same mixture has not refuted, so they all hold together.
    """

    @cached_property
    def _changes(self) -> list[int]:
        """The likeliest changes found. A run that is too short for them has one at each index."""
        reading, series = self._reading, self._reading.series
        count = min(self._count, series.length - 1)
        points = np.union1d(reading.points, np.array(reading.proposals[0], np.int64))
        return locating.locate(series, points, locating.likelihood(series), count)[0]

    @cached_property
    def _reached(self) -> float:
        """A little less than the log-likelihood of a member."""
        series = self._reading.predicted
        sums = series.upto(np.array([0, *self._changes, series.length]))
        return float(series.fit(np.diff(sums, axis=0)).sum()) - series.rounding

    def evidence(self, bar: float) -> Evidence:
        series, mixture = self._reading.predicted, self._reading.ln_mixture
        enough, upper = mixture - bar * math.log(2) - series.rounding, 0.0
        if self._reached < enough or series.length < locating.most_points(series):
            upper = Blocks(series, self._count, self._reached, enough).upper
        low, high = mixture - upper - series.rounding, mixture - self._reached
        return Evidence(low / math.log(2), high / math.log(2))

    @cached_property
    def model(self) -> Segmented:
        return self._reading.fitted(self._changes)

    def estimates(self, alpha: float) -> dict[str, Estimate]:
        reading, series = self._reading, self._reading.series
        floor = min(reading.ln_mixture - series.rounding, self._reached) + math.log(alpha)
        blocks, found = Blocks(reading.predicted, self._count, floor), {}
        for i, index in enumerate(self._changes):
            found[f"change_{i + 1}"] = Estimate(index, *blocks.span(i))
        sums = series.upto(np.array([0, *self._changes, series.length]))
        for i, (before, through) in enumerate(pairwise(sums)):
            cores, slack = blocks.cores(i)
            best = self._parameters(through - before, f"_{i + 1}")
            for (name, hits, n), (_, tops, sizes) in zip(
                best, self._parameters(cores), strict=True
            ):
                if n:
                    low, high = _projection(tops, sizes, slack, bounded=reading.order is not None)
                    value = float(hits / n)
                    found[name] = Estimate(value, min(low, value), max(high, value))
        return found


def _projection(hits: Floats, n: Floats, slack: Floats, *, bounded: bool) -> tuple[float, float]:
    """The range of the rates or probabilities whose deviance on some stretch is in its slack."""
    link: Callable[[float], float] = expit if bounded else math.exp

    def is_reached(side: int, z: float, hits: Floats, n: Floats, slack: Floats) -> NDArray[np.bool]:
        mean = n * link(z)
        loss = _core.deviance(hits, mean) + (_core.deviance(n - hits, n - mean) if bounded else 0)
        return np.asarray((side * (mean - hits) <= 0) | (loss <= slack))

    def end(side: int) -> float:
        stretches, inner, outer = (
            np.array([hits, n, slack]),
            -side * float(REACH),
            side * float(REACH),
        )
        reaches = partial(is_reached, side)
        if reaches(outer, *stretches).any():
            return float(link(side * math.inf))
        for _ in range(36):
            if (kept := reaches(middle := (inner + outer) / 2, *stretches)).any():
                inner, stretches = middle, stretches[:, kept]
            else:
                outer = middle
        return float(link(outer))

    return end(-1), end(1)
