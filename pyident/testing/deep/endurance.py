"""A learner that has locked on must stay there, however long the stream."""

import math
from collections.abc import Iterator

from pyident.testing.deep.ladders import MARGIN
from pyident.testing.deep.probes import Probe
from pyident.testing.deep.rows import Rows
from pyident.testing.deep.sitting import Sitting, Subject, Trial, Work
from pyident.testing.deep.streams import Stream

# Buffers fill and counters start over at round numbers, so there are looks just after them too.
_ROUND = sorted({2**k for k in range(10, 26)} | {j * 10**k for j in (1, 5) for k in range(3, 8)})
_JUST_AFTER, _COSTLY = 3, 1 << 16
_CAUSE = (
    "something wears out with n. It forgets or restarts its counts, a sum loses precision, or a"
    " rounding error has outgrown its threshold."
)


class Endurance(Probe):
    """One long stream with the expected counts. A lapse counts if it comes again on new streams."""

    def __init__(
        self,
        subject: Subject,
        kind: str,
        seeds: Iterator[int],
        truth: Rows,
        horizon: float,
        length: int,
        *,
        batches: bool,
    ) -> None:
        super().__init__(subject, kind, seeds)
        self._truth, self._horizon, self._length, self._batches = truth, horizon, length, batches

    def run(self) -> Work[None]:
        sitting, due = self._sitting(), math.inf
        while sitting.n < self._length:
            yield from _advance(sitting)
            if (since := sitting.right_since) and sitting.n >= 2 * since:
                due = min(due, MARGIN * self.subject.patience * max(since, self._horizon))
                self.reached = sitting.n
            elif not since and sitting.n >= due:
                if (yield from self._recurs(max(due, sitting.n / 4), 2 * sitting.n)):
                    fault = f"leaves the truth: at n = {sitting.n:,} it guesses {sitting.guess}"
                    self.failure = sitting.failure(fault, _CAUSE)
                    return
                due = 2 * sitting.n

    def _sitting(self) -> Sitting:
        trial = Trial(Stream(self._truth, next(self.seeds)))
        return Sitting(self.subject, trial, batches=self._batches)

    def _recurs(self, first: float, last: int) -> Work[bool]:
        self.suspicious = True
        for _ in range(1 if last > _COSTLY else 3):
            sitting = self._sitting()
            while sitting.n < first or sitting.right_since:
                if sitting.n >= last:
                    self.suspicious = False
                    return False
                yield from _advance(sitting)
        return True


def _advance(sitting: Sitting) -> Work[None]:
    ahead = (n + _JUST_AFTER - sitting.n for n in _ROUND)
    return sitting.advance(next((most for most in ahead if most > 0), None))
