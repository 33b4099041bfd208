"""The contract of a probability mass function."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from pyident.base.model import Model
from pyident.base.showing import STEPS, Chances, Record, pmf_picture
from pyident.data.kinds import Run, as_data
from pyident.data.outcomes import Outcome, sort_key
from pyident.data.transitions import Context, Sample, seen
from pyident.drawing.pictures import Picture
from pyident.support import limits
from pyident.support.arrays import Floats, Rng
from pyident.support.errors import InputError
from pyident.support.rationals import log2
from pyident.support.steps import Steps, attempt, finish

_DEPTH = 1000
_LIKELY = 1e-6
_FIRST = 32  # the outcomes that are shown of a pmf that may never halt


class Pmf(Model):
    """A distribution over outcomes. Your own needs only ``approx``.

    Define ``outcomes`` too unless they are the natural numbers.

    >>> class Halving(Pmf):
    ...     def approx(self, x, eps):
    ...         return Fraction(1, 2 ** (x + 1))
    >>> Halving().log2prob([0, 2])
    -4.0
    """

    def log2prob(self, data: Any) -> float:
        counts = seen(as_data(data, ordered=False))
        return float(np.dot(self._log2(list(counts)), np.array(list(counts.values()), float)))

    def surprisal(self, data: Any) -> Floats:
        data = as_data(data, ordered=False)
        if isinstance(data, Run):
            return 0 - self._log2(data._symbols)[data._codes]
        if data._sequence is None:
            return 0 - self._log2(list(data.counts))
        outcomes, codes = data._sequence
        return np.asarray(0 - self._log2(outcomes)[codes])

    @property
    def _memory(self) -> int:
        return 0

    def _row(self, context: Context) -> "Pmf":
        return self

    def _likely(self, seen: Sequence[Outcome] = ()) -> list[Outcome]:
        """The outcomes that carry nearly all the mass, if they can be listed."""
        return self._above(_LIKELY) if self._lists(seen) and not self._stepwise else []

    def _chances(self) -> Chances:
        """The outcomes to show, in order: all of a table, and otherwise the likely ones."""
        if (table := self._table) is not None:
            total = sum(table.values())
            return {x: Fraction(weight, total) for x, weight in table.items()}
        if self._stepwise:
            first = itertools.islice(self.outcomes(), _FIRST)
            read = ((x, attempt(self._read_closely(x, 64), STEPS)[1]) for x in first)
            return {x: float(p[0]) for x, p in itertools.takewhile(lambda r: r[1], read) if p[0]}
        outcomes = self._likely() or self._above(_LIKELY)
        found = dict(zip(outcomes, np.exp2(self._log2(outcomes)).tolist(), strict=True))
        least = _LIKELY * max(found.values(), default=0)
        return {x: p for x, p in found.items() if p > least}

    def _records(self) -> list[Record]:
        return [{"outcome": x, "probability": float(p)} for x, p in self._chances().items()]

    def _picture(self) -> Picture:
        return pmf_picture(self._chances())

    @property
    def _table(self) -> Mapping[Outcome, int] | None:
        """Sorted outcomes and their weights in lowest terms, if finite, rational and not huge."""
        return None

    def _log2(self, outcomes: Sequence[Outcome]) -> Floats:
        found = {x: log2(finish(self._read_closely(x, _DEPTH))) for x in outcomes}
        if (mass := math.fsum(map(math.exp2, found.values()))) > 1 + 1e-9:
            raise InputError(f"{self} is no distribution: its probabilities sum to {mass:.6g}")
        return np.array([found[x] for x in outcomes], float)

    def _estimate(self, outcomes: Sequence[Outcome], eps: Fraction) -> Floats:
        """Probabilities within ``eps``, or to the precision of a float."""
        return np.array([float(finish(self._read(x, eps))) for x in outcomes], float)

    def _above(self, bound: float) -> list[Outcome]:
        """Outcomes that include all with probability ``bound`` or more, within the walk's limit."""
        found, left = [], 1.0
        for i, outcome in enumerate(itertools.islice(self.outcomes(), limits.WALK)):
            # The errors add up to less than bound / 4.
            eps = Fraction(bound) / (4 * (i + 1) * (i + 2))
            probability = float(finish(self._read(outcome, eps)))
            if probability > bound / 2:
                found.append(outcome)
            if (left := left - probability) < bound / 2:
                break
        return found

    def _below(self, outcomes: Sequence[Outcome]) -> Floats:
        """For each of these sorted outcomes, the probability of all that sort before it."""
        last = sort_key(outcomes[-1])
        earlier = itertools.takewhile(lambda x: sort_key(x) < last, self.outcomes())
        walked = list(itertools.islice(earlier, limits.LIST_STEPS + 1))
        limits.require(len(walked), limits.LIST_STEPS, "outcomes to add up")
        masses = dict(zip(walked, np.exp2(self._log2(walked)).tolist(), strict=True))
        merged = sorted({*walked, *outcomes}, key=sort_key)
        sums = itertools.accumulate((masses.get(x, 0.0) for x in merged), initial=0.0)
        before = dict(zip(merged, sums, strict=False))
        return np.array([before[x] for x in outcomes])

    def _kl_bits(self, sample: Sample) -> float:
        counts = seen(sample)
        times = np.array(list(counts.values()), float)
        return float(np.dot(times, np.log2(times / times.sum()) - self._log2(list(counts))))

    def _halts_on(self, sample: Sample) -> Steps[None]:
        for outcome in seen(sample):
            yield from self._read_closely(outcome, _DEPTH)

    def _surprisal_within(self, run: Run, steps: int) -> Floats:
        if not self._stepwise:
            return self.surprisal(run)
        known = [attempt(self._read_closely(x, _DEPTH), steps)[1] for x in run._symbols]
        bits = np.array([0 - log2(p[0]) if p else math.nan for p in known])[run._codes]
        return np.asarray(bits[: np.append(np.isnan(bits), True).argmax()])

    def _stream(self, random: Rng) -> Iterator[Outcome]:
        """Endless draws, made in batches: those that follow one state of a model."""
        size = 4
        while True:
            yield from self._sample(size := min(2 * size, 4096), random)

    def _sample(self, n: int, random: Rng) -> list[Any]:
        points = random.random(n)
        walked, sums, total, needed = [], [], 0.0, points.max(initial=0)
        for outcome in itertools.islice(self.outcomes(), limits.LIST_STEPS):
            walked.append(outcome)
            sums.append(total := total + float(finish(self._read(outcome, Fraction(1, 1 << 70)))))
            if total > needed:
                break
        if total <= needed and not math.isclose(total, 1):
            raise InputError(
                f"cannot sample {self}: its first {len(walked):,} outcomes have mass {total:.6g}"
            )
        places = np.searchsorted(sums, points, "right")
        return [walked[place] for place in np.minimum(places, len(walked) - 1).tolist()]


class FloatPmf(Pmf):
    """A pmf whose ``_log2`` is fast and good to the precision of a float."""

    def approx(self, x: Any, eps: Fraction) -> Fraction:
        """The exact probability. A pmf that has irrational ones overrides this."""
        exact: Fraction = self.prob(x)
        return exact

    def _estimate(self, outcomes: Sequence[Outcome], eps: Fraction) -> Floats:
        return np.exp2(self._log2(outcomes))
