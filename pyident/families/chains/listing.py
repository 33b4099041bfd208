"""The list of tables. A table is a first state and a row for each state that it leads to."""

import itertools
import math
from collections.abc import Iterator, Sequence

from pyident.base.categorical import Categorical
from pyident.coding import rows
from pyident.coding.codes import GRID
from pyident.data.outcomes import Outcome, sort_key
from pyident.data.transitions import Context
from pyident.families.chains import graph
from pyident.support import limits


def tables(alphabet: Sequence[Outcome], order: int | None) -> Iterator[graph.Table]:
    """Each table once, in bands one bit wide. If ``order`` is None, each is at its least order."""
    if len(alphabet) == 1:
        return iter([{tuple(alphabet) * (order or 0): Categorical._of({alphabet[0]: 1})}])
    limits.require(len(alphabet) ** (order or 0), limits.STATES, "states to list chains on")
    listed, per_symbol = rows.RowList(alphabet), 1 + math.log2(len(alphabet))
    if order is not None:
        return (t for band in itertools.count(1) for t in _band(alphabet, order, listed, band))
    return (
        table
        for band in itertools.count(1)
        for order in range(math.ceil(band / per_symbol))
        for table in _band(alphabet, order, listed, band - order * per_symbol)
        if graph.lowered(table) is None
    )


def _band(
    alphabet: Sequence[Outcome], order: int, listed: rows.RowList, top: float
) -> Iterator[graph.Table]:
    """The tables whose rows take less than ``top`` bits, but not a whole bit less."""
    limit, least = round(top * GRID), round(listed.least * GRID)

    def grow(
        table: dict[Context, Categorical], states: list[Context], cost: int
    ) -> Iterator[graph.Table]:
        if len(table) == len(states):
            # A table is listed from the first of the states that reach all of it.
            if cost >= limit - GRID and min(graph.source(table), key=sort_key) == states[0]:
                yield table
            return
        state, waiting = states[len(table)], len(states) - len(table) - 1
        for row_bits, row in listed.under((limit - cost - waiting * least + 1) / GRID):
            fresh = [s for s in dict.fromkeys(graph.successors(state, row)) if s not in states]
            spent = cost + round(row_bits * GRID)
            if spent + (waiting + len(fresh)) * least < limit:
                yield from grow({**table, state: row}, states + fresh, spent)

    for root in itertools.product(alphabet, repeat=order):
        yield from grow({}, [root], 0)
