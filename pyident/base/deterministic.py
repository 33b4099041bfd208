"""Deterministic weighted graphs, as of a PDFA or an ε-machine, and their canonical form.

Two graphs give the same distribution exactly if their canonical forms are equal.
"""

import math
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from pyident.base.categorical import Categorical
from pyident.data.outcomes import Outcome, in_order
from pyident.data.tokens import are_characters
from pyident.support import limits
from pyident.support.rationals import lowest_terms
from pyident.support.reach import backward, closure, reaching_all, topological


class State(NamedTuple):
    """A state's weight of stopping, and its sorted tokens, each with a weight and a target.

    The weights are in lowest terms.
    """

    stop: int
    tokens: tuple[Outcome, ...]
    weights: tuple[int, ...]
    targets: tuple[int, ...]

    @classmethod
    def of(cls, stop: Fraction, moves: Mapping[Outcome, tuple[Fraction, int]]) -> "State":
        """A state from weights on any scale. Moves without weight are left out."""
        tokens = in_order([token for token, (weight, _) in moves.items() if weight])
        first, *rest = lowest_terms([stop, *(moves[token][0] for token in tokens)])
        return cls(first, tokens, tuple(rest), tuple(moves[token][1] for token in tokens))

    @property
    def denominator(self) -> int:
        return self.stop + sum(self.weights)


# A graph starts in state 0.
Graph: TypeAlias = tuple[State, ...]


def reached(graph: Sequence[State], *starts: int) -> list[int]:
    """The states that the starts lead to, breadth first."""
    return closure(starts, lambda state: graph[state].targets)


def successors(graph: Graph) -> dict[int, tuple[int, ...]]:
    return {i: state.targets for i, state in enumerate(graph)}


def source(graph: Graph) -> set[int]:
    """The states that reach every state."""
    return reaching_all(successors(graph))


def can_end(graph: Graph) -> set[int]:
    stops = (i for i, state in enumerate(graph) if state.stop)
    return set(closure(stops, backward(successors(graph)).__getitem__))


def rooted(graph: Sequence[State], start: int) -> Graph:
    """The states that the start leads to, numbered breadth first."""
    return renumbered(graph, {state: i for i, state in enumerate(reached(graph, start))})


def renumbered(graph: Sequence[State], numbers: Mapping[int, int]) -> Graph:
    """The graph with its states renumbered. Of the states that get one number, any one stays."""
    kept = {number: graph[state] for state, number in numbers.items()}
    return tuple(
        State(*kept[i][:3], tuple(map(numbers.__getitem__, kept[i].targets)))
        for i in range(len(kept))
    )


def blocks(graph: Sequence[State], *, canonical: bool = False) -> list[int]:
    """For each state, a number that it shares with the equivalent states (Hopcroft's algorithm).

    ``canonical`` numbers, which take longer, do not depend on the order of the states.
    """
    arranged = in_order if canonical else tuple
    rows = {row: i for i, row in enumerate(arranged(dict.fromkeys(s[:3] for s in graph)))}
    block = [rows[state[:3]] for state in graph]
    members: list[set[int]] = [set() for _ in rows]
    origins: list[list[tuple[Outcome, int]]] = [[] for _ in graph]
    for i, state in enumerate(graph):
        members[block[i]].add(i)
        for token, target in zip(state.tokens, state.targets, strict=True):
            origins[target].append((token, i))
    waiting = list(range(len(members)))
    while waiting:
        into: dict[Outcome, list[int]] = {}
        for target in members[waiting.pop()]:
            for token, origin in origins[target]:
                into.setdefault(token, []).append(origin)
        for token in arranged(into):
            parts: dict[int, set[int]] = {}
            for origin in into[token]:
                parts.setdefault(block[origin], set()).add(origin)
            for old, part in sorted(parts.items()):
                if len(part) < len(members[old]):
                    members[old] -= part
                    members[old], smaller = sorted([members[old], part], key=len, reverse=True)
                    for origin in smaller:
                        block[origin] = len(members)
                    waiting.append(len(members))
                    members.append(smaller)
    return block


def minimal(graph: Sequence[State], start: int = 0) -> Graph:
    block = blocks(graph)
    return rooted(renumbered(graph, dict(enumerate(block))), block[start])


def string_table(graph: Graph) -> Categorical | None:
    """The graph's strings with their probabilities, or None if a row cannot hold them."""
    if len(order := topological(successors(graph))) < len(graph):
        return None
    paths, lengths, bits = [0] * len(graph), [0] * len(graph), [0.0] * len(graph)
    for i in reversed(order):
        stop, _, _, targets = graph[i]
        paths[i] = bool(stop) + sum(paths[target] for target in targets)
        lengths[i] = sum(lengths[target] + paths[target] for target in targets)
        bits[i] = math.log2(graph[i].denominator) + max((bits[t] for t in targets), default=0)
    if paths[0] > limits.WALK or lengths[0] > limits.LIST_STEPS or bits[0] > 200:
        return None
    text = are_characters({token for state in graph for token in state.tokens})
    table: dict[Outcome, Fraction] = {}
    pending: list[tuple[int, tuple[Outcome, ...], Fraction]] = [(0, (), Fraction(1))]
    while pending:
        i, prefix, mass = pending.pop()
        state, unit = graph[i], mass / graph[i].denominator
        if state.stop:
            table["".join(map(str, prefix)) if text else prefix] = unit * state.stop
        pending += [(t, (*prefix, x), unit * w) for x, w, t in zip(*state[1:], strict=True)]
    return Categorical._scaled({x: table[x] for x in in_order(table)})


def string_identity(graph: Graph) -> Hashable:
    """The key by which a verdict recognises a canonical graph's distribution of strings."""
    return string_table(graph) or graph
