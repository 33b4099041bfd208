"""The list of minimal graphs, in bands one bit wide."""

import itertools
import math
from collections.abc import Iterator, Sequence

from pyident.base.categorical import Categorical
from pyident.base.deterministic import Graph, State, blocks, can_end, source
from pyident.coding.codes import GRID
from pyident.coding.rows import RowList
from pyident.data.outcomes import Outcome
from pyident.families.automata.automaton import Automaton
from pyident.families.automata.code import shape_bits
from pyident.families.automata.machine import UnifilarMachine


def automata(tokens: Sequence[Outcome]) -> Iterator[Automaton]:
    for graph, _ in _graphs([*tokens, None]):
        if len(can_end(graph)) == len(graph):
            yield Automaton._of(graph)


def machines(symbols: Sequence[Outcome]) -> Iterator[UnifilarMachine]:
    """Each machine once, from the first state in canonical order that reaches all of it."""
    for graph, block in _graphs(symbols):
        if min(source(graph), key=block.__getitem__) == 0:
            yield UnifilarMachine._of(graph)
        if len(symbols) == 1:
            return


def state_of(row: Categorical, targets: Sequence[int]) -> State:
    moves = {token: weight for token, weight in row._weights.items() if token is not None}
    return State(row._weights.get(None, 0), tuple(moves), tuple(moves.values()), tuple(targets))


def _graphs(alphabet: Sequence[Outcome]) -> Iterator[tuple[Graph, list[int]]]:
    listed = RowList(alphabet)
    for band in itertools.count(1):
        for size in itertools.count(1):
            if (top := band - shape_bits(size, 0)) <= (size - 1) * math.log2(size):
                break
            for graph in _band(listed, size, top):
                if len(set(block := blocks(graph, canonical=True))) == size:
                    yield graph, block


def _band(listed: RowList, size: int, top: float) -> Iterator[Graph]:
    """The graphs of this size, numbered breadth first, whose rows and edges take less than ``top``
    bits, but not a whole bit less."""
    limit, least, edge = (round(x * GRID) for x in (top, listed.least, math.log2(size)))

    def grow(graph: Graph, named: int, cost: int) -> Iterator[Graph]:
        if len(graph) == named:
            if named == size and cost >= limit - GRID:
                yield graph
            return
        later = (size - len(graph) - 1) * least
        for bits, row in listed.under((limit - cost - later - (size - named) * edge + 1) / GRID):
            edges = len(row._weights) - (None in row._weights)
            spent = cost + round(bits * GRID) + edges * edge
            if spent + later >= limit:
                continue
            for targets, known in _targets(edges, named, size):
                if spent + later + (size - known) * edge < limit:
                    yield from grow((*graph, state_of(row, targets)), known, spent)

    return grow((), 1, 0)


def _targets(edges: int, named: int, size: int) -> Iterator[tuple[tuple[int, ...], int]]:
    """Each choice of targets, with the number of states named after it.

    An edge leads to a state that has a number, or to the next new one.
    """
    if size == 1 or not edges:
        yield (0,) * edges, named
        return
    for first in range(min(named + 1, size)):
        for rest, known in _targets(edges - 1, max(named, first + 1), size):
            yield (first, *rest), known
