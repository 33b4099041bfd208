"""Gold's (1967) theorem on superfinite classes, as an adversary."""

import itertools
from dataclasses import dataclass

from automata.fa.dfa import DFA

from pyident.gold.following import Follower, count
from pyident.gold.languages import Language, as_language, describe, is_same, words
from pyident.support.errors import InputError
from pyident.support.rationals import as_whole
from pyident.support.words import plural


@dataclass(frozen=True, repr=False, eq=False)
class Defeat:
    """The beginning of a text on which a learner fails, and what it did there."""

    text: tuple[str, ...]
    changes: tuple[tuple[int, DFA | None], ...]
    """Each new guess, as ``(n, guess)``."""
    stuck_on: frozenset[str] | None
    """The finite language that it did not guess in time, or None if it guessed each in turn."""

    @property
    def mind_changes(self) -> int:
        return count(list(self.changes))

    def __repr__(self) -> str:
        told = len(set(self.text))
        if self.stuck_on is None:
            return (
                f"It guessed {plural(told, 'finite language')} in turn, with"
                f" {plural(self.mind_changes, 'mind change')} in {plural(len(self.text), 'word')}."
                "\nIf it always follows, it never settles on this text of the infinite language."
                "\nIf it stops following, it fails on a finite one."
            )
        waited = len(self.text) - self.text.index(list(dict.fromkeys(self.text))[-1])
        return (
            f"It did not guess {describe(as_language(self.stuck_on))} in"
            f" {plural(waited, 'word')} of a text for it."
            f"\nIts last guess is {describe(self.changes[-1][1] if self.changes else None)}."
            "\nIf it never does, it fails on that language. If it does, the adversary goes on."
        )


def adversary(learner: object, language: Language, *, rounds: int = 10, wait: int = 1000) -> Defeat:
    """Begin a text on which the learner fails ``language`` or one of its finite subsets.

    ``language`` is infinite. Round i repeats its first i words until the learner guesses just
    those. If every round ends, that is a text for ``language`` with endless mind changes. If one
    does not, it is a text for a finite language that the learner never guesses. So no learner
    identifies a superfinite class from text (Gold, 1967).

    A run shows only a beginning: it stops after ``rounds`` rounds, or when one has lasted ``wait``
    words. It cannot tell which of the two cases holds in the limit.

    ``learner`` is as in ``mind_changes``. The result has the ``text``, the learner's ``changes``
    and ``mind_changes``, and ``stuck_on``: the words of the round that did not end, or None.

    >>> from automata.fa.dfa import DFA
    >>> adversary(lambda sample: set(sample), DFA.universal_language({"a"}), rounds=4).text
    ('', 'a', 'aa', 'aaa')
    """
    infinite = as_language(language)
    if infinite.isfinite():
        raise InputError(f"the adversary needs an infinite language, not {describe(infinite)}")
    rounds, wait = as_whole(rounds, "rounds", 1, 10**6), as_whole(wait, "wait", 1, 10**8)
    follower, told, stuck_on = Follower(learner), list[str](), None
    for word in itertools.islice(words(infinite), rounds):
        told.insert(0, word)
        if not _lured(follower, told, wait):
            stuck_on = frozenset(told)
            break
    return Defeat(tuple(map(str, follower.examples)), tuple(follower.changes), stuck_on)


def _lured(follower: Follower, told: list[str], wait: int) -> bool:
    finite = as_language(set(told))
    for word in itertools.islice(itertools.cycle(told), wait):
        follower.feed(word)
        if is_same(follower.look(), finite):
            return True
    return False
