"""A run as the statistics of one kind of segment: Poisson counts, categories or a chain."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

import numpy as np

from pyident import _core
from pyident.base.categorical import Categorical
from pyident.base.model import Model
from pyident.coding.codes import natural_prior
from pyident.data.encoding import used
from pyident.data.kinds import Data, Run
from pyident.data.outcomes import Outcome, is_natural, sort_key
from pyident.data.transitions import Context, transitions
from pyident.families.chains import MarkovChain
from pyident.families.laws import Poisson
from pyident.families.segments import locating
from pyident.families.segments.model import Segmented, cells_of
from pyident.forms.series import Rates, Rows, Series, gap_tail, indices, ln_gap_prior
from pyident.support import limits
from pyident.support.arrays import Ints
from pyident.support.information import entropy_bits

_PLAINLY, _SIGMAS = 7, 5  # bits; standard deviations


class Reading:
    """``order`` is a chain's order, 0 for categories, and None for Poisson counts."""

    def __init__(self, run: Run, order: int | None, effort: float = 1) -> None:
        self.run, self.order, self._effort = run, order, effort
        self.cells: list[tuple[Context, Outcome]] = []
        self.series: Series = Rates(run) if order is None else self._rows(np.ones(run.n, bool))

    def _rows(self, counted: np.ndarray) -> Rows:
        run, times = self.run, indices(self.run)
        cells, trace = cells_of(run, self.order or 0)
        limits.require(len(cells), limits.WALK, "pairs of a context and a symbol for segments")
        # A run's first symbols are left to the model. Some cell stays, for a table to have a width.
        full = [i for i, (context, _) in enumerate(cells) if len(context) == self.order] or [0]
        full.sort(key=lambda i: sort_key(cells[i]))
        self.cells, places = [cells[i] for i in full], np.zeros(len(cells), int)
        places[full] = range(len(full))
        rows = np.cumsum([0, *(a[0] != b[0] for a, b in pairwise(self.cells))])
        counted = counted & (times >= (self.order or 0))
        length = int(times.max()) + 1
        return Rows(places[trace[counted]], times[counted], rows, length, len(run.counts))

    @cached_property
    def predicted(self) -> Series:
        """The series on which ``ln_mixture`` bets.

        No alphabet is known in advance. So the mixture names how many symbols come up and when each
        does first, and leaves it to the member which symbol that is.
        """
        if self.order is None:
            return self.series
        firsts, counted = np.full(len(self.run.counts), self.run.n), np.ones(self.run.n, bool)
        np.minimum.at(firsts, self.run._codes, np.arange(self.run.n))
        counted[firsts] = False
        series, named = self._rows(counted), [len(firsts), *np.diff(np.sort(firsts)).tolist()]
        series.ln_header = math.fsum(math.log(natural_prior(number - 1)) for number in named)
        return series

    @cached_property
    def points(self) -> Ints:
        return locating.candidates(self.series, self._effort)

    @cached_property
    def proposals(self) -> list[list[int]]:
        """The changes with the highest posterior, then those of one change fewer and one more."""
        return self.located(None)

    def located(self, count: int | None) -> list[list[int]]:
        return locating.locate(self.series, self.points, locating.posterior(self.series), count)

    @cached_property
    def ln_mixture(self) -> float:
        """A lower bound on ln of the data's probability under a fixed mixture of all segmentations.

        Each segment is the last with probability 1/2. The sum is over changes near the best ones.
        """
        series, points, best = self.predicted, self.points, np.array(self.proposals[0], np.int64)
        if len(points) <= (n := series.length):
            reach = locating.most_points(series) // (2 * len(best) + 1)
            near = np.clip(best[:, None] + np.arange(-reach, reach + 1), 0, n)
            points = np.union1d(near, [0, n])
        table = locating.pair_scores(series, points, locating.posterior(series))
        table[:-1, -1] += np.log1p(gap_tail(n - points[:-1])) - ln_gap_prior(1)
        sums = np.zeros(len(points))
        for i in range(1, len(points)):
            sums[i] = np.logaddexp.reduce(sums[:i] + table[:i, i])
        return float(sums[-1]) + series.ln_header

    def pieces(self, changes: Sequence[int]) -> Iterator[Run]:
        """Each segment of the runs, with the symbols before it that a chain remembers."""
        for first, last in pairwise([0, *changes, self.series.length]):
            start, parts = max(first - (self.order or 0), 0), self.run._parts()
            yield Run._of(used(self.run._symbols, p[start:last]) for p in parts if len(p) > first)

    def fitted(self, changes: Sequence[int]) -> Segmented:
        """The model with these changes that has each segment's own frequencies or mean."""
        return Segmented(changes, map(self._fitted, self.pieces(changes)))

    def _fitted(self, piece: Run) -> Model:
        if self.order is None:
            total = sum(x * times for x, times in piece.counts.items() if is_natural(x))
            return Poisson(Fraction(total, piece.n) or Fraction(1, 1000 * piece.n))
        if not self.order:
            return Categorical(piece.counts)
        return _chain(piece, self.order)


def _chain(piece: Run, order: int) -> MarkovChain:
    """The chain of the piece's transition counts.

    A state that nothing has followed leads on as if its run began again.
    """
    circles = [np.resize(part, len(part) + order) for part in piece._parts()]
    closed = Run._of((list(piece._symbols), circle) for circle in circles)
    counted, around = transitions(piece, order).rows, transitions(closed, order)
    table = {**around.rows, **counted}
    rows = {context: Categorical(counts) for context, counts in table.items()}
    return MarkovChain._of(rows, Categorical(around.starts))


def are_counts(run: Data) -> bool:
    return all(is_natural(x) and x <= limits.COUNT for x in run.counts)


def picked(run: Run, effort: float = 1) -> Reading:
    """The run as Poisson counts, unless it holds other symbols or that form plainly fails."""
    counts = are_counts(run) and run._symbols[-1] not in (0, 1)
    if counts and not _fails(reading := Reading(run, None, effort)):
        return reading
    return Reading(run, 0, effort)


def _fails(reading: Reading) -> bool:
    """Whether, within the best segments, the counts are far too spread or an urn beats Poisson."""
    leads, spread, variance = np.zeros(8), 0.0, 0.0
    for piece in reading.pieces(reading.proposals[0]):
        values, counts = np.array(list(piece.counts.items()), float).T
        if mean := float(values @ counts) / piece.n:
            log2 = _core.ln_poisson(values, mean) / math.log(2)
            kl_bits = -float(counts @ log2) - entropy_bits(piece.counts.values())
            urns = _core.dirichlet_kl_bits(counts, log2, [len(counts)], 4.0 ** np.arange(1, 9))
            leads += kl_bits - urns
            spread += float(counts @ (values - mean) ** 2) / mean - (piece.n - 1)
            variance += 2 * piece.n
    return bool(leads.max() > _PLAINLY or spread > _SIGMAS * math.sqrt(variance))
