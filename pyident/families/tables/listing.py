"""The list of all products of rows on declared levels, in bands of one bit of code length."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from pyident.base.categorical import Categorical
from pyident.coding.rows import RowList
from pyident.families.tables.model import Cell, Factor, Factored, Levels, reached
from pyident.families.tables.structure import Structure, Variables


def members(levels: Levels, codes: Mapping[Structure, float]) -> Iterator[Factored]:
    """Each distribution once. ``codes`` has the structures with their code lengths."""

    @cache
    def row_list(new: Variables) -> RowList:
        return RowList(list(itertools.product(*(levels[v] for v in new))))

    def rows(new: Variables, room: float) -> Iterator[tuple[float, Categorical]]:
        constant = all(len(levels[v]) == 1 for v in new)
        return itertools.islice(row_list(new).under(room), 1 if constant else None)

    def fillings(
        new: Variables, givens: Sequence[Cell], room: float
    ) -> Iterator[tuple[float, Factor]]:
        half = len(givens) // 2
        if not half:
            yield from ((bits, {givens[0]: row}) for bits, row in rows(new, room))
            return
        reserved = row_list(new).least * (len(givens) - half)
        for bits, first in fillings(new, givens[:half], room - reserved):
            for more, second in fillings(new, givens[half:], room - bits):
                yield bits + more, first | second

    def products(structure: Structure, factors: list[Factor], room: float) -> Iterator[Factored]:
        if len(factors) == len(structure):
            if room < 1.5:  # the others were in an earlier band
                yield Factored(structure, factors)
            return
        clique, *later = structure[len(factors) :]
        reserved = sum(row_list(new).least for new, _ in later)
        for bits, factor in fillings(clique.new, reached(structure, factors), room - reserved):
            yield from products(structure, [*factors, factor], room - bits)

    listed: set[Factored] = set()
    for band in itertools.count(1):
        for structure, bits in codes.items():
            for model in products(structure, [], band - bits):
                if model not in listed:
                    listed.add(model)
                    yield model
        if listed and all(len(own) == 1 for own in levels):
            return
