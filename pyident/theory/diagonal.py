"""Lemma 1: no list holds all the computable pmfs, or all the computable measures."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any, TypeAlias

from pyident.base.categorical import Categorical
from pyident.base.family import Family
from pyident.base.independent import as_measure
from pyident.base.model import Model
from pyident.base.pmf import Pmf
from pyident.base.stateful import Stateful
from pyident.base.walk import Entry
from pyident.data.outcomes import Outcome, as_alphabet, as_outcome
from pyident.data.transitions import Context
from pyident.families.listed import Listed, Source
from pyident.support import limits
from pyident.support.errors import InputError
from pyident.support.rationals import as_tolerance, as_whole
from pyident.support.steps import Steps, attempt

Models: TypeAlias = Family | Source[Model]

_PAST = "past"


class _Opponents:
    """A list by its steps. To wait for its i-th model instead would hang if it has fewer."""

    def __init__(self, models: Models) -> None:
        self._family = models if isinstance(models, Family) else Listed(models)
        self._entries: list[Entry | None] = []
        self._shares: dict[int, Fraction] = {}

    def share(
        self, step: int, mass: Fraction, read: Callable[[Model, Fraction], Steps[Fraction]]
    ) -> Fraction:
        """1/4 or 3/4 of the mass, whichever is further from what the model at this step gives.

        The reading is within 1/16 of the mass, so the two differ by at least 3/16 of it.
        """
        if step not in self._shares:
            entry = self._at(step)
            theirs = _unless_struck(entry, read(entry.model, mass / 16)) if entry else None
            quarters = 2 if theirs is None else 1 if 2 * theirs >= mass else 3
            self._shares[step] = Fraction(quarters, 4)
        return self._shares[step]

    def _at(self, step: int) -> Entry | None:
        if step > len(self._entries):
            # The list is run from its start, since a generator that was interrupted looks ended.
            steps = itertools.chain(self._family._entries(), itertools.repeat(None))
            self._entries = list(itertools.islice(steps, max(step, 2 * len(self._entries))))
        return self._entries[step - 1]


def _unless_struck(entry: Entry, reading: Steps[Fraction]) -> Fraction | None:
    """The result of the reading, or None if the entry is struck out first.

    A bad candidate need not halt, so its reading takes turns with the list of bad positions.
    """
    for turn in range(1, limits.LIST_STEPS):
        if entry.struck_at(turn) < math.inf:
            return None
        if result := attempt(reading, 1)[1]:
            return result[0]
    raise limits.past(limits.LIST_STEPS, f"too many steps in reading {entry.model}")


def _as_step(step: int) -> int:
    return as_whole(step, "a step of the list", 1, limits.LIST_STEPS)


class DiagonalPmf(Pmf):
    """A positive, computable pmf on 0, 1, 2, ... that is not in the list.

    The list is a family, or what ``Listed`` takes. The i-th pair of outcomes has the mass 2^-i,
    split 1:3 or 3:1 against the pmf that the list gives at step i, or evenly if it gives none.

    >>> from pyident import Geometric, Uniform
    >>> outside = DiagonalPmf([Geometric("1/2"), Uniform(0, 99)])
    >>> [str(outside.prob(x)) for x in range(6)]
    ['1/8', '3/8', '3/16', '1/16', '1/16', '1/16']
    """

    def __init__(self, models: Models) -> None:
        self._opponents = _Opponents(models)

    def witness(self, step: int) -> int:
        """An outcome on which it is at least 3/16 * 2^-step from the pmf at this step, from 1."""
        return 2 * _as_step(step) - 2

    def prob(self, x: Any) -> Fraction:
        outcome = as_outcome(x)
        if not isinstance(outcome, int) or outcome < 0:
            return Fraction(0)
        step = outcome // 2 + 1
        first = self.witness(step)
        mass = Fraction(1, 2**step)

        def read(model: Model, eps: Fraction) -> Steps[Fraction]:
            if not isinstance(model, Pmf):
                raise InputError(f"step {step} of the list is a measure: use DiagonalMeasure")
            return model._read(first, eps)

        share = self._opponents.share(step, mass, read)
        return mass * (share if outcome == first else 1 - share)

    def approx(self, x: Any, eps: Fraction) -> Fraction:
        outcome, eps = as_outcome(x), as_tolerance(eps)
        negligible = isinstance(outcome, int) and outcome // 2 > eps.denominator.bit_length()
        return Fraction(0) if negligible else self.prob(outcome)


class DiagonalMeasure(Stateful):
    """A positive, computable measure that is not in the list. A pmf counts as independent symbols.

    Call the alphabet's first two symbols a and b. All symbols are equally likely, but for the one
    that follows the i-th branch: i - 1 a's and a b. That one is an a with probability 1/4 or 3/4,
    against the measure that the list gives at step i, or 1/2 if it gives none.

    >>> from pyident import Categorical
    >>> outside = DiagonalMeasure([Categorical({"a": 1, "b": 1})])
    >>> outside.witness(1), outside.prob("ba")
    (('b', 'a'), Fraction(1, 8))
    """

    def __init__(self, models: Models, *, alphabet: Iterable[Any] = "ab") -> None:
        self._opponents, self._alphabet = _Opponents(models), as_alphabet(alphabet)
        if len(self._alphabet) < 2:
            raise InputError("the alphabet needs two symbols: on one there is only one measure")
        self._uniform = Categorical._even(self._alphabet)

    def witness(self, step: int) -> Context:
        """A prefix on which it is at least 3/16 * k^-step from the measure at this step, from 1.

        k is the size of the alphabet.
        """
        a, b, *_ = self._alphabet
        return (a,) * (_as_step(step) - 1) + (b, a)

    def outcomes(self) -> Iterator[Outcome]:
        return iter(self._alphabet)

    # The state is n after n a's, -i after the i-th branch, and _PAST from then on.
    def _move(self, state: Any, symbol: Outcome) -> Any:
        if state == _PAST or state < 0 or symbol not in self._alphabet[:2]:
            return _PAST
        return state + 1 if symbol == self._alphabet[0] else -(state + 1)

    def _row_in(self, state: Any) -> Categorical:
        if state == _PAST or state >= 0:
            return self._uniform
        prefix, (a, *others) = self.witness(-state), self._alphabet
        mass = Fraction(len(self._alphabet)) ** state
        share = self._opponents.share(
            -state, mass, lambda model, eps: as_measure(model)._read(prefix, eps)
        )
        return Categorical({a: share, **dict.fromkeys(others, (1 - share) / len(others))})
