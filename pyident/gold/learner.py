"""What the learners of languages share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
from automata.fa.dfa import DFA

from pyident.gold.languages import describe, is_same
from pyident.support.errors import InputError
from pyident.support.words import quote

Example: TypeAlias = str | tuple[str, bool]
Changes: TypeAlias = list[tuple[int, DFA | None]]


def labelled(x: object) -> tuple[str, bool]:
    """An example as an informant gives it."""
    match x:
        case str():
            return x, True
        case (str() as word, bool() | np.bool_() as member):
            return word, bool(member)
    raise InputError(f"an example is a string, or a string with True or False, not {quote(x)}")


def as_examples(xs: Iterable[Example]) -> Iterable[Example]:
    if isinstance(xs, str) or not isinstance(xs, Iterable):
        raise InputError(f"expected a stream of examples, such as a list of words, not {quote(xs)}")
    return xs


class LanguageLearner(ABC):
    """Reads examples, and records each change of the language that it guesses."""

    def __init__(self) -> None:
        self._n = 0
        self._changes: Changes = []

    @property
    def n(self) -> int:
        return self._n

    @property
    def guess(self) -> DFA | None:
        """The present guess. No learner can know that it is the last."""
        return self._changes[-1][1] if self._changes else None

    @property
    def changes(self) -> Sequence[tuple[int, DFA | None]]:
        """Each new guess so far, as ``(n, guess)``."""
        return list(self._changes)

    def observe(self, x: Example) -> None:
        """Read a word of a text, or an informant's ``(word, is it in the language)``."""
        guess = self._next_guess(*labelled(x))
        self._n += 1
        if not is_same(guess, self.guess):
            self._changes.append((self._n, guess))

    def observe_many(self, xs: Iterable[Example]) -> None:
        for x in as_examples(xs):
            self.observe(x)

    @abstractmethod
    def _next_guess(self, word: str, member: bool) -> DFA | None: ...

    def __repr__(self) -> str:
        return f"<{type(self).__name__} after {self.n:,} examples: {describe(self.guess)}>"
