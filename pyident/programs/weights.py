"""A program's values as the weights of symbols. The kernel answers where 64 bits are enough."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyident import _core
from pyident.programs.evaluation import Inputs, Past, evaluate
from pyident.programs.language import Op, number
from pyident.programs.program import Program, as_program
from pyident.programs.tables import NOTHING
from pyident.support import limits
from pyident.support.arrays import Codes, Floats, Rng
from pyident.support.errors import InputError
from pyident.support.rationals import as_whole, log2_ratio
from pyident.support.steps import Steps, attempt

_FASTER = 16  # steps of the kernel that a budget counts as one
_DONE, _OUT_OF_STEPS = 0, 1


def as_bound(steps: Any) -> Program | None:
    """A time bound: a number of steps, or a primitive recursive program that gives it from n."""
    if steps is None:
        return None
    if not isinstance(steps, str | Program):
        return Program._of(number(as_whole(steps, "steps", 1, limits.PROGRAM_STEPS)))
    if not (bound := as_program(steps)).is_primitive_recursive:
        raise InputError("a time bound must halt, so it cannot use least")
    if bound._memory or not bound._ops.isdisjoint([Op.X, Op.EARLIER, Op.COUNT, Op.GIVEN]):
        raise InputError(f"a time bound can read only n, unlike {bound}")
    return bound


@dataclass(frozen=True)
class Weights:
    """The rows of weights that a program gives to an alphabet.

    With a ``bound``, a value that runs out of steps is 0. All zeros give the uniform row.
    """

    program: Program
    size: int  # of the alphabet
    bound: Program | None

    @property
    def may_be_slow(self) -> bool:
        return self.bound is None and not self.program._ops.isdisjoint([Op.LOOP, Op.POW])

    def _allowed(self, n: int) -> int:
        return self._allowances(range(n, n + 1))[0]

    def _allowances(self, places: range) -> list[int]:
        """The steps allowed at each place, or one number for all.

        A bound is cut at the limit on steps, and to reach that limit is an error.
        """
        if (bound := self.bound) is None:
            return [limits.PROGRAM_STEPS]
        inputs = [(n, 0, 0) for n in (places if Op.N in bound._ops else [0])]
        found = _core.evaluate(bound._tokens, _core.Scene(NOTHING, 1, NOTHING), inputs, 1024)
        exact = (
            bound(n) if failed else v for (n, _, _), (v, failed) in zip(inputs, found, strict=True)
        )
        return [min(steps, limits.PROGRAM_STEPS) for steps in exact]

    def row_steps(self, calls: Sequence[Inputs]) -> Steps[list[int]]:
        row = []
        for inputs in calls:
            steps = evaluate(self.program._node, inputs)
            if self.bound is None:
                row.append((yield from steps))
            else:
                allowed = self._allowed(inputs.n)
                _, value = attempt(steps, allowed + 1)
                if not value and allowed == limits.PROGRAM_STEPS:
                    raise self.program._too_slow(allowed)
                row += value or [0]
        return row if any(row) else [1] * len(row)

    def row(self, calls: Sequence[Inputs]) -> list[int]:
        for row in attempt(self.row_steps(calls), limits.PROGRAM_STEPS + 1)[1]:
            return row
        raise self.program._too_slow(limits.PROGRAM_STEPS)

    def after(self, past: Past) -> list[Inputs]:
        """The calls that give the row after these symbols."""
        return [Inputs(len(past), x, past) for x in range(self.size)]

    def rows(self, codes: Codes, start: int = 0) -> Iterator[list[int]]:
        """The exact row at each position, from ``start`` to the one after the last symbol."""
        scene, past = _core.Scene(codes, self.size, NOTHING), Past()
        for n in range(start, len(codes) + 1):
            inputs = [(n, n, x) for x in range(self.size)]
            found = _core.evaluate(self.program._tokens, scene, inputs, steps := self._allowed(n))
            cut = _OUT_OF_STEPS if steps < limits.PROGRAM_STEPS else _DONE
            if any(status not in (_DONE, cut) for _, status in found):
                past += codes[len(past) : n].tolist()
                yield self.row(self.after(past))
            else:
                row = [value for value, _ in found]
                yield row if any(row) else [1] * self.size

    def surprisal(self, codes: Codes, budget: int | None = None) -> Floats:
        """The bits of each symbol, or only of those that a ``budget`` of steps reaches.

        A larger budget never reaches less far.
        """
        limited = budget is not None and self.bound is None
        steps = [min((budget or 0) // _FASTER, limits.PROGRAM_STEPS)] if limited else None
        bits = _core.program_surprisal(
            self.program._tokens,
            _core.Scene(codes, self.size, NOTHING),
            np.array(steps or self._allowances(range(len(codes))), np.uint64),
            0 if self.bound is None else limits.PROGRAM_STEPS,
        )
        done = len(bits) - int(np.isnan(bits).sum())
        past = Past(codes[:done].tolist() if done < len(bits) else [])
        for n in range(done, len(bits)):
            if budget is None:
                row = self.row(self.after(past))
            else:
                taken, found = attempt(self.row_steps(self.after(past)), budget)
                if not found:
                    return bits[:n]
                (row,), budget = found, budget - taken
            past.append(int(codes[n]))
            bits[n] = 0 - log2_ratio(row[past[-1]], sum(row))
        return bits

    def sample(self, n: int, random: Rng) -> list[int]:
        points = random.random(n)
        steps = np.array(self._allowances(range(n)), np.uint64)
        tokens, lenient = self.program._tokens, 0 if self.bound is None else limits.PROGRAM_STEPS
        past = Past(_core.program_sample(tokens, self.size, points, steps, lenient).tolist())
        for point in points[len(past) :].tolist():
            row = self.row(self.after(past))
            left, symbol = math.floor(point * 2**53) * sum(row) >> 53, 0
            while (left := left - row[symbol]) >= 0:
                symbol += 1
            past.append(symbol)
        return past
