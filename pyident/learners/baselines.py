"""The two learners that Vitányi and Chater (2017) set their own against."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, overload

import numpy as np

from pyident import _core
from pyident.base.categorical import Categorical
from pyident.base.family import Family, as_family, first_models
from pyident.base.model import Model
from pyident.base.pmf import Pmf
from pyident.base.string_pmf import StringPmf
from pyident.data.outcomes import Outcome, in_order
from pyident.data.transitions import Counts, Transitions
from pyident.learners.deviations import Judgement
from pyident.learners.learner import Change, Learner
from pyident.learners.least import LeastPassing, as_pmf_family, only_pmf
from pyident.learners.snapshot import Snapshot
from pyident.learners.tape import Tape
from pyident.support.arrays import Codes
from pyident.support.errors import InputError
from pyident.support.steps import Steps


class RelativeFrequencyLearner(Learner):
    """Guesses the frequencies so far. They converge to the truth, and never lock on to it.

    Of a family it uses only the alphabet. It keeps the stream, to make ``changes`` on demand.

    >>> learner = RelativeFrequencyLearner()
    >>> learner.observe_many("HHTH")
    >>> [n for n, _ in learner.changes], learner.guess.prob("H")
    ([1, 3, 4], Fraction(3, 4))
    """

    identifies = False

    def __init__(self, family: Family | None = None) -> None:
        super().__init__(None if family is None else as_family(family).alphabet, 0)
        self._tape = Tape()

    def _feed(self, codes: Codes) -> None:
        self._tape.write(self.n, codes)
        self._tally.extend(codes)

    @property
    def guess(self) -> Model | None:
        counts = Transitions.from_tally(self._tally, self._symbols.outcomes).table.get(())
        return Categorical(counts) if counts else None

    @property
    def changes(self) -> Sequence[Change]:
        return _Frequencies(self._tape.read(self.n), list(self._symbols.outcomes))


class _Frequencies(Sequence[Change]):
    """The frequencies change at the first draw, and at every one once two outcomes are seen."""

    def __init__(self, codes: Codes, outcomes: list[Outcome]) -> None:
        self._codes, self._outcomes = codes, outcomes
        differing = np.flatnonzero(codes != codes[:1])
        self._later = range(differing[0] + 1 if len(differing) else len(codes) + 1, len(codes) + 1)

    def __len__(self) -> int:
        return len(self._later) + bool(len(self._codes))

    @overload
    def __getitem__(self, index: int) -> Change: ...
    @overload
    def __getitem__(self, index: slice) -> list[Change]: ...
    def __getitem__(self, index: int | slice) -> Change | list[Change]:
        places = range(len(self))[index]
        if isinstance(places, range):
            return [self[place] for place in places]
        n = self._later[places - 1] if places else 1
        counts = np.bincount(self._codes[:n]).tolist()
        return Change(n, Categorical(dict(zip(self._outcomes, counts, strict=False))))

    def __iter__(self) -> Iterator[Change]:
        counts = Counter[Outcome]()
        for n, code in enumerate(self._codes.tolist(), 1):
            counts[self._outcomes[code]] += 1
            if n == 1 or n in self._later:
                yield Change(n, Categorical(counts))

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


class KolmogorovSmirnovLearner(LeastPassing):
    """After Angluin: guesses the first of the first n members whose cumulative distribution is
    everywhere within sqrt(ln n / n) of the data's. Outcomes count in sorted order.

    It compares in floating point, and takes only candidates that halt.

    >>> from pyident import families
    >>> learner = KolmogorovSmirnovLearner(families.RationalPmfs("HT"))
    >>> learner.observe_many("HTT" * 200)
    >>> print(learner.guess)
    2:1 (T=2/3, H=1/3)
    """

    _tests_tables = False

    def __init__(self, family: Family) -> None:
        if any(isinstance(model, StringPmf) for model in first_models(as_pmf_family(family), 64)):
            raise InputError("this learner cannot add up endlessly many strings in sorted order")
        super().__init__(family, order=0, chain=False)

    def _judge_quickly(self, index: int, model: Model) -> Judgement | None:
        distance = _distance(only_pmf(model), self._layout.snapshot().rows[()])
        return _core.judge_deviations([distance], [self.n], self.n, False)

    def _passes(self, model: Model, seen: Snapshot) -> Steps[bool]:
        if model._stepwise:
            raise InputError("the Kolmogorov-Smirnov learner takes no candidate with approx_steps")
        yield from ()
        return _distance(only_pmf(model), seen.rows[()]) < math.sqrt(seen.n * math.log(seen.n))


def _distance(q: Pmf, counts: Counts) -> float:
    """n times the Kolmogorov-Smirnov distance, which peaks at or just before a seen outcome."""
    if not q._lists(counts):
        raise InputError(f"{q} must list its outcomes in sorted order: define outcomes()")
    outcomes = in_order(counts)
    times = np.array([counts[outcome] for outcome in outcomes])
    before = q._below(outcomes) * times.sum() - (np.cumsum(times) - times)
    after = before + np.exp2(q._log2(outcomes)) * times.sum() - times
    return float(max(np.abs(before).max(), np.abs(after).max()))
