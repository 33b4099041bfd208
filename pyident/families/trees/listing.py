"""The list of context trees."""

import itertools
from collections.abc import Iterator, Sequence

from pyident.base.categorical import Categorical
from pyident.coding.codes import GRID
from pyident.coding.rows import RowList
from pyident.data.outcomes import Outcome
from pyident.data.transitions import Context
from pyident.families.trees.code import ROOT, Code

Leaves = dict[Context, Categorical]


def trees(alphabet: Sequence[Outcome], depth: int) -> Iterator[Leaves]:
    """The leaves of each tree once, in bands one bit wide. It needs two symbols or more."""
    listed, code = RowList(alphabet), Code(len(alphabet))
    uniform = Categorical._even(alphabet)
    root, leaf, split = (round(bits * GRID) for bits in (ROOT, code.leaf, code.split))
    least = leaf + round(listed.least * GRID)

    def grow(leaves: Leaves, waiting: list[Context], left: int) -> Iterator[Leaves]:
        if not waiting:
            if left <= GRID:
                yield leaves
            return
        context, *rest = waiting
        stopped = left - (leaf if context else root)
        for bits, row in listed.under((stopped - len(rest) * least + 1) / GRID):
            after = stopped - round(bits * GRID)
            # A split into uniform rows alone changes nothing, not even at the beginning of a run.
            siblings = ((x, *context[1:]) for x in alphabet[:-1])
            idle = context[:1] == alphabet[-1:] and row == uniform
            if after > len(rest) * least and not (
                idle and all(leaves.get(sibling) == row for sibling in siblings)
            ):
                yield from grow({**leaves, context: row}, rest, after)
        after = left - (split if context else root)
        if len(context) < depth and after > (len(rest) + len(alphabet)) * least:
            yield from grow(leaves, [*((x, *context) for x in alphabet), *rest], after)

    return (found for band in itertools.count(1) for found in grow({}, [()], band * GRID))
