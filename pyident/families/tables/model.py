"""A joint distribution that is a product of rational rows along a junction tree."""

import itertools
import math
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from operator import itemgetter
from typing import Any, Self, TypeAlias, TypeGuard

import numpy as np

from pyident.base import contrasts
from pyident.base.categorical import Categorical
from pyident.base.model import Canonical, Model
from pyident.base.pmf import FloatPmf, Pmf
from pyident.base.saving import Document, outcome_to_json, pairs_from_json
from pyident.base.showing import Record
from pyident.data.outcomes import Outcome, as_outcome, in_order, is_natural, typed
from pyident.data.transitions import Context
from pyident.drawing.pictures import Bars, Picture
from pyident.families.tables.structure import (
    Clique,
    Structure,
    Variables,
    listing,
    of_margins,
    title,
    variable_names,
)
from pyident.support import limits
from pyident.support.arrays import Floats, Rng
from pyident.support.errors import InputError
from pyident.support.rationals import log2_ratio
from pyident.support.words import shorten

Cell: TypeAlias = tuple[Outcome, ...]
Levels: TypeAlias = tuple[tuple[Outcome, ...], ...]  # the sorted values of each variable
# For each value of a clique's separator, the row of the values of its new variables.
Factor: TypeAlias = dict[Cell, Categorical]

_RATIO, _SHOWN = 4, 16  # the most outcomes that are printed as a ratio, and at all


def is_cell(outcome: object, width: int) -> TypeGuard[Cell]:
    return isinstance(outcome, tuple) and len(outcome) == width


def project(cell: Any, variables: Variables) -> Cell:
    return tuple(map(cell.__getitem__, variables))


def projected(cells: Collection[Any], variables: Variables) -> Iterator[Any]:
    """``project`` of each cell, with no Python call for one."""
    columns = (map(itemgetter(v), cells) for v in variables)
    return zip(*columns, strict=True) if variables else itertools.repeat((), len(cells))


def split(counts: Mapping[Any, int], clique: Clique) -> dict[Cell, dict[Outcome, int]]:
    """The sorted counts of the clique's new variables, for each value of its separator."""
    rows: dict[Any, dict[Outcome, int]] = {}
    keys = projected(counts, clique.given), projected(counts, clique.new)
    for given, new, count in zip(*keys, counts.values(), strict=True):
        row = rows.setdefault(given, {})
        row[new] = row.get(new, 0) + count
    return {given: {x: row[x] for x in in_order(row)} for given, row in rows.items()}


def reached(structure: Structure, factors: Sequence[Factor]) -> list[Any]:
    """The possible values of the separator of the first clique that has no factor yet."""
    if not (wanted := structure[len(factors)].given):
        return [()]
    home = next(i for i, clique in enumerate(structure) if set(wanted) <= set(clique.variables))
    places = tuple(map((structure[home].given + structure[home].new).index, wanted))
    rows: Any = factors[home].items()
    return list(in_order({project(given + x, places) for given, row in rows for x in row._weights}))


class Factored(FloatPmf, Canonical):
    """A member of ``Tables``. It equals the ``Categorical`` that has the same probabilities."""

    _kind = "table"

    def __init__(self, structure: Structure, factors: Sequence[Factor], names: Sequence[str] = ()):
        """Trusts that each factor has a row for just the possible values of its separator."""
        self._structure, self._factors = structure, list(factors)
        self._order = [v for clique in structure for v in clique.new]
        self._names = variable_names(names, len(self._order))

    @classmethod
    def _fitted(cls, structure: Structure, counts: Mapping[Any, int], names: Sequence[str]) -> Self:
        """The maximum-likelihood member of the structure, whose rows are the frequencies."""
        factors = [
            {given: _reduced(row) for given, row in split(counts, clique).items()}
            for clique in structure
        ]
        return cls(structure, factors, names)

    @property
    def margins(self) -> list[list[int]]:
        """The cliques, as ``Tables`` takes them."""
        return [list(clique.variables) for clique in self._structure]

    @property
    def _levels(self) -> Levels:
        used: list[Any] = [{x for row in f.values() for x in row._weights} for f in self._factors]
        columns = [in_order(set(column)) for cells in used for column in zip(*cells, strict=True)]
        return tuple(columns[place] for place in self._places)

    def prob(self, x: Any) -> Fraction:
        if not is_cell(cell := as_outcome(x), len(self._order)):
            return Fraction(0)
        above = below = 1
        for (new, given), factor in zip(self._structure, self._factors, strict=True):
            row = factor[project(cell, given)]
            if not (above := above * row._weights.get(project(cell, new), 0)):
                break
            below *= row._denominator
        return Fraction(above, below)

    @cached_property
    def _logs(self) -> list[dict[Cell, float]]:
        """Each factor's log-probabilities, by the values of its separator and new variables."""
        factors: Any = self._factors
        return [
            {
                given + x: log2_ratio(weight, row._denominator)
                for given, row in factor.items()
                for x, weight in row._weights.items()
            }
            for factor in factors
        ]

    def _log2(self, outcomes: Sequence[Outcome]) -> Floats:
        width, total = len(self._order), np.zeros(len(outcomes))
        cells = [x if is_cell(x, width) else (None,) * width for x in outcomes]
        for (new, given), logs in zip(self._structure, self._logs, strict=True):
            total += list(map(logs.get, projected(cells, given + new), itertools.repeat(-math.inf)))
        return total

    def _cells(self, values: Cell = (), depth: int = 0) -> Iterator[tuple[Cell, int]]:
        """The possible cells, with their variables in the cliques' order and with whole weights."""
        row = self._factors[depth][project(values, self._separators[depth])]
        scale = self._scales[depth] // row._denominator
        parts: Any = row._weights.items()
        if depth + 1 == len(self._factors):
            return ((values + x, weight * scale) for x, weight in parts)
        return (
            (cell, weight * scale * rest)
            for x, weight in parts
            for cell, rest in self._cells(values + x, depth + 1)
        )

    @cached_property
    def _separators(self) -> list[Variables]:
        return [tuple(map(self._order.index, clique.given)) for clique in self._structure]

    @cached_property
    def _places(self) -> Variables:
        return tuple(map(self._order.index, range(len(self._order))))

    @cached_property
    def _scales(self) -> list[int]:
        return [math.lcm(*{row._denominator for row in rows.values()}) for rows in self._factors]

    @cached_property
    def _flat(self) -> Categorical | None:
        """The same distribution as one row, unless that is past the limits."""
        narrowest = (min(len(row._weights) for row in rows.values()) for rows in self._factors)
        if math.prod(narrowest) > limits.OUTCOMES:
            return None
        cells = dict(itertools.islice(self._cells(), limits.OUTCOMES + 1))
        if len(cells) > limits.OUTCOMES:
            return None
        weights = dict(zip(projected(cells, self._places), cells.values(), strict=True))
        return _reduced({x: weights[x] for x in in_order(weights)})

    @property
    def _table(self) -> Mapping[Outcome, int] | None:
        return self._flat._weights if self._flat else None

    def _row(self, context: Context) -> Pmf:
        return self._flat or self

    def _finite_rows(self) -> Mapping[Context, Categorical] | None:
        return {(): self._flat} if self._flat else None

    def outcomes(self) -> Iterator[Outcome]:
        if self._flat:
            return self._flat.outcomes()
        return (project(x, self._places) for x, _ in self._cells())

    def _likely(self, seen: Sequence[Outcome] = ()) -> list[Outcome]:
        return list(self._table or ())

    def _above(self, bound: float) -> list[Outcome]:
        return self._likely() or super()._above(bound)

    @cached_property
    def _key(self) -> Hashable:
        if self._flat:
            return self._flat._key
        return self._structure, tuple(frozenset(factor.items()) for factor in self._factors)

    def _sample(self, n: int, random: Rng) -> list[Any]:
        drawn: list[Any] = [()] * n
        for separator, factor in zip(self._separators, self._factors, strict=True):
            streams: Any = {given: row._stream(random) for given, row in factor.items()}
            drawn = [x + next(streams[project(x, separator)]) for x in drawn]
        return [project(x, self._places) for x in drawn]

    def _fields(self) -> Document:
        factors = [
            [[outcome_to_json(given), row._pairs()] for given, row in factor.items()]
            for factor in self._factors
        ]
        return {"variables": list(self._names), "margins": self.margins, "factors": factors}

    @classmethod
    def _from_fields(cls, fields: Document) -> Self:
        names, margins = fields["variables"], fields["margins"]
        used = [v for margin in margins for v in margin]
        if not (
            all(isinstance(name, str) for name in names)
            and all(map(is_natural, used))
            and set(used) == set(range(len(names)))
            and 1 < len(names) <= limits.VARIABLES
            and all(margins)
            and (structure := of_margins(margins))
            and len(structure) == len(fields["factors"])
        ):
            raise InputError("the variables, margins and factors make no decomposable model")
        factors: list[Factor] = []
        for clique, pairs in zip(structure, fields["factors"], strict=True):
            rows: Any = {x: Categorical._from_pairs(p) for x, p in pairs_from_json(pairs).items()}
            if set(rows) != set(reached(structure, factors)):
                raise InputError("a factor needs a row for each possible value of its separator")
            if not all(is_cell(x, len(clique.new)) for row in rows.values() for x in row._weights):
                raise InputError("a row's outcomes must have one value for each new variable")
            factors.append(rows)
        return cls(structure, factors, names)

    def _records(self) -> list[Record]:
        """A column for each variable."""
        names = [f"{name} (variable)" if name == "probability" else name for name in self._names]
        cells: Any = self._chances().items()
        return [dict(zip(names, x, strict=True), probability=float(p)) for x, p in cells]

    def _picture(self) -> Picture:
        cells = self._chances()
        return Bars(
            list(map(typed, cells)), list(map(float, cells.values())), "/".join(self._names)
        )

    def _term(self, clique: Clique, rows: Factor) -> str:
        head = " given ".join(
            "/".join(self._names[v] for v in variables) for variables in clique if variables
        )
        shown = [
            f"{typed(given)}: " * bool(given) + _odds(row)
            for given, row in itertools.islice(rows.items(), _SHOWN)
        ]
        more = [f"and {len(rows) - _SHOWN:,} more"] * (len(rows) > _SHOWN)
        return f"{head} ({'; '.join(shown + more)})"

    @property
    def _links(self) -> set[Variables]:
        """The pairs of variables that share a clique."""
        return {pair for m in self.margins for pair in itertools.combinations(sorted(m), 2)}

    def _contrast(self, guess: Model) -> str:
        if not isinstance(guess, Factored) or len(self._order) != len(guess._order):
            return ""

        def pairs(links: set[Variables]) -> str:
            return "; ".join(listing([self._names[v] for v in pair]) for pair in sorted(links))

        def values(variables: Variables, cell: Any) -> str:
            return f"{'/'.join(self._names[v] for v in variables)} = {typed(cell)}"

        added, dropped = self._links - guess._links, guess._links - self._links
        if added or dropped:
            return contrasts.joined(
                f"also links {pairs(added)}" * bool(added),
                f"does not link {pairs(dropped)}" * bool(dropped),
            )
        known = dict(zip(guess._structure, guess._factors, strict=True))
        changed = [
            (row._chances(), ours._chances(), clique, given)
            for clique, factor in zip(self._structure, self._factors, strict=True)
            for given, row in factor.items()
            if (ours := known.get(clique, {}).get(given, row)) != row
        ]
        if not changed:
            return ""
        theirs, old, clique, given = max(changed, key=lambda rows: contrasts.distance(*rows[:2]))
        said = contrasts.shift(theirs, old, lambda cell: values(clique.new, cell))
        where = f"given {values(clique.given, given)}, " if given else ""
        return where + said + contrasts.elsewhere(len(changed) - 1, "row")

    def _caption(self, width: int) -> str:
        text = str(self)
        return text if len(text) <= width else shorten(title(self._structure, self._names), width)

    def __str__(self) -> str:
        if len(self._structure) == 1:
            return str(self._factors[0][()])
        return " * ".join(map(self._term, self._structure, self._factors))

    def __repr__(self) -> str:
        return f"<{self}>"


def _reduced(weights: Mapping[Outcome, int]) -> Categorical:
    common = math.gcd(*weights.values())
    return Categorical._of({x: weight // common for x, weight in weights.items()})


def _odds(row: Categorical) -> str:
    cells: Any = row._weights
    if len(cells) > _SHOWN:
        return f"{len(cells):,} weights out of {row._denominator:,}"
    if len(cells) > _RATIO:
        return ", ".join(f"{typed(x)}={weight}" for x, weight in cells.items())
    labels = ":".join(map(typed, cells))
    weights = ":".join(map(str, cells.values()))
    return f"{labels} = {weights}" if len(cells) > 1 else f"always {labels}"
