"""The family of context trees."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from pyident.base.family import Family, Searched, declared, family_repr
from pyident.base.measure import as_run
from pyident.base.model import Model
from pyident.base.search import Budget, SearchResult
from pyident.base.spec import Request, Spec
from pyident.base.traits import Traits
from pyident.coding import codes, rows
from pyident.data.kinds import Draws
from pyident.data.outcomes import as_alphabet
from pyident.data.transitions import Sample, Transitions, needs_order, transitions
from pyident.families.rational_pmfs import RationalPmfs
from pyident.families.trees.bayes import TreePosterior
from pyident.families.trees.code import ROOT, Code, named_bits
from pyident.families.trees.listing import trees
from pyident.families.trees.model import ContextTree
from pyident.families.trees.search import search_trees
from pyident.support import limits
from pyident.support.errors import InputError, LimitError
from pyident.support.information import entropy_bits
from pyident.support.rationals import as_fraction, as_whole
from pyident.support.words import quote

_POSTERIOR_DEPTH = 10


class ContextTrees(Searched):
    """Every ``ContextTree`` on an alphabet, with contexts of at most ``depth`` symbols.

    A member guesses uniformly at the beginning of a run; ``bits`` ignores how a tree begins.

    >>> ContextTrees().search("aaab" * 50)[0].states
    (('a', 'a', 'a'), ('b',), ('b', 'a'), ('b', 'a', 'a'))
    """

    def __init__(self, alphabet: Iterable[Any] | None = None, *, depth: int | None = None) -> None:
        self._alphabet = None if alphabet is None else as_alphabet(alphabet)
        self._depth = None if depth is None else as_whole(depth, "a tree's depth", 0, limits.ORDER)
        self._deepest = limits.ORDER if self._depth is None else self._depth
        at_order = self._at_order if depth is None else None
        self._declared = Traits("run", self._depth or 0, at_order=at_order)

    def __iter__(self) -> Iterator[ContextTree]:
        if len(alphabet := declared(self._alphabet, self._name)) == 1:
            return iter([ContextTree({(): {alphabet[0]: 1}})])
        return map(ContextTree._of, trees(alphabet, self._deepest))

    def bits(self, model: Model) -> float:
        if not isinstance(model, ContextTree) or model.order > self._deepest:
            return math.inf
        if not model.order:
            return ROOT + RationalPmfs(self._alphabet).bits(model._leaves[()])
        used, splits = model._alphabet, len(model._beginnings)
        if not set(self._alphabet or used).issuperset(used):
            return math.inf
        code = Code(len(self._alphabet or used))
        return (
            ROOT
            + (named_bits(used) if self._alphabet is None else 0)
            + (splits - 1) * code.split
            + splits * (code.size - len(used)) * (code.leaf + code.cheapest_row)
            + len(model._leaves) * code.leaf
            + math.fsum(codes.bits(rows.row_prior(r, code.size)) for r in model._leaves.values())
        )

    def posterior(self, run: Any, *, beta: Any = None) -> TreePosterior:
        """The exact posterior over the shapes of trees, as in Bayesian context trees.

        A context above the full depth, 10 unless the family has one, is a leaf with probability
        ``beta``: by default 1 - 2^(1 - m), for m symbols. Rows have the Dirichlet(1/2) prior, and
        the first ``depth`` symbols of a run serve only as context.

        >>> ContextTrees(depth=4).posterior("ab" * 30).leaves
        (('a',), ('b',))
        """
        data = as_run(run)
        alphabet = self._alphabet or data._symbols
        depth = _POSTERIOR_DEPTH if self._depth is None else self._depth
        if foreign := set(data._symbols).difference(alphabet):
            raise InputError(f"{quote(min(foreign, key=repr))} is not in the family's alphabet")
        if len(alphabet) < 2:
            raise InputError("a tree needs two symbols to split on: declare the alphabet")
        limits.require(len(alphabet), limits.TREE_SYMBOLS, "symbols for a context tree")
        if np.diff(data._ends, prepend=0).max() <= depth:
            raise InputError(f"no run is longer than the depth, which is {depth}")
        leaf = 1 - Fraction(2) ** (1 - len(alphabet)) if beta is None else as_fraction(beta, "beta")
        if not Fraction(1, 2) <= leaf < 1:
            raise InputError(f"beta must be at least 1/2 and less than 1, not {quote(beta)}")
        return TreePosterior(data, alphabet, depth, leaf)

    def _at_order(self, order: int) -> Family:
        return ContextTrees(self._alphabet, depth=order)

    def _search(self, sample: Sample, budget: Budget) -> SearchResult:
        if isinstance(sample, Draws):
            raise needs_order()
        if self._alphabet is not None and not set(self._alphabet).issuperset(sample.counts):
            return SearchResult()
        best_fit = -entropy_bits(sample.counts.values())
        kept = sample.order if isinstance(sample, Transitions) else limits.ORDER
        if self._depth is not None and self._depth <= kept:
            with suppress(LimitError):
                counts = transitions(sample, self._depth).rows
                best_fit += sum(entropy_bits(row.values()) for row in counts.values())
        return replace(
            search_trees(sample, self._alphabet, self._deepest, budget), best_fit=best_fit
        )

    def __repr__(self) -> str:
        return family_repr("ContextTrees", self._alphabet, depth=self._depth)


def _named(request: Request) -> ContextTrees:
    return ContextTrees(request.alphabet, depth=request.settings.pop("depth", None))


def _default(request: Request) -> ContextTrees | None:
    return _named(request) if request.shape == "run" and not request.listed else None


SPECS = [Spec(("trees", "context-trees"), _named, _default)]
