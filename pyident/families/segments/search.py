"""From change points to exact members: each segment's best law, and the mass of nearby indices."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from pyident.base.family import Family
from pyident.base.model import Model
from pyident.base.search import Budget, Candidate, SearchResult, ranked
from pyident.families.segments.model import Segmented, cells_of
from pyident.families.segments.reading import Reading
from pyident.forms.series import indices, ln_gap_prior
from pyident.support.arrays import Floats
from pyident.support.information import logsumexp


def search(
    reading: Reading,
    family: Family,
    count: int | None,
    budget: Budget,
    bits: Callable[[Model], float],
) -> SearchResult:
    """The best members found, and the pooled cost of those that differ a little from the best."""
    known: dict[tuple[int, int], SearchResult] = {}
    inner = replace(budget, keep=max(budget.keep, 3))

    def scored(model: Segmented) -> Candidate:
        cost = bits(model) + model._kl_bits(reading.run)
        return Candidate(model, cost, cost, "Segments")

    found: list[tuple[Candidate, Segmented, list[SearchResult]]] = []
    for changes in reading.proposals if count is None else reading.located(count):
        spans = list(pairwise([0, *changes, reading.series.length]))
        for span, piece in zip(spans, reading.pieces(changes), strict=True):
            known[span] = known.get(span) or family._search(piece, inner)
        if members := _members(parts := [known[span] for span in spans]):
            found.append((scored(model := Segmented(changes, members)), model, parts))
    if not found:
        return SearchResult()
    best, model, parts = min(found, key=lambda item: item[0].cost)
    candidates = [candidate for candidate, _, _ in found]
    others = [candidate.cost for candidate in candidates if candidate is not best]
    # The product of these masses is at least that of the models that differ in one respect.
    examined = best.cost - sum(max(part.cost - part.examined, 0) for part in parts if budget.weigh)
    moved, rivals = list(model.changes), []
    for i, (first, leads) in enumerate(_shifts(reading, model)):
        examined -= float(np.logaddexp2.reduce(leads))
        moved[i], top = first + int(leads.argmax()), leads.max()
        leads[leads.argmax()] = -np.inf
        rivals.append((top - leads.max(), i, first + int(leads.argmax())))
    nearby = [moved]
    if rivals:
        _, i, index = min(rivals)
        nearby.append([*moved[:i], index, *moved[i + 1 :]])
    candidates += [scored(Segmented(changes, model.members)) for changes in nearby]
    distinct = {candidate.model: candidate for candidate in candidates}
    return SearchResult(ranked(distinct.values()), examined=logsumexp([examined, *others]))


def _members(parts: list[SearchResult]) -> list[Model]:
    """The cheapest choice of one candidate for each segment in which neighbours differ."""
    paths: list[tuple[float, list[Model]]] = [(0.0, [])]
    for part in parts:
        earlier, paths = sorted(paths, key=lambda path: path[0]), []
        for model, cost, _, _ in part.candidates:
            for before, members in earlier:
                if model not in members[-1:]:
                    paths.append((before + cost, [*members, model]))
                    break
    return min(paths, key=lambda path: path[0])[1] if paths else []


def _shifts(reading: Reading, model: Segmented) -> list[tuple[int, Floats]]:
    """For each change: a first index, and the bits that moving it there or further on would save.

    A change moves at most halfway to another one.
    """
    cells, trace = cells_of(reading.run, model._order)
    times, n, changes = indices(reading.run), reading.series.length, model.changes
    order = np.argsort(times, kind="stable")
    times, trace = times[order], trace[order]
    walls = [1, *((a + b + 1) // 2 for a, b in pairwise(changes)), n]
    ends, found = [0, *changes], []
    for i, index in enumerate(changes):
        first, last = walls[i], walls[i + 1]
        window = slice(*times.searchsorted([first, last - 1]))
        left, right = (
            np.maximum(model._log2_cells([(segment, *cell) for cell in cells]), -1e4)
            for segment in (i, i + 1)
        )
        steps = np.bincount(times[window] - first, (left - right)[trace[window]], last - 1 - first)
        points = np.arange(first, last)
        gaps = [points - ends[i], *(after - points for after in changes[i + 1 : i + 2])]
        leads = np.append(0, steps.cumsum()) + sum(map(ln_gap_prior, gaps)) / math.log(2)
        found.append((first, leads - leads[index - first]))
    return found
