"""Following a user's list whose later members may remember more than its first ones."""

import math
from abc import abstractmethod

from pyident import _core
from pyident.base.family import Family
from pyident.base.traits import Traits
from pyident.data.transitions import state_limit
from pyident.learners.learner import Learner
from pyident.learners.tape import Tape
from pyident.support import limits
from pyident.support.arrays import Codes


class Reviewing(Learner):
    """A learner that reads further in the list each time that the stream has grown fourfold.

    It keeps the stream for as long as the list has not ended, so that it can count it again when a
    chain of a higher order turns up.
    """

    _family: Family
    _tape: Tape | None = None
    _review_at: float = math.inf

    def _watch(self, traits: Traits, *, keep: bool) -> None:
        """Plans the next review, if ``traits`` are not yet those of the whole list."""
        self._tape = (self._tape or Tape()) if keep else None
        self._review_at = max(4 * self.n, 256) if traits.partial else math.inf

    @abstractmethod
    def _review(self, traits: Traits) -> None:
        """Adapts to what the list has now shown, and calls ``_watch``."""

    def _reach(self) -> int:
        """The steps of the list that are reviewed after so many observations."""
        return 8 * math.isqrt(self.n)

    def _recount(self, traits: Traits, states: float) -> bool:
        """Counts the stream again at a higher order, if the list needs it. While the list goes on,
        the contexts must number at most ``states``, or endlessly rising orders would outrun n."""
        afforded = int(math.log(states + 0.5, max(len(self._symbols.outcomes), 2)))
        order = min(traits.order, afforded) if traits.partial else traits.order
        if order <= self._tally.order or self._tape is None:
            return False
        tally = _core.Tally(order, limits.STATES)
        with state_limit():
            for run in self._tape.runs(self.n):
                tally.restart()
                tally.extend(run)
        self._tally = tally
        return True

    def _restart(self) -> None:
        super()._restart()
        if self._tape:
            self._tape.starts.append(self.n)

    def _take(self, codes: Codes) -> None:
        while True:
            if (n := self.n) == self._review_at:
                self._review(self._family._traits(self._reach()))
            if not len(codes):
                return
            batch = codes[: int(min(self._review_at - n, len(codes)))]
            if self._tape:
                self._tape.write(n, batch)
            super()._take(batch)
            codes = codes[len(batch) :]
