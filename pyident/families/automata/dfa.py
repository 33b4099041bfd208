"""Automata for automata-lib, which takes every token for a character, and every word for a text."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, TypeAlias, cast

from automata.fa.dfa import DFA

from pyident.data.outcomes import Outcome, in_order
from pyident.data.tokens import are_characters
from pyident.support.errors import InputError
from pyident.support.reach import closure

Word: TypeAlias = tuple[Any, ...]


def as_dfa(moves: Sequence[Mapping[Any, int]], finals: Collection[int]) -> DFA:
    """The partial DFA that starts in state 0."""
    tokens = {token for row in moves for token in row}
    return (DFA if are_characters(tokens) else TokenDFA)(
        states=set(range(len(moves))),
        input_symbols=tokens,
        transitions=dict(enumerate(moves)),
        initial_state=0,
        final_states=set(finals),
        allow_partial=True,
    )


class TokenDFA(DFA):
    """A DFA whose words are tuples of tokens. It replaces the methods that join words as text."""

    def __contains__(self, word: Any) -> bool:
        return isinstance(word, tuple | list | str) and self.accepts_input(cast(str, word))

    def words_of_length(self, k: int) -> Iterator[Word]:  # type: ignore[override]
        """One word at a time, since a vocabulary makes far too many to hold."""
        ending = [self.final_states]  # by j, the states that can accept after just j more tokens
        for _ in range(k):
            rows = self.transitions.items()
            ending.append({s for s, row in rows if not ending[-1].isdisjoint(row.values())})
        pending: list[tuple[Any, Word]] = [(self.initial_state, ())]
        while pending:
            state, word = pending.pop()
            if state not in ending[k - len(word)]:
                continue
            if len(word) == k:
                yield word
            else:
                row: Any = self.transitions[state]
                pending += [(row[x], (*word, x)) for x in reversed(in_order(row))]

    def random_word(self, k: int, *, seed: int | None = None) -> Word:  # type: ignore[override]
        tokens = in_order(self.input_symbols)
        return tuple(tokens[ord(c)] for c in self._spelled(tokens).random_word(k, seed=seed))

    def successors(  # type: ignore[override]
        self,
        input_str: Sequence[Outcome] | None,
        *,
        key: Callable[[Any], Any] | None = None,
        **options: Any,
    ) -> Iterator[Word]:
        symbols = self.input_symbols
        tokens: Sequence[Outcome] = sorted(symbols, key=key) if key else in_order(symbols)
        if foreign := set(input_str or ()).difference(tokens):
            raise InputError(f"a word is a tuple of tokens, and {foreign.pop()!r} is no token")
        spelled = self._spelled(tokens)
        if options.get("max_length") is None and _descends_for_ever(spelled):
            raise InputError("a word may have no next one in dictionary order: give max_length")
        text = None if input_str is None else "".join(chr(tokens.index(x)) for x in input_str)
        for word in spelled.successors(text, **options):
            yield tuple(tokens[ord(c)] for c in word)

    def _spelled(self, tokens: Sequence[Outcome]) -> DFA:
        """The same automaton, with the i-th character for the i-th token."""
        letters = {token: chr(i) for i, token in enumerate(tokens)}
        rows = {s: {letters[x]: t for x, t in row.items()} for s, row in self.transitions.items()}
        changed: dict[str, Any] = {"input_symbols": set(letters.values()), "transitions": rows}
        return DFA(**self.input_parameters | changed)


def _descends_for_ever(dfa: DFA) -> bool:
    """Whether the least tokens from some state never reach a word, as in b, ab, aab, ..."""
    live = dfa.to_partial()
    before: dict[Any, list[Any]] = {state: [] for state in live.states}
    for state, row in live.transitions.items():
        if row:
            before[row[min(row)]].append(state)
    ending = closure(live.final_states, before.__getitem__)
    return bool(live.final_states) and len(ending) < len(live.states)
