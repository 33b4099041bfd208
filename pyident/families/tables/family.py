"""The family of decomposable models of joint outcomes."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pyident.base.categorical import as_categorical
from pyident.base.family import Searched
from pyident.base.form import Form
from pyident.base.model import Model
from pyident.base.search import Budget, SearchResult, ranked
from pyident.base.spec import Request, Spec
from pyident.coding import codes, rows
from pyident.coding.labels import alphabet_bits
from pyident.data.kinds import Data, Draws
from pyident.data.outcomes import as_alphabet
from pyident.data.transitions import Sample, seen
from pyident.families.tables import listing
from pyident.families.tables.counts import Table, levels_of
from pyident.families.tables.forms import TableForm
from pyident.families.tables.margins import INDEPENDENCE, as_margins, parse_margins, resolved
from pyident.families.tables.model import Factored, Levels
from pyident.families.tables.search import Search
from pyident.families.tables.structure import (
    ENUMERATED,
    Structure,
    all_structures,
    independence,
    saturated,
    structure_bits,
)
from pyident.support import limits
from pyident.support.errors import InputError
from pyident.support.words import quote

_SMALL = 64  # cells; in a table so small, every structure is tried on each candidate


class Tables(Searched):
    """Decomposable log-linear models of a contingency table, whose joint outcomes are tuples.

    ``margins`` are the groups of variables that may depend on each other, by position from 0 or by
    column name. ``[[0], [1]]`` is independence, and ``[[0, 2], [1, 2]]`` is independence given the
    third. ``"independence"`` keeps all variables apart, however many there are. With no margins
    the structure is searched: every one for up to 4 variables, and stepwise for up to 12.

    A member is a product of rational rows along a junction tree. ``levels`` declares each
    variable's values, which gives the family a list.

    >>> peas = {("round", "yellow"): 315, ("round", "green"): 108,
    ...         ("wrinkled", "yellow"): 101, ("wrinkled", "green"): 32}
    >>> print(Tables().search(peas)[0])
    variable 1 (round:wrinkled = 3:1) * variable 2 (green:yellow = 1:3)
    """

    def __init__(
        self,
        margins: Iterable[Iterable[int | str]] | str | None = None,
        *,
        levels: Iterable[Iterable[Any]] | None = None,
    ) -> None:
        self._margins = None if margins is None else as_margins(margins)
        self._levels = None if levels is None else _as_levels(levels)
        if self._levels:
            self._pinned(len(self._levels), ())
            self._alphabet = tuple(itertools.product(*self._levels))

    def _pinned(self, width: int, names: Sequence[str]) -> Structure | None:
        most = limits.SEARCHED_VARIABLES if self._margins is None else limits.VARIABLES
        limits.require(
            width, most, "variables in a table" + " with no margins" * (not self._margins)
        )
        return None if self._margins is None else resolved(self._margins, width, names)

    def _structures(self, table: Table) -> list[Structure]:
        if pinned := self._pinned(table.width, table.names):
            return [pinned]
        return all_structures(table.width) if table.width <= ENUMERATED else table.stepwise()

    def _structure_bits(self, structure: Structure) -> float:
        return 0 if self._margins else structure_bits(structure)

    def _level_bits(self, levels: Levels) -> float:
        """The code length of the number of variables and their levels, unless they are declared."""
        if self._levels:
            return 0
        return codes.bits(codes.natural_prior(len(levels) - 2)) + sum(map(alphabet_bits, levels))

    def _coded_in(self, own: Levels | None) -> Levels | None:
        """The levels of a description that uses these, or None if no member has them all."""
        if not (own and self._levels):
            return own
        pairs = zip(own, self._levels, strict=True)
        fits = len(own) == len(self._levels) and all(set(a) <= set(b) for a, b in pairs)
        return self._levels if fits else None

    def _table(self, sample: Sample) -> Table | None:
        names = sample._variables if isinstance(sample, Draws) else ()
        levels = self._coded_in(levels_of(counts := seen(sample)))
        return Table(counts, levels, names) if levels else None

    def __iter__(self) -> Iterator[Factored]:
        if self._levels is None:
            raise InputError(
                "open Tables have no list: declare the levels, as in levels=['HT', 'ab']"
            )
        width = len(self._levels)
        if not (pinned := self._pinned(width, ())):
            limits.require(width, ENUMERATED, "variables for a list of tables with no margins")
        structures = [pinned] if pinned else all_structures(width)
        return listing.members(self._levels, {s: self._structure_bits(s) for s in structures})

    def bits(self, model: Model) -> float:
        """The length of the model's shortest description.

        Past 4 variables and with no margins, it tries only the model's own structure, independence
        and the saturated one.
        """
        own, row = model if isinstance(model, Factored) else None, as_categorical(model)
        used = own._levels if own else levels_of(row._weights) if row else None
        if not (levels := self._coded_in(used)):
            return math.inf
        width, structures = len(levels), []
        with suppress(InputError):  # the margins are of other variables
            if pinned := self._pinned(width, own._names if own else ()):
                structures = [pinned]
            elif width <= ENUMERATED:
                structures = all_structures(width)
            else:
                structures = [
                    independence(width),
                    saturated(width),
                    *([own._structure] if own else []),
                ]
        lengths = [math.inf]
        for structure in structures:
            if own and structure == own._structure:
                lengths.append(self._description_bits(own, levels))
            elif row:
                product = Factored._fitted(structure, row._weights, ())
                if all(product.prob(x) == row.prob(x) for x in row._weights):
                    lengths.append(self._description_bits(product, levels))
        return self._level_bits(levels) + min(lengths)

    def _description_bits(self, model: Factored, levels: Levels) -> float:
        return self._structure_bits(model._structure) + math.fsum(
            rows.row_bits(math.prod(len(levels[v]) for v in new), len(r._weights), r._denominator)
            for (new, _), factor in zip(model._structure, model._factors, strict=True)
            for r in factor.values()
        )

    def _search(self, sample: Sample, budget: Budget) -> SearchResult:
        if not (table := self._table(sample)):
            return SearchResult()
        search = Search(table, budget, open=not self._levels)
        result = search.run(self._structures(table), self._structure_bits)
        if not self._margins and table.width > ENUMERATED:
            # The structures off the path have at most all the prior, on any levels.
            rest = 0 if self._levels else -table.width * math.log2(math.e)
            result = replace(result, floor=min(result.floor, 0), rest=rest)
        result = result.plus(self._level_bits(table.levels))
        if self._margins or table.size(tuple(range(table.width))) > _SMALL:
            return result
        # Above the floor, a candidate may have a shorter description that was passed over.
        candidates = []
        for candidate in result.candidates:
            if candidate.cost > result.floor:
                cost = self.bits(candidate.model) + candidate.model._kl_bits(sample)
                candidate = candidate._replace(cost=cost, marginal=min(cost, candidate.marginal))
            candidates.append(candidate)
        return replace(result, candidates=ranked(candidates))

    def _forms(self, data: Data) -> list[Form]:
        if not (table := self._table(data)):
            return []
        order = sorted(
            self._structures(table), key=lambda s: (table.parameters(s), table.kl_bits(s))
        )
        return [TableForm(data, table, structure) for structure in order]

    def __repr__(self) -> str:
        arguments = [repr(self._margins)] if self._margins else []
        arguments += [f"levels={list(map(list, self._levels))}"] if self._levels else []
        return f"Tables({', '.join(arguments)})"


def _as_levels(given: Iterable[Iterable[Any]]) -> Levels:
    levels = tuple(map(as_alphabet, given)) if isinstance(given, Iterable) else ()
    if len(levels) < 2 or isinstance(given, str):
        raise InputError(
            f"levels are the values of each of 2 or more variables, not {quote(given)}"
        )
    limits.require(math.prod(map(len, levels)), limits.OUTCOMES, "cells in a declared table")
    return levels


def _make(request: Request, margins: Any = None) -> Tables:
    if margins is None and "margins" in request.settings:
        margins = parse_margins(request.settings.pop("margins"))
    levels = levels_of(request.alphabet) if request.alphabet else None
    if request.alphabet and not levels:
        raise InputError("tables are of joint outcomes: pick several columns, and no --alphabet")
    return Tables(margins, levels=levels)


def _default(request: Request) -> Tables | None:
    if request.shape != "draws" or request.alphabet or request.data is None:
        return None
    levels = levels_of(seen(request.data))
    return Tables() if levels and len(levels) <= limits.SEARCHED_VARIABLES else None


SPECS = [
    Spec(("tables",), _make, _default),
    Spec((INDEPENDENCE,), lambda request: _make(request, INDEPENDENCE)),
]
