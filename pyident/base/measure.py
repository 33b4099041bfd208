"""The contract of a measure on sequences."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from pyident.base.model import Model
from pyident.base.pmf import Pmf
from pyident.base.showing import STEPS, Record, Rows, row_records
from pyident.base.views import Step
from pyident.data.kinds import Run, as_data
from pyident.data.outcomes import Outcome, as_outcome, show
from pyident.data.transitions import Context, Sample, needs_order
from pyident.drawing.diagram import Arrow, Diagram, Node, chance
from pyident.drawing.pictures import Picture
from pyident.support.arrays import Floats, Rng
from pyident.support.errors import ImpossiblePrefixError, InputError
from pyident.support.information import entropy_bits
from pyident.support.rationals import log2
from pyident.support.steps import Steps, attempt, finish
from pyident.support.words import quote

_PREFIXES, _SYMBOLS = 15, 32  # the most that are shown of a measure that has no table


class Measure(Model):
    """A distribution over endless sequences. Your own needs only ``approx`` of a prefix.

    The prefix comes as a tuple. Define ``outcomes`` too unless the symbols are natural numbers.
    A ``StatefulMeasure`` is much faster on long runs.

    >>> class Urn(Measure):
    ...     def outcomes(self):
    ...         return iter("ab")
    ...     def approx(self, x, eps):
    ...         return Fraction(1, (len(x) + 1) * math.comb(len(x), x.count("a")))
    >>> Urn().next("aa").approx("a", Fraction(1, 1000))
    Fraction(3, 4)
    """

    def next(self, prefix: Iterable[Any]) -> Pmf:
        """The distribution of the symbol after ``prefix``."""
        prefix = as_prefix(prefix)
        row = finish(self._after(prefix))
        if row is None:
            raise impossible(prefix)
        return row

    def log2prob(self, data: Any) -> float:
        return math.fsum(map(self._log2_prefix, as_run(data).sequences))

    def surprisal(self, data: Any) -> Floats:
        """The bits that each symbol takes. From an impossible symbol on, they are infinite."""
        bits: list[float] = []
        for sequence in as_run(data).sequences:
            own = [0 - log2 for _, log2, _ in self._follow(sequence)]
            bits += own + [math.inf] * (len(sequence) - len(own))
        return np.array(bits)

    def _follow(self, symbols: Iterable[Outcome]) -> Iterator[Step]:
        """The predictor's steps, up to the first that is impossible."""
        state = self._start()
        for symbol in symbols:
            _, log2, state = step = self._advance(state, symbol)
            yield step
            if log2 == -math.inf:
                return

    def _start(self) -> Any:
        """With only ``approx`` to go by, a state is the whole prefix and log2 of its mass."""
        return (), 0.0

    def _advance(self, state: Any, token: Outcome) -> Step:
        after = self._log2_prefix(prefix := (*state[0], token))
        return None, after - state[1], (prefix, after)

    def _mass(self, prefix: Context) -> Steps[Fraction]:
        return self._read_closely(prefix, 1000 + 64 * len(prefix))

    def _log2_prefix(self, prefix: Context) -> float:
        return log2(finish(self._mass(prefix)))

    def _after(self, prefix: Context) -> Steps[Pmf | None]:
        mass = yield from self._mass(prefix)
        return Conditional(self, prefix, mass) if mass else None

    def _shown_rows(self) -> Rows:
        """The rows after the likeliest prefixes, as far as a bounded number of steps reaches."""
        symbols = list(itertools.islice(self.outcomes(), _SYMBOLS))
        rows: dict[Context, dict[Outcome, float]] = {}
        waiting: dict[Context, Fraction] = {(): Fraction(1)}
        while waiting and len(rows) < _PREFIXES:
            mass = waiting.pop(prefix := max(waiting, key=waiting.__getitem__))
            rows[prefix] = {}
            for x in symbols:
                if not (after := attempt(self._mass((*prefix, x)), STEPS)[1]):
                    return rows
                if after[0]:
                    waiting[*prefix, x], rows[prefix][x] = after[0], float(after[0] / mass)
        return rows

    def _records(self) -> list[Record]:
        return row_records(self._shown_rows())

    def _picture(self) -> Picture:
        names: dict[Context, str] = {(): "n0"}
        arrows = []
        for prefix, row in self._shown_rows().items():
            for x, p in row.items():
                names[*prefix, x] = head = f"n{len(names)}"
                arrows.append(Arrow(names[prefix], head, chance(p), float(p)))
        nodes = [Node(n, show(c[-1])) if c else Node(n, shape="point") for c, n in names.items()]
        return Diagram(nodes, arrows, "the likeliest beginnings of a run")

    def _kl_bits(self, sample: Sample) -> float:
        return -self.log2prob(sample) - entropy_bits(sample.counts.values())

    def _halts_on(self, sample: Sample) -> Steps[None]:
        for sequence in as_run(sample).sequences:
            yield from self._mass(sequence)

    def _surprisal_within(self, run: Run, steps: int) -> Floats:
        if not self._stepwise:
            return self.surprisal(run)
        (sequence,), sums = run.sequences, [0.0]
        while len(sums) <= len(sequence) and sums[-1] < math.inf:
            if not (mass := attempt(self._mass(sequence[: len(sums)]), steps)[1]):
                break
            sums.append(0 - log2(mass[0]))
        return np.diff(sums)

    def _sample(self, n: int, random: Rng) -> list[Any]:
        sequence: list[Any] = []
        for _ in range(n):
            sequence += self.next(sequence)._sample(1, random)
        return sequence


@dataclass(frozen=True)
class Conditional(Pmf):
    """The next symbol of a measure that is known only by the probabilities of prefixes."""

    measure: Measure
    prefix: Context
    mass: Fraction  # the prefix's probability, to 13 digits

    def approx(self, x: Any, eps: Fraction) -> Fraction:
        return self._approx_by_steps(x, eps)

    def approx_steps(self, x: Any, eps: Fraction) -> Steps[Fraction]:
        fine = self.mass * min(Fraction(eps), Fraction(1)) / 8
        whole = yield from self.measure._read(self.prefix, fine)
        part = yield from self.measure._read((*self.prefix, x), fine)
        return min(part / whole, Fraction(1))

    def prob(self, x: Any) -> Any:
        return self.measure.prob((*self.prefix, x)) / self.measure.prob(self.prefix)

    def outcomes(self) -> Iterator[Outcome]:
        return self.measure.outcomes()

    @property
    def _stepwise(self) -> bool:
        return self.measure._stepwise

    def _lists(self, seen: Iterable[Outcome]) -> bool:
        return self.measure._lists(seen)


def as_prefix(prefix: Iterable[Any]) -> Context:
    if not isinstance(prefix, Iterable):
        raise InputError(f"a prefix is a sequence of symbols, not {quote(prefix)}")
    return tuple(map(as_outcome, prefix))


def as_run(data: Any) -> Run:
    run = as_data(data, ordered=True)
    if not isinstance(run, Run):
        raise needs_order()
    return run


def impossible(prefix: Context) -> ImpossiblePrefixError:
    return ImpossiblePrefixError(f"nothing can follow {quote(prefix)}: it has probability 0")
