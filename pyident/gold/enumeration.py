"""Learners that guess the first language of a list that passes a test."""

import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from automata.fa.dfa import DFA

from pyident.gold.languages import Language, as_language, holds, word_only_in
from pyident.gold.learner import LanguageLearner
from pyident.support.errors import InputError
from pyident.support.words import quote

Languages: TypeAlias = Iterable[Language] | Callable[[], Iterable[Language]]


def as_list(languages: Languages) -> Sequence[DFA] | Iterator[DFA]:
    """A sequence is read whole. Anything else may be endless."""
    listed = languages() if callable(languages) else languages
    if isinstance(listed, DFA | str | set | frozenset) or not isinstance(listed, Iterable):
        raise InputError(f"expected a list or a generator of languages, not {quote(listed)}")
    each = map(as_language, listed)
    return list(each) if isinstance(listed, Sequence) else each


@dataclass
class _Candidate:
    language: DFA
    awaited: set[str]  # the words of its tell-tale that have been named and have not come
    more: Iterator[str | None]


class _ListLearner(LanguageLearner):
    """Guesses the first language that fits the examples and awaits no word."""

    def __init__(self, languages: Languages) -> None:
        super().__init__()
        self._listed = as_list(languages)
        self._unread, self._read = iter(self._listed), 0
        self._standing: list[_Candidate] = []
        self._labels: dict[str, bool] = {}

    def _tell_tale(self, language: DFA) -> Iterable[str | None]:
        return ()

    def _next_guess(self, word: str, member: bool) -> DFA | None:
        if word not in self._labels:
            self._labels[word] = member
            self._standing = [c for c in self._standing if holds(c.language, word) == member]
        elif self._labels[word] != member:
            raise InputError(f"{quote(word)} has come both as a word of the language and as none")
        for candidate in self._standing:
            candidate.awaited.discard(word)
            self._await(candidate, [next(candidate.more, None)])
        ready = (c.language for c in self._candidates() if not c.awaited)
        return next(ready, None)

    def _candidates(self) -> Iterator[_Candidate]:
        yield from self._standing
        # With one more step for each example, a list that has nothing to fit cannot hang.
        while isinstance(self._listed, Sequence) or self._read <= self.n:
            if (language := next(self._unread, None)) is None:
                return
            self._read += 1
            if all(holds(language, word) == member for word, member in self._labels.items()):
                told = self._tell_tale(language)
                candidate = _Candidate(language, set(), steps := iter(told))
                so_far = None if isinstance(told, Collection) else self.n + 1
                self._await(candidate, itertools.islice(steps, so_far))
                self._standing.append(candidate)
                yield candidate

    def _await(self, candidate: _Candidate, told: Iterable[str | None]) -> None:
        for word in told:
            if word is not None and word not in candidate.language:
                raise InputError(f"a tell-tale holds only words of its language, not {quote(word)}")
            if word is not None and word not in self._labels:
                candidate.awaited.add(word)


class EnumerationLearner(_ListLearner):
    """Identification by enumeration (Gold, 1967): guess the first language that fits the examples.

    From an informant it identifies every language of the list. From a text it identifies just those
    that no earlier one properly contains. ``languages`` is a sequence, or a generator or a function
    that starts one; of these it reads at most n members in n examples.

    >>> learner = EnumerationLearner([{"a", "b"}, {"a"}])
    >>> learner.observe_many(["a"] * 100)
    >>> sorted(learner.guess)
    ['a', 'b']
    >>> learner.observe(("b", False))
    >>> sorted(learner.guess)
    ['a']
    """

    def __init__(self, languages: Languages) -> None:
        super().__init__(languages)


class TellTaleLearner(_ListLearner):
    """Angluin's (1980) learner: guess the first language that fits and whose tell-tale has come.

    A tell-tale of L is a finite subset T of it such that no language of the list holds T and is a
    proper subset of L. Given true tell-tales, it identifies every language of the list from text.

    ``tell_tale(dfa)`` gives the words. A generator of them gets one step for each example, and may
    yield None for "not yet". If ``languages`` is a sequence, the tell-tales can be left to the
    learner. Otherwise it is read as by ``EnumerationLearner``.

    >>> learner = TellTaleLearner([{"a", "b"}, {"a"}])
    >>> learner.observe("a")
    >>> sorted(learner.guess)
    ['a']
    """

    def __init__(
        self, languages: Languages, tell_tale: Callable[[DFA], Iterable[str | None]] | None = None
    ) -> None:
        super().__init__(languages)
        if tell_tale is None and not isinstance(self._listed, Sequence):
            raise InputError("a list that may be endless need not have tell-tales: give tell_tale")
        if tell_tale is not None and not callable(tell_tale):
            raise InputError(f"tell_tale is a function from a DFA to words, not {quote(tell_tale)}")
        self._given = tell_tale

    def _tell_tale(self, language: DFA) -> Iterable[str | None]:
        if self._given is None:
            subsets = (other for other in self._listed if word_only_in(other, language) is None)
            return {word_only_in(language, subset) for subset in subsets}
        told = self._given(language)
        if isinstance(told, str) or not isinstance(told, Iterable):
            raise InputError(f"a tell-tale is a collection of words, not {quote(told)}")
        return told
