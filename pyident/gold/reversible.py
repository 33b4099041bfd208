"""Angluin's (1982) inference of k-reversible automata."""

import itertools
from collections.abc import Iterable

from automata.fa.dfa import DFA

from pyident.gold.languages import as_letters, holds, partial_dfa
from pyident.gold.learner import LanguageLearner
from pyident.support.errors import InputError
from pyident.support.rationals import as_whole
from pyident.support.words import quote

_LOOKBACK = 12  # a state can have a leader for every word of k letters


class ReversibleLearner(LanguageLearner):
    """Angluin's (1982) k-RI: guess the smallest k-reversible language that holds the words so far.

    A language is k-reversible if, whenever xvz and yvz are in it and v has k letters, xv and yv
    have the same continuations. The learner identifies those from text. It ignores an informant's
    negative examples. The guess need not be minimal, and each new one takes time in proportion to
    its size, so the learner suits automata of up to some thousands of states.

    >>> learner = ReversibleLearner("ab", k=0)
    >>> learner.observe_many(["", "ab"])
    >>> "ababab" in learner.guess, "ba" in learner.guess
    (True, False)
    """

    def __init__(self, alphabet: Iterable[str], k: int = 0) -> None:
        super().__init__()
        self._letters, self._k = as_letters(alphabet), as_whole(k, "k", 0, _LOOKBACK)
        # The prefix tree of the words, after the merges that they force. More words force only
        # more merges, so none is ever undone.
        self._rows: dict[int, dict[str, int]] = {0: {}}
        self._finals: set[int] = set()

    def _next_guess(self, word: str, member: bool) -> DFA | None:
        if not self._letters.issuperset(word):
            raise InputError(f"{quote(word)} has a letter that is not in the alphabet")
        if not member or (self.guess is not None and holds(self.guess, word)):
            return self.guess
        state, fresh = 0, itertools.count(max(self._rows) + 1)
        for letter in word:
            state = self._rows[state].setdefault(letter, next(fresh))
            self._rows.setdefault(state, {})
        self._finals.add(state)
        while pairs := self._confusable():
            self._merge(pairs)
        return partial_dfa(self._letters, self._rows, self._finals)

    def _confusable(self) -> list[tuple[int, int]]:
        """States that one word of k letters leads into, and that both end or share an edge."""
        leaders = {(state, "") for state in self._rows}
        for _ in range(self._k):
            leaders = {(t, v + a) for s, v in leaders for a, t in self._rows[s].items()}
        first: dict[tuple[str, object], int] = {}
        return [
            (other, state)
            for state, leader in leaders
            for way_out in [*self._rows[state].items(), *[None] * (state in self._finals)]
            if (other := first.setdefault((leader, way_out), state)) != state
        ]

    def _merge(self, pairs: list[tuple[int, int]]) -> None:
        """Joins each pair, and then whatever must be joined to stay deterministic."""
        into: dict[int, int] = {}

        def block(state: int) -> int:
            while state in into:
                state = into[state]
            return state

        while pairs:
            kept, gone = sorted(map(block, pairs.pop()))
            if kept != gone:
                into[gone], row = kept, self._rows[kept]
                pairs += [(row.setdefault(a, t), t) for a, t in self._rows.pop(gone).items()]
        self._rows = {s: {a: block(t) for a, t in row.items()} for s, row in self._rows.items()}
        self._finals = set(map(block, self._finals))
