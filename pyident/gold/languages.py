"""Regular languages, as DFAs of automata-lib over characters.

That library compares two DFAs only if they declare one alphabet, and lists words by holding all
those of a length. A learner's guess may lack a letter, and a text is endless, so both are here.
"""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator, Set
from typing import Any, TypeAlias

from automata.fa.dfa import DFA

from pyident.data.outcomes import as_alphabet
from pyident.data.tokens import are_characters
from pyident.families.automata import Automaton
from pyident.support.errors import InputError
from pyident.support.words import plural, quote, shorten

Language: TypeAlias = DFA | Automaton | Set[str]
_SHOWN = 5


def as_letters(alphabet: Iterable[Any]) -> frozenset[str]:
    letters = as_alphabet(alphabet)
    if not are_characters(letters):
        raise InputError(f"the letters of a language are single characters, not {quote(letters)}")
    return frozenset(map(str, letters))


def as_language(language: object) -> DFA:
    """A DFA as it is, the possible strings of an ``Automaton``, or a finite set of words."""
    if isinstance(language, Automaton):
        language = language.to_dfa()
    if isinstance(language, DFA):
        if language.input_symbols:
            as_letters(language.input_symbols)
        return language
    if isinstance(language, Set) and all(isinstance(word, str) for word in language):
        return DFA.from_finite_language(set("".join(language)), language)
    raise InputError(
        "a language is a DFA of automata-lib, an Automaton or a set of strings,"
        f" not {quote(language)}"
    )


def holds(language: DFA, word: str) -> bool:
    """As ``word in language``, but it stops at a missing edge, and is quicker on long words."""
    state, rows = language.initial_state, language.transitions
    for letter in word:
        if (state := rows[state].get(letter)) is None:
            return False
    return state in language.final_states


def words(language: DFA) -> Iterator[str]:
    """By length, and then alphabetically."""
    least = canonical(language)
    rows: dict[Any, list[tuple[str, int]]] = {
        state: sorted(row.items(), reverse=True) for state, row in least.transitions.items()
    }
    ending = [least.final_states]  # by k, the states that accept some word of just k letters
    while ending[-1]:
        pending = [(0, "", len(ending) - 1)] * (0 in ending[-1])
        while pending:
            state, word, left = pending.pop()
            if not left:
                yield word
            else:
                pending += [
                    (t, word + a, left - 1) for a, t in rows[state] if t in ending[left - 1]
                ]
        ending.append({s for s, row in rows.items() if any(t in ending[-1] for _, t in row)})


def word_only_in(first: DFA, second: DFA) -> str | None:
    """The first word of one language that the other lacks, or None if it is a subset."""
    start = first.initial_state, second.initial_state
    pending, seen = deque([(start, "")]), {start}
    while pending:
        (here, there), word = pending.popleft()
        if here in first.final_states and there not in second.final_states:
            return word
        for letter, state in sorted(first.transitions.get(here, {}).items()):
            if (pair := (state, second.transitions.get(there, {}).get(letter))) not in seen:
                seen.add(pair)
                pending.append((pair, word + letter))
    return None


def is_same(first: DFA | None, second: DFA | None) -> bool:
    if first is second or first is None or second is None:
        return first is second
    return word_only_in(first, second) is None and word_only_in(second, first) is None


def canonical(language: DFA, more_letters: Iterable[str] = ()) -> DFA:
    """The minimal DFA without a dead state, numbered by the first word that reaches each state."""
    least = language.to_partial(minify=False).minify()
    order, rows = [least.initial_state], list[dict[str, int]]()
    numbers = {least.initial_state: 0}
    for state in order:
        moves = sorted(least.transitions[state].items()) if least.final_states else []
        for _, target in moves:
            if target not in numbers:
                numbers[target] = len(order)
                order.append(target)
        rows.append({letter: numbers[target] for letter, target in moves})
    finals = {numbers[state] for state in least.final_states}
    return partial_dfa({*language.input_symbols, *more_letters}, dict(enumerate(rows)), finals)


def partial_dfa(letters: Set[str], rows: dict[int, dict[str, int]], finals: Set[int]) -> DFA:
    """The DFA that starts in state 0."""
    return DFA(
        states=set(rows),
        input_symbols=letters,
        transitions=rows,
        initial_state=0,
        final_states=finals,
        allow_partial=True,
    )


def describe(language: DFA | None) -> str:
    """Its first words, and its size if there are more."""
    if language is None:
        return "None"
    first = [shorten(repr(word), 24) for word in itertools.islice(words(language), _SHOWN + 1)]
    if len(first) <= _SHOWN:
        return f"{{{', '.join(first)}}}"
    size = (
        plural(language.cardinality(), "word")
        if language.isfinite()
        else f"infinite, {plural(len(canonical(language).states), 'state')}"
    )
    return f"{{{', '.join(first[:_SHOWN])}, ...}} ({size})"
