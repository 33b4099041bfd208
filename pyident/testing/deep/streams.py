"""Streams whose counts follow a chosen path, and whose order is otherwise random.

Each row's outcomes come in shuffled blocks. At the end of a block its counts are the expected ones,
plus a detour if there is one. So chance gives a learner no excuse, and no luck either. Every such
stream has a positive probability under the model.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pyident.data.outcomes import Outcome
from pyident.support.arrays import Floats, Ints, Rng
from pyident.testing.deep.rows import Rows

SPACING, FINE = 2 ** (1 / 4), 2 ** (1 / 16)  # the ratios at which blocks end
_FIRST, _LARGEST = 16, 1 << 18


class Decoy(NamedTuple):
    """A row's frequencies are off by ``shift`` for so many visits, and then make up for it."""

    row: int
    shift: Floats
    visits: int
    back: float  # the visit by which the counts are the expected ones again

    def offset(self, visits: int) -> Floats:
        return self.shift * np.interp(visits, [0, self.visits, self.back], [0, self.visits, 0])


class Excursion(NamedTuple):
    """From the visit ``since`` on, one outcome's count is z standard deviations from its mean."""

    row: int
    p: Floats
    outcome: int
    z: float
    since: float

    def height(self, visits: float) -> float:
        """The number of standard deviations at this visit. Up to ``since`` it rises."""
        return abs(self.z) * math.sqrt(min(visits / self.since, 1))

    def offset(self, visits: int) -> Floats:
        own = self.p[self.outcome]
        direction = -self.p / (1 - own)
        direction[self.outcome] = 1
        size = self.height(visits) * math.sqrt(own * (1 - own) * visits)
        # Less half a count, so that rounding never takes it beyond z.
        return np.asarray(direction * math.copysign(max(size - 0.5, 0), self.z))


@dataclass(frozen=True)
class Stream:
    """A stream that can be read again and again. It iterates over its first ``length`` outcomes."""

    truth: Rows
    seed: int
    detour: Decoy | Excursion | None = None
    spacing: float = SPACING
    length: int = 0

    def __iter__(self) -> Iterator[Outcome]:
        outcomes = itertools.chain.from_iterable(block for _, block in self.blocks())
        return itertools.islice(outcomes, self.length)

    def blocks(self) -> Iterator[tuple[int, list[Outcome]]]:
        """Endless blocks, each with the visits so far to the row that it brings to its counts."""
        rows, random = self.truth.rows, np.random.default_rng(self.seed)
        lead = self.truth.lead() if self.detour is None else self.detour.row
        symbols = np.fromiter((x for row in rows for x in row.outcomes), object)
        led = _blocks(rows[lead].p, self.spacing, random, self.detour)
        if len(rows) == 1:
            yield from ((visits, symbols[block].tolist()) for visits, block in led)
        # The successors of a state are independent, so each row can be drawn by itself.
        firsts = np.cumsum([0, *(len(row.p) for row in rows)])
        visits = 0

        def cells(i: int) -> Iterator[list[int]]:
            nonlocal visits
            if i != lead:
                yield from ((b + firsts[i]).tolist() for _, b in _blocks(rows[i].p, FINE, random))
            for done, block in led:
                visits = done
                yield [*(block + firsts[i]).tolist(), -1]

        draws = [itertools.chain.from_iterable(cells(i)).__next__ for i in range(len(rows))]
        after, draw = [draws[move] for row in rows for move in row.moves], draws[0]
        while True:
            run = []
            while (cell := draw()) >= 0:
                run.append(cell)
                draw = after[cell]
            yield visits, symbols[np.array(run)].tolist()


def _blocks(
    p: Floats, spacing: float, random: Rng, detour: Decoy | Excursion | None = None
) -> Iterator[tuple[int, Ints]]:
    counts, visits, outcomes = np.zeros(len(p), int), 0, np.arange(len(p))
    while True:
        size = min(max(round(visits * (spacing - 1)), _FIRST), _LARGEST)
        visits += size
        wanted = p * visits if detour is None else p * visits + detour.offset(visits)
        added = _apportioned(np.maximum(wanted - counts, 0), size)
        counts += added
        yield visits, random.permutation(np.repeat(outcomes, added))


def _apportioned(weights: Floats, total: int) -> Ints:
    """Whole numbers with this total, by the method of largest remainders."""
    quotas = weights * (total / weights.sum())
    seats: Ints = quotas.astype(np.int64)
    seats[np.argsort(seats - quotas)[: total - seats.sum()]] += 1
    return seats
