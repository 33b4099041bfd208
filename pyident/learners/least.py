"""The frame of the theorems: guess the least position in a list that passes a test.

The queue in ``cpp/streams`` wakes a candidate only when its result could have changed. It judges
finite tables itself, and asks here about the others and about close calls.
"""

from abc import abstractmethod
from typing import Any

from pyident import _core
from pyident.base.family import Family, as_family
from pyident.base.model import Model
from pyident.base.pmf import Pmf
from pyident.learners.candidates import Candidates
from pyident.learners.deviations import Judgement, QuickJudge
from pyident.learners.learner import Learner
from pyident.learners.snapshot import Layout, Snapshot
from pyident.learners.stages import Stages
from pyident.support.arrays import Codes
from pyident.support.errors import InputError
from pyident.support.steps import Steps, finish


class LeastPassing(Learner):
    """A learner that guesses the first member of the list for which ``_passes`` holds."""

    _tests_tables = True  # whether the queue's own test is this learner's

    def __init__(self, family: Family, *, order: int, chain: bool) -> None:
        super().__init__(family.alphabet, order)
        self._family, self._chain = family, chain
        self._stages: dict[int, Stages] = {}
        self._index = -1  # the guess's place in the list, or -1
        self._candidates: Candidates | None = None
        self._start()

    @abstractmethod
    def _passes(self, model: Model, seen: Snapshot) -> Steps[bool]:
        """The test as the theorem states it."""

    def _judge_quickly(self, index: int, model: Model) -> Judgement | None:
        return self._quick.judge(index, model)

    def _start(self) -> Candidates:
        """Runs the list from its beginning. The counts alone then lead back to the guess."""
        candidates = Candidates(self._family, self._tally, self._chain, self._tests_tables)
        self._layout = Layout(self._tally, self._symbols)
        self._quick = QuickJudge(candidates.queue, self._layout)
        self._candidates = candidates
        return candidates

    def _feed(self, codes: Codes) -> None:
        try:
            candidates = self._candidates or self._start()
            candidates.queue.observe(codes, candidates.more, self._judge, self._change)
        except BaseException:
            self._candidates = None  # a generator does not survive an exception
            raise

    def _change(self, index: int) -> None:
        assert self._candidates is not None
        if index != self._index:  # a list that is run again may make its models anew
            self._guess(self._candidates.entry(index).model if index >= 0 else None)
            self._index = index

    def _judge(self, index: int) -> Judgement:
        assert self._candidates is not None
        entry, n = self._candidates.entry(index), self.n
        if entry.struck_at(n) <= n:
            self._stages.pop(index, None)
            return False, _core.FOREVER
        model, now = entry.model if self._chain else only_pmf(entry.model), self._layout.snapshot
        if model._stepwise:
            stages = self._stages.setdefault(index, Stages())
            passes, until = stages.judge(n, now, lambda seen: self._passes(model, seen))
        else:
            quick = self._judge_quickly(index, model)
            passes, until = quick or (finish(self._passes(model, now())), n + 1)
        return passes, int(min(until, entry.struck_at(until))) if passes else until

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_candidates": None, "_quick": None, "_layout": None}


def as_pmf_family(family: Family) -> Family:
    if as_family(family)._traits().ordered:
        raise InputError("this learner takes independent draws, and the family holds measures")
    return family


def only_pmf(model: Model) -> Pmf:
    if not isinstance(model, Pmf):
        raise InputError(f"this learner takes independent draws, and {model} is a measure")
    return model
