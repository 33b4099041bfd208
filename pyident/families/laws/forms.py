"""Which laws of counts are tried as forms, and in which order."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from pyident.base.categorical import Categorical
from pyident.base.form import Form
from pyident.base.pmf import Pmf
from pyident.data.bins import bins_of
from pyident.data.kinds import Data
from pyident.data.transitions import seen
from pyident.families.laws.compound import Blend
from pyident.families.laws.shapes import SHAPES, AnyBinomialShape, ZipfShape
from pyident.families.laws.tested import Cells, LawForm
from pyident.forms.beginnings import beginning
from pyident.support import limits
from pyident.support.errors import LimitError
from pyident.support.words import plural

_NARROW = 1000  # values in the range of the data, for a law to be tried on just that range
_HASTE = 20  # among many forms, a doubtful one is passed over as a refuted one is
_THRESHOLDS, _IN_TAIL, _TAIL_VALUES = 40, 50, 10
_OF_TRIALS = "binomial", "beta_binomial", "binomial_mixture"
_ON_RANGE = "poisson", "geometric", "log_series", "zipf"


class Tail(LawForm):
    """A power law from a threshold on, with free probabilities below it."""

    def __init__(self, data: Data, start: int, pins: Mapping[str, Any]) -> None:
        counts: Mapping[Any, int] = seen(data)
        self._head = {x: count for x, count in counts.items() if x < start}
        tail = {x: count for x, count in counts.items() if x >= start}
        sample = Cells(tail, [(x, x) for x in tail])
        super().__init__(data, sample, ZipfShape, {**pins, "start": start})
        self.name = f"A power-law tail from {start:,}"
        self.size += len(self._head)
        self.remark = f"It says nothing of the {plural(data.n - sample.n, 'draw')} below {start:,}."

    def _member(self) -> Pmf:
        tail = super()._member()
        below = Fraction(sum(self._head.values()), self.data.n)
        return Blend(Categorical(self._head), tail, below) if below else tail

    def distance(self, alpha: float) -> None:
        return None

    def earlier(self, share: float) -> Form | None:
        data = beginning(self.data, share)
        counts: Mapping[Any, int] = data.counts
        return Tail(data, self._low, self._pins) if max(counts) >= self._low else None

    def gap(self) -> float:
        """The Kolmogorov-Smirnov distance of the fit, at the first values of the tail."""
        counts, masses, _ = self._grid(self._low)
        return float(np.abs((counts / self._sample.n - masses).cumsum()).max())


@dataclass(frozen=True)
class _Laws:
    """It makes each form only when that is reached, as most data stops at one of the first."""

    kind: str | None
    pins: Mapping[str, Any]
    data: Data

    def __iter__(self) -> Iterator[Form]:
        bins = bins_of(counts := self.data.counts)
        if bins is None or max(low for low, _ in bins) > limits.COUNT:
            return
        sample = Cells(counts, bins)
        if self.kind == "power_law_tail":
            yield from self._tails(sample)
        elif self.kind:
            yield from self._named(sample, self.kind)
        elif sample.seen[1] > 1:  # of zeros and ones, the proportion says all
            size = 0.0
            for form in self._all(sample):
                with suppress(LimitError):
                    if form.is_possible and form.law.fit:
                        form.size = size = max(size, form.size)
                        form.work //= _HASTE
                        yield form

    def _form(self, sample: Cells, kind: str, **more: Any) -> LawForm:
        pins = {**self.pins, **more}
        if kind not in _OF_TRIALS:
            pins.pop("trials", None)
        shape = AnyBinomialShape if kind == "binomial" and "trials" not in pins else SHAPES[kind]
        return LawForm(self.data, sample, shape, pins)

    def _named(self, sample: Cells, kind: str) -> Iterator[LawForm]:
        if kind in _OF_TRIALS[1:] and "trials" not in self.pins:
            yield self._of_seen_trials(sample, kind)
        else:
            yield self._form(sample, kind)

    def _of_seen_trials(self, sample: Cells, kind: str) -> LawForm:
        form = self._form(sample, kind, trials=max(sample.seen[1], 1))
        form.remark = "The number of trials is taken to be the greatest value seen."
        return form

    def _all(self, sample: Cells) -> Iterator[LawForm]:
        """By the number of parameters. Among equals the likelier goes first, but for Poisson."""

        def likeliest(forms: Iterable[LawForm]) -> list[LawForm]:
            fits = {}
            for form in forms:
                with suppress(LimitError):
                    fits[form] = form.law.fit.values[0] if form.is_possible else math.inf
            return sorted(fits, key=fits.__getitem__)

        def laws(*kinds: str) -> list[LawForm]:
            return [self._form(sample, kind) for kind in kinds]

        def of_trials(kind: str) -> list[LawForm]:
            if "trials" in self.pins:
                return laws(kind)
            return [self._of_seen_trials(sample, kind)] * _reaches_its_top(sample)

        bounded, (least, most) = "trials" in self.pins, sample.seen
        first = laws("binomial" if bounded else "poisson", *["uniform"] * (not sample.wide))
        yield from likeliest(first)
        yield from likeliest(
            laws("geometric", "log_series", "zipf")
            + (laws("poisson") if bounded else of_trials("binomial"))
        )
        yield from likeliest(
            laws("negative_binomial", "zero_inflated_poisson") + of_trials("beta_binomial")
        )
        yield from laws(*["binomial"] * (not bounded), "hurdle_poisson")
        yield from likeliest(laws("poisson_mixture") + of_trials("binomial_mixture"))
        if not (sample.wide or self.pins) and most - least < _NARROW:
            for form in likeliest(
                self._form(sample, kind, low=least, high=most) for kind in _ON_RANGE
            ):
                form.remark = "The range is that of the data."
                yield form
        if not self.pins:
            yield from itertools.islice(self._tails(sample), 1)

    def _tails(self, sample: Cells) -> list[Tail]:
        """From the pinned threshold, or else from those that leave enough data. The nearest fit
        goes first, as Clauset, Shalizi and Newman (2009) choose it."""
        if sample.is_labelled:
            return []
        if "start" in self.pins:
            return (
                [Tail(self.data, self.pins["start"], self.pins)]
                if self.pins["start"] <= sample.seen[1]
                else []
            )
        left = sample.counts[::-1].cumsum()[::-1]
        starts = [
            low
            for (low, _), later in zip(sample.bins[:-_TAIL_VALUES], left.tolist(), strict=False)
            if low and later >= _IN_TAIL and 10 * low <= sample.seen[1]
        ]
        spread = {int(len(starts) ** (k / _THRESHOLDS)) for k in range(_THRESHOLDS + 1)}
        tails = [Tail(self.data, starts[i - 1], self.pins) for i in sorted(spread) if starts]
        for tail in tails:
            tail.remark += " The threshold was chosen from the data."
        return sorted(tails, key=Tail.gap)


def _reaches_its_top(sample: Cells) -> bool:
    """Whether a binomial whose trials are the greatest value would be expected to give that."""
    top = sample.seen[1]
    return sample.bins[-1][1] is not None and sample.n * (sample.total / sample.n / top) ** top >= 1


def forms_of(kind: str | None, pins: Mapping[str, Any], data: Data) -> Iterable[Form]:
    """The named law's form on this data, or with no name all that suit it, the simplest first."""
    return _Laws(kind, pins, data)


def is_form(kind: str | None, pins: Mapping[str, Any]) -> bool:
    """Whether the law's form holds all its members: the data picks no trials and no threshold."""
    picked = "start" if kind == "power_law_tail" else "trials" if kind in _OF_TRIALS[1:] else ""
    return kind is not None and (not picked or picked in pins)
