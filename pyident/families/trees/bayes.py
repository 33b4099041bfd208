"""Bayesian context trees: the posterior over shapes, after Kontoyiannis and others (2022)."""

import itertools
import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from pyident import _core
from pyident.coding.codes import bits
from pyident.data.kinds import Run
from pyident.data.outcomes import Outcome, sort_key
from pyident.data.transitions import Context
from pyident.families.trees.model import ContextTree, as_context
from pyident.families.trees.moves import inner_contexts
from pyident.families.trees.ranking import SPLIT, Nodes, Option, Path, cheapest
from pyident.families.trees.search import codes_in
from pyident.support import limits
from pyident.support.errors import InputError
from pyident.support.information import logsumexp
from pyident.support.rationals import as_whole
from pyident.support.words import quote


class TreePosterior:
    """The exact posterior over the shapes of context trees, from ``ContextTrees.posterior``.

    A shape is given by its leaves. The rows are integrated out, so no tree here has any.

    >>> from pyident import families
    >>> posterior = families.ContextTrees(depth=3).posterior("aab" * 20)
    >>> posterior.leaves
    (('a', 'a'), ('b',), ('b', 'a'))
    >>> round(posterior.prob(["aa", "ba", "b"]), 3)
    0.125
    """

    def __init__(self, run: Run, alphabet: Sequence[Outcome], depth: int, beta: Fraction) -> None:
        self._alphabet, self._depth = alphabet, depth
        self._leaf, self._split = bits(beta), bits(1 - beta)
        codes, size = codes_in(run, alphabet), len(alphabet)
        self._nodes = Nodes(
            _core.TreeRecursion(codes, run._ends, size, depth, self._leaf, self._split)
        )
        leaf, _, _, split, _ = self._nodes.recursion.costs(0)
        self._total = logsumexp([leaf, split])

    @property
    def ln_evidence(self) -> float:
        """The natural logarithm of the data's marginal likelihood, summed over all trees."""
        return -self._total * math.log(2)

    @cached_property
    def leaves(self) -> tuple[Context, ...]:
        """The contexts of the likeliest tree, in sorted order."""
        return self.top(1)[0][0]

    def prob(self, tree: ContextTree | Iterable[Any]) -> float:
        """The posterior of the tree with these leaves, which is 0 if it is too deep."""
        given = tree.states if isinstance(tree, ContextTree) else tree
        if not isinstance(given, Iterable) or isinstance(given, str):
            raise InputError(f"expected a context tree or its leaves, not {quote(tree)}")
        leaves = {as_context(leaf, self._alphabet) for leaf in given}
        splits = inner_contexts(leaves)
        children = {(x, *context) for context in splits for x in self._alphabet}
        if leaves != {(), *children}.difference(splits):
            raise InputError("these are not the leaves of a tree with a child for every symbol")
        if max(map(len, leaves)) > self._depth:
            return 0.0
        paths = (tuple(map(self._alphabet.index, leaf)) for leaf in leaves)
        cost = len(splits) * self._split + math.fsum(map(self._as_leaf, paths))
        return math.exp2(min(self._total - cost, 0))

    def top(self, count: int) -> list[tuple[tuple[Context, ...], float]]:
        """The leaves of the likeliest trees, each with its posterior."""
        count = as_whole(count, "the number of trees", 1, limits.WALK)
        found = []
        for cost, tree in itertools.islice(cheapest(self._options, len(self._alphabet)), count):
            paths = (path for path, option in tree.items() if option.row != SPLIT)
            leaves = (tuple(self._alphabet[code] for code in path) for path in paths)
            found.append((tuple(sorted(leaves, key=sort_key)), 2.0 ** min(self._total - cost, 0)))
        return found

    def _as_leaf(self, path: Path) -> float:
        if (node := self._nodes.find(path)) is None:
            return self._leaf * (len(path) < self._depth)
        return self._nodes.recursion.costs(node)[0]

    def _options(self, path: Path) -> list[Option]:
        # The leaf's tag sorts first, so a tie goes to the smaller tree.
        options = [Option(self._as_leaf(path), SPLIT - 1)]
        if len(path) < self._depth:
            self._nodes.split(path)  # the kernel has only a bound until then
            if (node := self._nodes.find(path)) is None:
                shallow = len(path) + 1 < self._depth
                cost = self._split + len(self._alphabet) * self._leaf * shallow
            else:
                cost = self._nodes.recursion.costs(node)[2]
            options.append(Option(cost, SPLIT))
        return options

    def __repr__(self) -> str:
        leaves, posterior = self.top(1)[0]
        return (
            f"<posterior over context trees: the likeliest has {len(leaves):,}"
            f" {'leaves' if leaves[1:] else 'leaf'} and probability {posterior:.3g}>"
        )
