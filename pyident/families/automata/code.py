"""The code of a graph: its number of states, each state's row, and each edge's target."""

import math

from pyident.base.deterministic import Graph, source
from pyident.coding.codes import bits, natural_prior
from pyident.coding.rows import row_bits


def shape_bits(states: int, edges: int) -> float:
    """The code length of the number of states and of the edges' targets.

    The states after the first can be numbered in any order, and all those codes count.
    """
    orders = math.lgamma(states) / math.log(2)
    return bits(natural_prior(states - 1)) + edges * math.log2(states) - orders


def graph_bits(graph: Graph, tokens: int, *, endless: bool) -> float:
    """The code length of a PDFA's graph or, if ``endless``, of a unifilar machine's.

    A machine could be coded from any state that reaches all the others, and those codes count too.
    """
    firsts = len(source(graph)) if endless else 1
    if not firsts:
        return math.inf
    width = tokens + (not endless)
    return (
        shape_bits(len(graph), sum(len(state.targets) for state in graph))
        + math.fsum(row_bits(width, len(s.tokens) + bool(s.stop), s.denominator) for s in graph)
        - math.log2(firsts)
    )
