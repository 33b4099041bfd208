"""Following any object with ``observe`` and ``guess`` along a stream."""

import bisect
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from pyident.base.family import Family
from pyident.base.model import is_same
from pyident.support.errors import InputError
from pyident.support.words import quote

MakeLearner: TypeAlias = Callable[[Any], Any]
Changes: TypeAlias = list[tuple[int, Any]]


def name_of(make: MakeLearner) -> str:
    return str(getattr(getattr(make, "func", make), "__name__", type(make).__name__))


def start(make: MakeLearner, family: Family) -> Any:
    if not callable(make):
        raise InputError(f"expected a class or a function that makes a learner, not {quote(make)}")
    learner = make(family)
    if not hasattr(learner, "observe") or "guess" not in dir(learner):
        raise InputError(
            f"a learner has observe(x) and, from the start, guess, unlike {quote(learner)}"
        )
    return learner


def guess_of(learner: Any) -> Any:
    guess = learner.guess
    return guess() if callable(guess) else guess


def watch(learner: Any, stream: Iterable[Any]) -> Changes:
    """Each change of mind, as the observations come one at a time."""
    changes: Changes = []
    last = None
    for n, x in enumerate(stream, 1):
        learner.observe(x)
        guess = guess_of(learner)
        if guess is not last and not is_same(guess, last):
            changes.append((n, guess))
        last = guess
    return changes


def guess_at(changes: Changes, n: int) -> Any:
    place = bisect.bisect_right(changes, n, key=lambda change: change[0])
    return changes[place - 1][1] if place else None
