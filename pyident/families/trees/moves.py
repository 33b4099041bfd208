"""A context tree as the table of a chain, which is what a verdict compares."""

from collections.abc import Callable, Iterable

from pyident.base.categorical import Categorical
from pyident.base.chain import Markovian
from pyident.coding.rows import row_prior, shape_prior
from pyident.data.transitions import Context, suffix
from pyident.families.chains import graph


def reached(tree: Markovian, most: int, roots: Iterable[Context] = ((),)) -> graph.Table | None:
    """The rows of the states that these histories lead to, unless there are more than ``most``."""
    order, queue = tree.order, list(roots)
    found = set(queue)
    table: dict[Context, Categorical] = {}
    for history in queue:
        row = tree._row(history)
        assert isinstance(row, Categorical)
        if len(history) == order:
            table[history] = row
        for symbol in row._weights:
            if (following := suffix((*history, symbol), order)) not in found:
                found.add(following)
                queue.append(following)
        if len(queue) > 2 * most:  # the shorter histories are in it too
            return None
    return table if len(table) <= most else None


def lasting(
    leaves: graph.Table, match: Callable[[Context], Context], table: graph.Table
) -> graph.Table:
    """The table without the states that only the guesses at a run's beginning lead to.

    A tree has a leaf even for a context that its rows forbid, where a chain has no state. So the
    states that runs leave for good are dropped if the tree says nothing about them: they call for
    no split, and their own leaves have rows as short as the uniform one.
    """
    sink = graph.sink(table)
    if len(sink) in (0, len(table)):
        return table
    used = set(map(match, sink))
    below: dict[Context, set[Categorical]] = {context: set() for context in inner_contexts(leaves)}
    for leaf in used:
        for start in range(1, len(leaf) + 1):
            below[leaf[start:]].add(leaves[leaf])
    size = len({leaf[-1] for leaf in leaves})
    idle = {leaves[leaf] for leaf in map(match, table) if leaf not in used}
    if any(len(rows) < 2 for rows in below.values()) or any(
        row_prior(row, size) < shape_prior(size, size, size) for row in idle
    ):
        return table
    return {state: row for state, row in table.items() if state in sink}


def inner_contexts(leaves: Iterable[Context]) -> dict[Context, None]:
    """The contexts that split on the way to these."""
    return dict.fromkeys(leaf[i + 1 :] for leaf in leaves for i in range(len(leaf)))
