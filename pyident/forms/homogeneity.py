"""The test that rows of counts share one distribution, within each of several strata.

Independence, conditional independence, "the same in every group" and the order of a Markov chain
are all of this kind.
"""

import math
from collections.abc import Hashable, Iterable, Iterator

import numpy as np

from pyident import _core
from pyident.base.form import Evidence
from pyident.forms.urns import as_evidence, ln_sum, urns_for
from pyident.support.arrays import Floats, Ints, Rng

_NEGLIGIBLE = 12  # nats
_ROUNDS = 60
_SIMULATIONS, _FEWEST, _DRAWS = 1999, 199, 2_000_000
_EXACT = 10**9  # NumPy's hypergeometric sampler takes smaller counts only


class Homogeneity:
    """Takes cells as (stratum, row, outcome, count). Repeated cells add up."""

    def __init__(self, cells: Iterable[tuple[Hashable, Hashable, Hashable, int]]) -> None:
        strata: dict[Hashable, dict[Hashable, dict[Hashable, int]]] = {}
        for stratum, row, outcome, count in cells:
            if count:
                counts = strata.setdefault(stratum, {}).setdefault(row, {})
                counts[outcome] = counts.get(outcome, 0) + count
        # Which rows a stratum will have is not known in advance, so one with a single row counts.
        self.strata = strata
        rows = [row for stratum in strata.values() for row in stratum.values()]
        self._counts = np.array([count for row in rows for count in row.values()], float)
        self._rows = np.cumsum(list(map(len, rows)), dtype=np.int64)
        self._ends = np.cumsum(list(map(len, strata.values())), dtype=np.int64)
        columns: list[int] = []
        for own in strata.values():
            index: dict[Hashable, int] = {}
            columns += (index.setdefault(x, len(index)) for row in own.values() for x in row)
        self._columns = np.array(columns, np.int32)

    def evidence(self) -> Evidence:
        """Each row has its own urn, centred on the stratum's distribution, and all urns have the
        same number of balls. Each number's least ratio is found apart, which can only lower the
        mixture's; a tangent plane certifies it."""
        n = self._counts.sum()
        kappas, weights = urns_for(self._counts.max(initial=1))
        table = self._counts, self._columns, self._rows, self._ends
        low = np.full(len(kappas), -math.inf)
        high = weights + [_core.ln_least_urn_ratio(*table, kappa, 0)[1] for kappa in kappas]
        for i in np.argsort(-high).tolist():
            if high[i] > low.max() - _NEGLIGIBLE:
                bounds = _core.ln_least_urn_ratio(*table, kappas[i], _ROUNDS)
                low[i], high[i] = weights[i] + np.array(bounds)
        return as_evidence(float(ln_sum(low)), float(ln_sum(high)), n)

    def p_value(self) -> float | None:
        """The share of random tables with the same margins whose G² is as large, or None if the
        tables are too large to draw."""
        shapes: dict[tuple[int, int], list[list[list[int]]]] = {}
        work = 1
        for stratum in self.strata.values():
            outcomes = {x: None for row in stratum.values() for x in row}
            if len(stratum) > 1 and len(outcomes) > 1:
                if (work := work + len(stratum) * len(outcomes)) > _DRAWS // _FEWEST:
                    return None
                table = [[row.get(x, 0) for x in outcomes] for row in stratum.values()]
                shapes.setdefault((len(stratum), len(outcomes)), []).append(table)
        simulations, random = min(_SIMULATIONS, _DRAWS // work), np.random.default_rng(0)
        observed, drawn = 0.0, np.zeros(simulations)
        for tables in map(np.array, shapes.values()):
            rows, columns = tables.sum(axis=2), tables.sum(axis=1)
            expected = rows[:, :, None] * (columns / rows.sum(axis=1, keepdims=True))[:, None]
            observed += _core.deviance(tables, expected).sum()
            for i, j, counts in _random_cells(rows, columns, simulations, random):
                drawn += _core.deviance(counts, expected[:, i, j]).sum(axis=1)
        return monte_carlo_p(observed, drawn)


def monte_carlo_p(observed: float, drawn: Floats) -> float:
    """The observed statistic counts as one of the draws, so the p-value is never 0."""
    return (1 + int((drawn >= observed * (1 - 1e-9)).sum())) / (1 + len(drawn))


def _random_cells(
    rows: Ints, columns: Ints, simulations: int, random: Rng
) -> Iterator[tuple[int, int, Ints]]:
    """Each cell's place, and its counts by [simulation, stratum] in tables with these margins."""
    left = np.tile(columns, (simulations, 1, 1))
    for i in range(rows.shape[1]):
        wanted, later = np.tile(rows[:, i], (simulations, 1)), left.sum(axis=2)
        for j in range(columns.shape[1]):
            later = later - left[..., j]
            counts = _hypergeometric(left[..., j], later, wanted, random)
            wanted, left[..., j] = wanted - counts, left[..., j] - counts
            yield i, j, counts


def _hypergeometric(good: Ints, bad: Ints, drawn: Ints, random: Rng) -> Ints:
    if max(good.max(), bad.max()) < _EXACT:
        return random.hypergeometric(good, bad, drawn)
    total = np.maximum(good + bad, 2).astype(float)
    mean = drawn * (good / total)
    counts = random.normal(mean, np.sqrt(mean * (bad / total) * (total - drawn) / (total - 1)))
    return np.asarray(
        np.clip(
            counts.round().astype(np.int64), np.maximum(drawn - bad, 0), np.minimum(good, drawn)
        )
    )
