"""How large, how long and how regular a numeral system is."""

import math
import statistics
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from pyident.applications.numerals.system import NumeralSystem, Tokens, as_system
from pyident.support.markup import dot_graph, dot_text
from pyident.support.reach import closure
from pyident.support.words import printable

_PRIVATE_USE, _WINDOW = 0xF0000, 10


class Measures(NamedTuple):
    """The measures that ``docs/numerals.md`` defines. The last three are of the minimal DFA."""

    lexicon_size: int
    morphosyntactic_complexity: float
    irregularity: float
    local_irregularity: float
    processing_complexity: float
    states: int
    transitions: int
    symbols: int


class MinimalDfa:
    """The minimal partial DFA of some numerals. State 0 is the start, and the rest go by depth."""

    def __init__(self, numerals: Iterable[Tokens]) -> None:
        from automata.fa.dfa import DFA

        # automata-lib takes single characters for symbols, and would split "10".
        letters: dict[str, str] = {}
        words = {
            "".join(letters.setdefault(token, chr(_PRIVATE_USE + len(letters))) for token in tokens)
            for tokens in numerals
        }
        dfa: Any = DFA.from_finite_language(set(letters.values()), words, as_partial=True)
        self.symbols, tokens = len(letters), {letter: token for token, letter in letters.items()}
        moves = {state: sorted(row.items()) for state, row in dfa.transitions.items()}
        order = closure([dfa.initial_state], lambda state: [to for _, to in moves[state]])
        places = {state: place for place, state in enumerate(order)}
        self.moves = [{tokens[letter]: places[to] for letter, to in moves[s]} for s in order]
        self.accepting = {places[state] for state in dfa.final_states}

    @property
    def transitions(self) -> int:
        return sum(map(len, self.moves))

    @property
    def bits(self) -> float:
        """The DFA's code length, by Equation 2 of the study: edges, start and final states."""
        state = math.log2(len(self.moves))
        return self.transitions * (2 * state + math.log2(self.symbols)) + state + len(self.moves)

    def path(self, tokens: Tokens) -> Iterator[int]:
        yield (state := 0)
        for token in tokens:
            yield (state := self.moves[state][token])

    def choice_bits(self, state: int) -> float:
        return math.log2(max(len(self.moves[state]), 1)) + (state in self.accepting)


def irregularity(system: NumeralSystem) -> float:
    """The bits that the system's minimal automaton takes.

    >>> from pyident.applications.numerals import human
    >>> round(irregularity(human("mandarin")), 2)
    201.19
    """
    return MinimalDfa(as_system(system)._tokens.values()).bits


def measure(system: NumeralSystem) -> Measures:
    """All the measures of a system. Averages weigh the number n by n^-2."""
    numerals, need = list(as_system(system)._tokens.values()), [n**-2 for n in system]
    whole = MinimalDfa(numerals)
    windows = (numerals[i : i + _WINDOW] for i in range(max(len(numerals) - _WINDOW, 0) + 1))
    paths = [sum(map(whole.choice_bits, whole.path(tokens))) for tokens in numerals]
    return Measures(
        len(system.lexicon),
        statistics.fmean(map(len, numerals), need),
        whole.bits,
        statistics.fmean(_window_bits(tuple(window)) for window in windows),
        statistics.fmean(paths, need),
        len(whole.moves),
        whole.transitions,
        whole.symbols,
    )


@lru_cache(maxsize=2**15)
def _window_bits(numerals: tuple[Tokens, ...]) -> float:
    """The irregularity of one window, cached because related systems share most of theirs."""
    return MinimalDfa(numerals).bits


def to_dot(system: NumeralSystem) -> str:
    """The minimal automaton, for Graphviz. Transitions between two states share one arrow."""
    automaton = MinimalDfa(as_system(system)._tokens.values())
    lines = ["start [shape=point]; start -> 0;"]
    for state, moves in enumerate(automaton.moves):
        lines.append(f"{state} [shape={'double' * (state in automaton.accepting)}circle];")
        for target in dict.fromkeys(moves.values()):
            label = ", ".join(token for token, to in moves.items() if to == target)
            lines.append(f"{state} -> {target} [label={dot_text(printable(label))}];")
    return dot_graph(lines)
