"""A context tree as the table of a chain, which is what a verdict compares."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from pyident.base.categorical import Categorical
from pyident.coding.rows import row_prior, shape_prior
from pyident.data.transitions import Context, suffix
from pyident.families.chains import graph

if TYPE_CHECKING:
    from pyident.families.trees.model import ContextTree


def reached(tree: "ContextTree", most: int, roots: Iterable[Context] = ((),)) -> graph.Table | None:
    """The rows of the states that these histories lead to, unless there are more than ``most``."""
    order, queue = tree.order, list(roots)
    found = set(queue)
    table: dict[Context, Categorical] = {}
    for history in queue:
        row = tree._row(history)
        assert row is not None
        if len(history) == order:
            table[history] = row
        for symbol in row._weights:
            if (following := suffix((*history, symbol), order)) not in found:
                found.add(following)
                queue.append(following)
        if len(queue) > 2 * most:  # the shorter histories are in it too
            return None
    return table if len(table) <= most else None


def lasting(tree: "ContextTree", table: graph.Table) -> graph.Table:
    """The table without the states that only the guesses at a run's beginning lead to.

    A tree has a leaf even for a context that its rows forbid, where a chain has no state. So the
    states that runs leave for good are dropped if the tree says nothing about them: they call for
    no split, and their own leaves have rows as short as the uniform one.
    """
    sink = graph.sink(table)
    if len(sink) in (0, len(table)):
        return table
    used = set(map(tree._match, sink))
    below: dict[Context, set[Categorical]] = {context: set() for context in tree._beginnings}
    for leaf in used:
        for start in range(1, len(leaf) + 1):
            below[leaf[start:]].add(tree._leaves[leaf])
    size = len(tree._alphabet)
    idle = {tree._leaves[leaf] for leaf in map(tree._match, table) if leaf not in used}
    if any(len(rows) < 2 for rows in below.values()) or any(
        row_prior(row, size) < shape_prior(size, size, size) for row in idle
    ):
        return table
    return {state: row for state, row in table.items() if state in sink}
