"""A contingency table: its margins, how well a structure can fit it, and forward selection."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from pyident.data.outcomes import in_order
from pyident.families.tables.model import Levels, is_cell
from pyident.families.tables.structure import (
    Edges,
    Structure,
    Variables,
    edges_of,
    independence,
    junction_tree,
    saturated,
    structure_bits,
    variable_names,
)
from pyident.support.information import entropy_bits

_PATIENCE = 3  # edges that forward selection adds past its best score


def levels_of(outcomes: Collection[Any]) -> Levels | None:
    """Each variable's sorted values, or None unless all are tuples of one length of at least 2."""
    first = next(iter(outcomes))
    width = len(first) if isinstance(first, tuple) else 0
    if width < 2 or not all(is_cell(x, width) for x in outcomes):
        return None
    return tuple(in_order(set(column)) for column in zip(*outcomes, strict=True))


class Table:
    """The positive counts of joint outcomes, with the levels and names of the variables."""

    def __init__(self, counts: Mapping[Any, int], levels: Levels, names: Sequence[str]) -> None:
        self.counts, self.levels, self.width = counts, levels, len(levels)
        self.names, self.n = variable_names(names, self.width), sum(counts.values())
        self._times = np.array(list(counts.values()), float)
        self._codes = [
            np.fromiter(map({x: i for i, x in enumerate(own)}.__getitem__, column), np.int64)
            for own, column in zip(levels, zip(*counts, strict=True), strict=True)
        ]
        self._margins: dict[Variables, tuple[int, float]] = {}

    def margin(self, variables: Variables) -> tuple[int, float]:
        """How many values of these variables were seen, and n times their entropy."""
        if variables not in self._margins:
            keys, size = np.zeros(len(self._times), np.int64), 1
            for v in variables:
                keys, size = keys * len(self.levels[v]) + self._codes[v], size * self.size((v,))
                if size > 8 * len(keys):
                    keys, size = np.unique(keys, return_inverse=True)[1], len(keys)
            totals = np.bincount(keys, self._times)
            seen = totals[totals > 0].astype(np.int64).tolist()
            self._margins[variables] = len(seen), entropy_bits(seen)
        return self._margins[variables]

    def size(self, variables: Variables) -> int:
        return math.prod(len(self.levels[v]) for v in variables)

    def parameters(self, structure: Structure) -> int:
        return sum(self.size(given) * (self.size(new) - 1) for new, given in structure)

    def kl_bits(self, structure: Structure) -> float:
        """The misfit of the maximum-likelihood member, which is G^2 / (2 ln 2)."""
        terms = [-self.margin(tuple(range(self.width)))[1]]
        for clique in structure:
            terms += self.margin(clique.variables)[1], -self.margin(clique.given)[1]
        return max(math.fsum(terms), 0)

    def score(self, structure: Structure) -> float:
        """About the cost of the structure's best member: its misfit, weights and supports."""
        bits = structure_bits(structure) + self.kl_bits(structure)
        for clique in structure:
            cells, rows = self.margin(clique.variables)[0], self.margin(clique.given)[0]
            bits += (cells - rows) * math.log2(1 + self.n / cells) / 2
            bits += cells * (1 + math.log2(rows * self.size(clique.new) / cells))
        return bits

    def stepwise(self) -> list[Structure]:
        """Forward selection from independence, an edge at a time; then the saturated model."""
        path, pairs = [independence(self.width)], edges_of([range(self.width)])
        edges: Edges = frozenset()
        while edges != pairs and min(path, key=self.score) in path[-_PATIENCE:]:
            wider = (junction_tree(self.width, edges | {pair}) for pair in sorted(pairs - edges))
            path.append(min(filter(None, wider), key=self.score))
            edges = edges_of(clique.variables for clique in path[-1])
        return list(dict.fromkeys([*path, saturated(self.width)]))
