"""What all learners share."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pyident import _core
from pyident.base.model import Model, is_same
from pyident.data.outcomes import Outcome
from pyident.data.stream import Observer
from pyident.support import limits


class Change(NamedTuple):
    """From observation n on, the guess was this model, or None."""

    n: int
    model: Model | None


class Learner(Observer):
    """Reads a stream, counts it in contexts of one length, and records each change of guess."""

    identifies: bool = True
    """Whether this learner is sure to lock on to any pmf or ergodic chain of its family."""

    def __init__(self, alphabet: Iterable[Outcome] | None, order: int) -> None:
        super().__init__(alphabet)
        self._tally = _core.Tally(order, limits.STATES)
        self._changes: list[Change] = []

    @property
    def n(self) -> int:
        return self._tally.n

    @property
    def guess(self) -> Model | None:
        """The present guess. No learner can know that it is the last."""
        return self._changes[-1].model if self._changes else None

    @property
    def changes(self) -> Sequence[Change]:
        """Every change of mind so far."""
        return list(self._changes)

    def _restart(self) -> None:
        self._tally.restart()

    def _guess(self, model: Model | None) -> None:
        if not is_same(model, self.guess):
            self._changes.append(Change(self.n, model))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} after {self.n:,} observations: {self.guess}>"
