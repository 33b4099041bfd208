"""The family of Markov chains."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Any

from pyident.base.family import Family, Searched, declared, family_repr
from pyident.base.form import Form
from pyident.base.model import Model
from pyident.base.search import Budget, SearchResult
from pyident.base.spec import Request, Spec
from pyident.base.traits import Traits
from pyident.coding import codes, rows
from pyident.coding.labels import alphabet_bits
from pyident.data.kinds import Data, Draws
from pyident.data.outcomes import as_alphabet
from pyident.data.transitions import Sample, needs_order
from pyident.families.chains import graph
from pyident.families.chains.form import orders
from pyident.families.chains.listing import tables
from pyident.families.chains.model import MarkovChain
from pyident.families.chains.search import ChainSearch
from pyident.families.rational_pmfs import RationalPmfs
from pyident.support import limits
from pyident.support.errors import InputError
from pyident.support.rationals import as_whole
from pyident.support.words import quote


class MarkovChains(Searched):
    """Every ``MarkovChain`` on an alphabet that has a state from which all its states are reached.

    ``order`` pins the order, and ``ergodic=True`` leaves out periodic and reducible chains.
    A member starts uniformly among the states that reach all; ``bits`` ignores the start.

    >>> print(MarkovChains().search("ab" * 50)[0])
    Markov chain of order 1 with 2 states (after a: always b; after b: always a)
    """

    def __init__(
        self,
        alphabet: Iterable[Any] | None = None,
        *,
        order: int | None = None,
        ergodic: bool = False,
    ) -> None:
        self._alphabet = None if alphabet is None else as_alphabet(alphabet)
        self._order = None if order is None else as_whole(order, "a chain's order", 0, limits.ORDER)
        self._ergodic = ergodic
        at_order = self._at_order if order is None else None
        self._declared = Traits("run", self._order or 0, at_order=at_order)

    def _at_order(self, order: int) -> Family:
        return MarkovChains(self._alphabet, order=order, ergodic=self._ergodic)

    def __iter__(self) -> Iterator[MarkovChain]:
        listed = tables(declared(self._alphabet, self._name), self._order)
        return map(MarkovChain._of, filter(graph.is_ergodic, listed) if self._ergodic else listed)

    def bits(self, model: Model) -> float:
        if not isinstance(model, MarkovChain):
            return math.inf
        table = graph.lowest(model._reached())
        while graph.order_of(table) < (self._order or 0):
            table = graph.raised(table)
        order, source = graph.order_of(table), graph.source(table)
        if not source or self._order not in (None, order):
            return math.inf
        if self._ergodic and not graph.is_ergodic(table):
            return math.inf
        header = (order + 1) * (self._order is None)
        if not order:
            return header + RationalPmfs(self._alphabet).bits(table[()])
        used = set(itertools.chain(*table))
        if self._alphabet is not None and not used.issubset(self._alphabet):
            return math.inf
        size = len(self._alphabet or used)
        return (
            header
            + (alphabet_bits(used) if self._alphabet is None else 0)
            + order * math.log2(size)
            - math.log2(len(source))
            + math.fsum(codes.bits(rows.row_prior(row, size)) for row in table.values())
        )

    @property
    def _is_form(self) -> bool:
        return self._order is not None

    def _forms(self, data: Data) -> list[Form]:
        return orders(data, self._order)

    def _search(self, sample: Sample, budget: Budget) -> SearchResult:
        if isinstance(sample, Draws):
            raise needs_order()
        if self._alphabet is not None and not set(self._alphabet).issuperset(sample.counts):
            return SearchResult()
        return ChainSearch(sample, self._alphabet, self._order, self._ergodic, budget).run()

    def __repr__(self) -> str:
        return family_repr(
            "MarkovChains", self._alphabet, order=self._order, ergodic=bool(self._ergodic)
        )


def _named(request: Request) -> MarkovChains:
    order, ergodic = request.settings.pop("order", None), request.settings.pop("ergodic", "false")
    if ergodic.lower() not in ("true", "false"):
        raise InputError(f"ergodic is true or false, not {quote(ergodic)}")
    return MarkovChains(request.alphabet, order=order, ergodic=ergodic.lower() == "true")


SPECS = [
    Spec(("markov", "markov-chains"), _named, lambda r: _named(r) if r.shape == "run" else None)
]
