"""The family of stochastic context-free grammars."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from pyident.base.family import Searched, declared, family_repr
from pyident.base.model import Model
from pyident.base.search import Budget, SearchResult
from pyident.base.spec import Request, Spec
from pyident.base.traits import Traits
from pyident.base.walk import Entry
from pyident.coding.labels import alphabet_bits
from pyident.data.outcomes import Outcome, as_alphabet
from pyident.data.tokens import counted, in_words
from pyident.data.transitions import Sample
from pyident.families.grammars import notation
from pyident.families.grammars.code import Code, Given, Spelled
from pyident.families.grammars.fitting import Strings
from pyident.families.grammars.model import Grammar, require_parsable
from pyident.families.grammars.search import search_given, search_spelled
from pyident.families.grammars.walking import listed
from pyident.support.errors import InputError, naming
from pyident.support.text import read_text
from pyident.support.words import plural, printable, quote


class Grammars(Searched):
    """Every ``Grammar`` over an alphabet of tokens whose strings have a finite mean length.

    The search is heuristic, so a verdict is at most ``leading``.

    >>> from pyident import Corpus
    >>> corpus = Corpus({"ab": 27, "aabb": 18, "aaabbb": 12, "aaaabbbb": 8, "a" * 7 + "b" * 7: 9})
    >>> Grammars().search(corpus)[0].prob("ab")
    Fraction(1, 3)

    With ``rules`` the members have those rules, or some of them, and only the probabilities are
    sought. They are written as for ``Grammar``, where the probabilities may be left out.

    >>> print(Grammars(rules="S -> 'a' S 'b' | 'a' 'b' | 'b'").search(corpus)[0])
    S -> a S b [2/3] | a b [1/3]
    """

    def __init__(
        self, alphabet: Iterable[Any] | None = None, *, rules: str | Mapping[str, Any] | None = None
    ) -> None:
        self._alphabet: tuple[Outcome, ...] = ()
        self._code: Code | None = None
        if alphabet is not None:
            self._alphabet = as_alphabet(alphabet)
            self._code = Spelled(self._alphabet)
        if rules is not None:
            written = notation.read(rules)
            # A rule that is given a probability of 0 is still one of the rules.
            written = [r._replace(weight=r.weight or None) for r in written]
            require_parsable(named := notation.trimmed(notation.numbered(written)))
            if foreign := [x for x in named.tokens if x not in (self._alphabet or named.tokens)]:
                raise InputError(f"the token {quote(foreign[0])} is not in the alphabet")
            self._alphabet, self._code = named.tokens, Given(named)
        self._declared = Traits("corpus", tokens=self._alphabet)

    def __iter__(self) -> Iterator[Model]:
        return (entry.model for entry in self._entries() if entry)

    def bits(self, model: Model) -> float:
        if not isinstance(model, Grammar):
            return math.inf
        if self._code:
            return self._code.bits(model)
        return alphabet_bits(model.tokens) + Spelled(model.tokens).bits(model)

    def _entries(self) -> Iterator[Entry | None]:
        members = listed(declared(self._code, self._name))
        return (None if member is None else Entry(*member) for member in members)

    def _search(self, sample: Sample, budget: Budget) -> SearchResult:
        data = counted(in_words(sample, self._alphabet))
        if self._code is None:
            strings = Strings(data, data.tokens)
            result = search_spelled(Spelled(data.tokens), strings, budget, self._name)
            # The list does not hold the grammars that have further tokens.
            return replace(result, floor=0).plus(alphabet_bits(data.tokens))
        if not set(self._alphabet).issuperset(data.tokens):
            return SearchResult()
        strings = Strings(data, self._alphabet)
        if isinstance(self._code, Given):
            return search_given(self._code, strings, budget, self._name)
        return search_spelled(self._code, strings, budget, self._name)

    def __repr__(self) -> str:
        if isinstance(self._code, Given):
            return f"<Grammars with {plural(len(self._code.named.rules), 'given rule')}>"
        return family_repr("Grammars", self._alphabet or None)


def _named(request: Request) -> Grammars:
    path = request.settings.pop("rules", None)
    with naming(printable(path or "grammars")):
        return Grammars(request.alphabet, rules=None if path is None else read_text(path))


def _default(request: Request) -> Grammars | None:
    return Grammars(request.alphabet) if request.shape == "corpus" else None


SPECS = [Spec(("grammars",), _named, _default, files={".cfg": Grammar, ".pcfg": Grammar})]
