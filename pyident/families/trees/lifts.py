"""The other descriptions of a tree: those that make the same moves from the data on.

They split a leaf into children that repeat its row, and are free where the moves never lead.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

from pyident.base.categorical import Categorical
from pyident.coding import rows
from pyident.coding.codes import bits
from pyident.data.outcomes import Outcome
from pyident.data.transitions import Context, Sample, transitions
from pyident.families.trees import moves
from pyident.families.trees.code import Code
from pyident.families.trees.model import ContextTree
from pyident.families.trees.ranking import Nodes, Path
from pyident.support.information import logsumexp
from pyident.support.rationals import log2

_NEGLIGIBLE = 10  # bits


class Lifts:
    def __init__(
        self,
        tree: ContextTree,
        sample: Sample,
        alphabet: Sequence[Outcome],
        nodes: Nodes,
        may_split: Callable[[Path], bool],
    ) -> None:
        self._tree, self._sample, self._alphabet = tree, sample, alphabet
        self._may_split, self._nodes, self._code = may_split, nodes, Code(len(alphabet))

    @cached_property
    def _reached(self) -> set[Context] | None:
        """The ends of the states that the data leads to. None stands for every context."""
        tree = self._tree
        full = all(len(row._weights) == len(self._alphabet) for row in tree._leaves.values())
        if full or tree._chain_rows is None:
            return None
        visited = transitions(self._sample, tree.order).rows
        table = moves.reached(tree, len(tree._chain_rows) + len(visited), visited)
        return {state[i:] for state in table for i in range(len(state) + 1)} if table else None

    def is_reached(self, path: Path) -> bool:
        if self._reached is None or self._nodes.find(path) is not None:
            return True
        context, order = tuple(self._alphabet[code] for code in path), self._tree.order
        return context[:order] in self._reached and all(
            (row := self._tree._row(context[i - order : i])) and context[i] in row._weights
            for i in range(order, len(context))
        )

    def behind(self, path: Path, row: Categorical) -> float:
        """The bits by which all the splits of this leaf together are behind it."""
        own = self._code.leaf + bits(rows.row_prior(row, len(self._alphabet)))
        return self._split(path, row, own, 0) - own

    def _split(self, path: Path, row: Categorical, own: float, lag: float) -> float:
        if not self._may_split(path):
            return math.inf
        split = self._nodes.split(path)
        spared = (n * log2(row.prob(self._alphabet[x])) for x, n in split.beginnings.items())
        cost = self._code.split + split.guesses + math.fsum(spared)
        children = [(code, *path) for code in range(len(self._alphabet))]
        reached = list(filter(self.is_reached, children))
        if (lag := lag + cost + (len(reached) - 1) * own) > _NEGLIGIBLE:
            return cost + len(reached) * own
        lag = max(lag, 0)
        return cost + math.fsum(logsumexp([own, self._split(c, row, own, lag)]) for c in reached)
