"""The structure of a decomposable model: the cliques of a chordal graph, in a fixed order."""

import itertools
import math
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

from pyident.support.words import printable

Variables: TypeAlias = tuple[int, ...]
Edges: TypeAlias = frozenset[tuple[int, int]]

ENUMERATED = 4  # up to this many variables, a search tries every structure


class Clique(NamedTuple):
    """One node of a junction tree: the variables that it adds, and its separator."""

    new: Variables
    given: Variables

    @property
    def variables(self) -> Variables:
        return tuple(sorted(self.new + self.given))


# The cliques have the running-intersection property: a separator lies within an earlier clique.
Structure: TypeAlias = tuple[Clique, ...]


def edges_of(margins: Iterable[Iterable[int]]) -> Edges:
    return frozenset(pair for m in margins for pair in itertools.combinations(sorted(m), 2))


def junction_tree(width: int, edges: Edges) -> Structure | None:
    """The graph's cliques by maximum cardinality search, or None if it is not chordal."""
    earlier: dict[int, set[int]] = {v: set() for v in range(width)}
    cliques: list[Clique] = []
    while earlier:
        parents = earlier.pop(v := max(earlier, key=lambda u: len(earlier[u])))
        if cliques and parents == set(cliques[-1].variables):
            cliques[-1] = Clique(tuple(sorted((*cliques[-1].new, v))), cliques[-1].given)
        elif edges_of([parents]) <= edges:
            cliques.append(Clique((v,), tuple(sorted(parents))))
        else:
            return None
        for u, neighbours in earlier.items():
            if (min(u, v), max(u, v)) in edges:
                neighbours.add(v)
    return tuple(cliques)


def of_margins(margins: Sequence[Collection[int]]) -> Structure | None:
    """The structure that has these margins of the variables 0, 1, ..., if it is decomposable."""
    tree = junction_tree(max(map(max, margins)) + 1, edges_of(margins))
    covered = (any(set(c.variables) <= set(m) for m in margins) for c in tree or ())
    return tree if all(covered) else None


def independence(width: int) -> Structure:
    return tuple(Clique((v,), ()) for v in range(width))


def saturated(width: int) -> Structure:
    return (Clique(tuple(range(width)), ()),)


@cache
def all_structures(width: int) -> list[Structure]:
    pairs = sorted(edges_of([range(width)]))
    graphs = (e for size in range(len(pairs) + 1) for e in itertools.combinations(pairs, size))
    return [tree for edges in graphs if (tree := junction_tree(width, frozenset(edges)))]


def structure_bits(structure: Structure) -> float:
    """The code length of the graph, which names the number of edges and then the edges."""
    pairs = math.comb(sum(len(clique.new) for clique in structure), 2)
    edges = sum(math.comb(len(new), 2) + len(new) * len(given) for new, given in structure)
    return math.log2((pairs + 1) * math.comb(pairs, edges))


def variable_names(given: Sequence[str], width: int) -> tuple[str, ...]:
    """The given names if each variable has its own, and otherwise "variable 1" and so on."""
    if len(set(filter(None, given))) == len(given) == width:
        return tuple(map(printable, given))
    return tuple(f"variable {v + 1}" for v in range(width))


def listing(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def title(structure: Structure, names: Sequence[str]) -> str:
    """The independence that the structure states, as the subject of a sentence."""

    def statement(groups: Iterable[Iterable[int]], given: Variables) -> str:
        named = [[names[v] for v in sorted(group) if v not in given] for group in groups]
        parts = [group[0] if len(group) == 1 else f"({', '.join(group)})" for group in named]
        return listing(parts) + (f" given {listing([names[v] for v in given])}" if given else "")

    if len(structure) == 1:
        return "The saturated model"
    statements, earlier = [], structure[0].new
    for given, cliques in itertools.groupby(structure[1:], lambda clique: clique.given):
        groups = [earlier, *(clique.new for clique in cliques)]
        statements.append(statement(groups, given))
        earlier = tuple(itertools.chain(*groups))
    return "Independence of " + ", and of ".join(statements)
