"""A chain's table as a graph: what it reaches, its components, its period, its least order."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

from pyident.base.categorical import Categorical
from pyident.data.transitions import Context, suffix
from pyident.support import limits
from pyident.support.reach import backward, reaching_all

Table: TypeAlias = Mapping[Context, Categorical]


def successors(state: Context, row: Categorical) -> Iterator[Context]:
    return ((*state, symbol)[1:] for symbol in row._weights)


def order_of(table: Table) -> int:
    return len(next(iter(table)))


def depths(table: Table, roots: Iterable[Context], order: int | None = None) -> dict[Context, int]:
    """The distance of each state that the roots reach. States may be longer than the table's."""
    order = order_of(table) if order is None else order
    found = dict.fromkeys(roots, 0)
    queue = list(found)
    for state in queue:
        for following in successors(state, table[suffix(state, order)]):
            if following not in found:
                found[following] = found[state] + 1
                queue.append(following)
        limits.require(len(queue), limits.STATES, "states in a chain")
    return found


def _edges(table: Table) -> dict[Context, list[Context]]:
    return {state: list(successors(state, row)) for state, row in table.items()}


def source(table: Table) -> set[Context]:
    """The states that reach every state."""
    return reaching_all(_edges(table))


def sink(table: Table) -> set[Context]:
    """The states that every state reaches."""
    return reaching_all(backward(_edges(table)))


def is_ergodic(table: Table) -> bool:
    """Whether the chain is irreducible and aperiodic."""
    if len(source(table)) < len(table):
        return False
    depth = depths(table, [next(iter(table))])
    gaps = (depth[a] + 1 - depth[b] for a, row in table.items() for b in successors(a, row))
    return math.gcd(*gaps) == 1


def merged(table: Table, order: int) -> dict[Context, Categorical] | None:
    """The rows by the last ``order`` symbols of their contexts, or None if two of them clash."""
    shorter: dict[Context, Categorical] = {}
    for context, row in table.items():
        if shorter.setdefault(suffix(context, order), row) != row:
            return None
    return shorter


def lowered(table: Table) -> Table | None:
    """The table of the next lower order, if that makes the same moves along the same paths."""
    order = order_of(table)
    shorter = merged(table, order - 1) if order else None
    if shorter is None:
        return None
    # A shorter memory needs one more state to get to a first state that nothing leads to.
    firsts = [state for state in table if state[:-1] not in shorter]
    if len(firsts) == 1:
        shorter[firsts[0][:-1]] = Categorical._of({firsts[0][-1]: 1})
    for state in table:
        if state[:-1] not in shorter or state[-1] not in shorter[state[:-1]]._weights:
            return None
    return shorter


def lowest(table: Table) -> Table:
    while (lower := lowered(table)) is not None:
        table = lower
    return table


def raised(table: Table) -> Table:
    """The same moves, as a table of the next higher order."""
    limits.require(sum(len(r._weights) for r in table.values()), limits.STATES, "states in a chain")
    paths = ((*state, symbol) for state, row in table.items() for symbol in row._weights)
    return {path: table[path[1:]] for path in paths}
