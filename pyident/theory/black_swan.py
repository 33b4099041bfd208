"""The black swan: two measures fit the data so far, and predict differently."""

from collections.abc import Iterator
from dataclasses import dataclass

from pyident.base.categorical import Categorical
from pyident.base.stateful import Stateful
from pyident.data.outcomes import Outcome
from pyident.support import limits
from pyident.support.rationals import as_whole

_A, _B, _EITHER = Categorical({"a": 1}), Categorical({"b": 1}), Categorical({"a": 1, "b": 1})
_BLACK = -1  # the state after a b; any other state counts the a's


@dataclass(frozen=True)
class BlackSwan(Stateful):
    """The measure that gives 1/2 to a, a, ... and 1/2 to m a's followed by b's for ever.

    The sequence a, a, ... is typical both for it and for the measure that gives only a's. So a
    learner may rightly settle on either, and they differ by 1/2 about the symbol after m a's.

    >>> swan = BlackSwan(3)
    >>> print(swan.next("aa"), swan.next("aaa"), swan.next("aaaa"), sep="; ")
    always a; 1:1 (a=1/2, b=1/2); always a
    """

    m: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "m", as_whole(self.m, "m", 0, limits.OBSERVATIONS))

    def outcomes(self) -> Iterator[Outcome]:
        return iter("ab")

    def _row_in(self, state: int) -> Categorical:
        return _B if state == _BLACK else _EITHER if state == self.m else _A

    def _move(self, state: int, symbol: Outcome) -> int:
        return state + 1 if symbol == "a" else _BLACK
