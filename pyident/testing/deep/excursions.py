"""A learner must bear ever larger deviations from the truth.

By the law of the iterated logarithm, almost every stream strays about sqrt(2 ln ln n) standard
deviations, again and again. So it passes any fixed z, but too late to wait for: 3.29 takes 10^97
observations. Instead, this measures the z at which the learner lets go of the truth, at three
lengths. The square of that z must grow as 2 ln ln n does.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from pyident.data.outcomes import show
from pyident.testing.deep.probes import Probe
from pyident.testing.deep.rows import Rows
from pyident.testing.deep.sitting import Sitting, Subject, Trial, Work
from pyident.testing.deep.streams import FINE, Excursion, Stream

_STRIDE = 8  # the ratio of one length to the next
_REPEATS = 5
_WIDEST, _PRECISION, _NEAR, _BLUR = 16.0, 0.004, 0.03, 0.2  # in standard deviations
_LEVEL, _WATCHED = 2 / 3, 1 / 4  # how far along an excursion is at its height, and is watched
_FIXED = "a fixed level of significance, or a bounded charge for a later member."
_FALLING = "its threshold shrinks faster than the noise, or a rounding error outgrows it."


class _Lapse(NamedTuple):
    sitting: Sitting
    z: float  # the height at which it began; a learner that seldom updates may have seen no more


class Excursions(Probe):
    """Pushes one outcome's count up, or down, from ``visits`` visits to its row and onward."""

    def __init__(
        self,
        subject: Subject,
        kind: str,
        seeds: Iterator[int],
        truth: Rows,
        row: int,
        sign: int,
        visits: int,
    ) -> None:
        super().__init__(subject, kind, seeds)
        self._truth, self._row, self._sign = truth, row, sign
        self._visits = math.ceil(visits * max(subject.patience, 1))
        self._outcome = int(truth.rows[row].p.argmax())

    def run(self) -> Work[None]:
        short, middle, long = (self._visits * _STRIDE**k for k in range(3))
        if (yield from self._lapse(0, short)):
            return  # it is too slow to be measured here
        pushed, first = yield from self._tolerance(short, 0, _WIDEST)
        grown = math.sqrt(first**2 + (_envelope(middle) - _envelope(short)) / 2)
        if first == _WIDEST or not (yield from self._lapse(grown, middle)):
            self.reached = middle
            return
        if not (yield from self._is_sharp(pushed, short)):
            return
        self.suspicious, near = True, max(first - _NEAR, 0)
        low, high = (0, near) if (yield from self._lapse(near, middle)) else (near, grown)
        _, second = yield from self._tolerance(middle, low, high)
        # A term in 1 / sqrt(n), as in Bernstein's inequality, fades and may hide the growth.
        level = max(second - max(first - second, 0) / math.sqrt(_STRIDE), 0)
        z = math.sqrt(level**2 + (_envelope(long) - _envelope(middle)) / 4)
        z = max(z, math.sqrt(_envelope(long) / 2))
        if lapse := (yield from self._lapse(z, long)):
            sitting = lapse.sitting
            fault = f"leaves the truth on an excursion: at n = {sitting.n:,} it guesses"
            cause = (
                f"{_FIXED if second > 0.9 * first else _FALLING} It lets go at {first:.2f} standard"
                f" deviations in {short:,} draws, at {second:.2f} in {middle:,}, and by {z:.2f} in"
                f" {long:,}. By the law of the iterated logarithm, almost every stream passes any"
                " fixed number of them infinitely often."
            )
            self.failure = sitting.failure(f"{fault} {sitting.guess}", cause)
        self.reached, self.suspicious = long, False

    def _is_sharp(self, z: float, visits: int) -> Work[bool]:
        """Whether z is where it lets go in any order of the draws. If not, z measures nothing."""
        for side in (_BLUR, -_BLUR) * _REPEATS:
            if bool((yield from self._lapse(max(z + side, 0), visits))) != (side > 0):
                return False
        return True

    def _tolerance(self, visits: int, low: float, high: float) -> Work[tuple[float, float]]:
        """The least excursion found on which the learner lets go, and its height at that point."""
        found = high
        while high - low > _PRECISION:
            if lapse := (yield from self._lapse(z := (low + high) / 2, visits)):
                high, found = z, lapse.z
            else:
                low = z
        return high, found

    def _lapse(self, z: float, visits: int) -> Work[_Lapse | None]:
        """The first wrong guess on an excursion of this height and length."""
        row = self._truth.rows[self._row]
        detour = Excursion(self._row, row.p, self._outcome, self._sign * z, visits * _LEVEL)
        after = f" after {' '.join(map(show, row.context))}" if row.context else ""
        words = (
            f"the count of {show(row.outcomes[self._outcome])}{after} stays {z:.2f} standard"
            f" deviations {'above' if self._sign > 0 else 'below'} its mean"
        )
        stream = Stream(self._truth, next(self.seeds), detour, FINE)
        sitting = Sitting(self.subject, Trial(stream, words))
        left = visits * _WATCHED
        while sitting.visits < visits:
            was_right = sitting.right_since
            yield from sitting.advance()
            if not sitting.right_since:
                left = sitting.visits if was_right else left
                if sitting.visits >= visits * _WATCHED:
                    return _Lapse(sitting, detour.height(left))
        return None


def _envelope(visits: int) -> float:
    """The square of the z that the law of the iterated logarithm gives."""
    return 2 * math.log(math.log(visits))
