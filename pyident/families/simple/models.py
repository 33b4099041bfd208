"""Models whose weights are the values of a program."""

import itertools
import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from pyident.base.categorical import Categorical
from pyident.base.measure import Measure, as_prefix, as_run, impossible
from pyident.base.model import Canonical
from pyident.base.pmf import FloatPmf
from pyident.base.saving import Document, outcome_from_json, outcome_to_json
from pyident.base.views import Step
from pyident.data.encoding import Symbols
from pyident.data.kinds import Run
from pyident.data.outcomes import Outcome, as_alphabet, show
from pyident.data.transitions import Context, Sample
from pyident.families.simple.machines import as_machine
from pyident.programs.evaluation import Inputs, Past
from pyident.programs.language import Op
from pyident.programs.program import Program, as_program
from pyident.programs.weights import Weights, as_bound
from pyident.support.arrays import Codes, Floats, Rng
from pyident.support.errors import InputError
from pyident.support.rationals import as_tolerance, log2, log2_ratio, product
from pyident.support.steps import Steps, attempt
from pyident.support.words import shorten

_PROMPT = 200  # steps for each outcome, within which a pmf counts as a plain table


class Simple(Canonical):
    """A model that is given by a program, an alphabet and perhaps a time bound."""

    _unread: ClassVar[frozenset[Op]]  # what a program of this kind has no use for
    _unread_names: ClassVar[str]

    def __init__(
        self, program: Program | str, alphabet: Iterable[Any], *, steps: Any = None
    ) -> None:
        self._alphabet = as_alphabet(alphabet)
        self._weights = Weights(as_program(program), len(self._alphabet), as_bound(steps))
        if fault := self._fault(self.program, self._weights.bound):
            raise InputError(fault)

    @classmethod
    def _fault(cls, program: Program, bound: Program | None) -> str:
        if bound is None and not program.is_primitive_recursive:
            return "a program with least may never halt: give it a time bound, as in steps=1000"
        if not cls._unread.isdisjoint(program._ops):
            return f"the program of a {cls.__name__} cannot read {cls._unread_names}"
        return ""

    @property
    def program(self) -> Program:
        return self._weights.program

    def outcomes(self) -> Iterator[Outcome]:
        return iter(self._alphabet)

    def _categorical(self, row: Sequence[int]) -> Categorical:
        pairs = zip(self._alphabet, row, strict=True)
        return Categorical._scaled({symbol: weight for symbol, weight in pairs if weight})

    @cached_property
    def _key(self) -> Hashable:
        return self._kind, self._alphabet, self._weights

    def _fields(self) -> Document:
        bound = self._weights.bound
        return {
            "program": str(self.program),
            "alphabet": [outcome_to_json(symbol) for symbol in self._alphabet],
            "steps": bound and str(bound),
        }

    @classmethod
    def _from_fields(cls, fields: Document) -> Self:
        alphabet = [outcome_from_json(symbol) for symbol in fields["alphabet"]]
        if list(as_alphabet(alphabet)) != alphabet:
            raise InputError("the alphabet of a program is not in sorted order")
        return cls(fields["program"], alphabet, steps=fields["steps"])

    def _said(self, variable: str) -> str:
        places = ", ".join(f"{i} for {show(x)}" for i, x in enumerate(self._alphabet[:12]))
        more = ", ..." * (len(self._alphabet) > 12)
        bound = f", within {self._weights.bound} steps" * (self._weights.bound is not None)
        return f"the weights {self.program}{bound} ({variable} is {shorten(places, 200)}{more})"

    def __repr__(self) -> str:
        bound = self._weights.bound
        steps = f", steps={str(bound)!r}" * (bound is not None)
        return f"{type(self).__name__}({str(self.program)!r}, {list(self._alphabet)}{steps})"


class SimplePmf(Simple, FloatPmf):
    """The n-th outcome of the sorted alphabet, from 0, has the weight ``program(n)``.

    With ``steps``, a number or a program in n, the program may use ``least``, and a value that
    takes longer is 0. If all the weights are 0, the outcomes are equally likely.

    >>> SimplePmf("n * n + 1", "abc").prob("c")
    Fraction(5, 8)
    """

    _kind = "simple_pmf"
    _unread = frozenset([Op.X, Op.EARLIER, Op.COUNT, Op.GIVEN])
    _unread_names = "x, s, count or y"

    @property
    def _calls(self) -> list[Inputs]:
        return [Inputs(n) for n in range(len(self._alphabet))]

    @cached_property
    def _whole(self) -> Categorical:
        return self._prompt or self._categorical(self._weights.row(self._calls))

    @cached_property
    def _prompt(self) -> Categorical | None:
        steps = _PROMPT * len(self._alphabet)
        _, rows = attempt(self._weights.row_steps(self._calls), steps)
        return self._categorical(rows[0]) if rows else None

    def prob(self, x: Any) -> Fraction:
        return self._whole.prob(x)

    def approx(self, x: Any, eps: Fraction) -> Fraction:
        return self.prob(x)

    def approx_steps(self, x: Any, eps: Fraction) -> Steps[Fraction]:
        row = self._prompt or self._categorical((yield from self._weights.row_steps(self._calls)))
        return row.prob(x)

    def _read_closely(self, x: Any, depth: int) -> Steps[Fraction]:
        return self.approx_steps(x, Fraction(0))

    @property
    def _stepwise(self) -> bool:
        return self._prompt is None

    def _identity(self) -> Hashable:
        return self._prompt or self

    def _finite_rows(self) -> dict[Context, Categorical] | None:
        return None if self._prompt is None else {(): self._prompt}

    def _log2(self, outcomes: Sequence[Outcome]) -> Floats:
        return self._whole._log2(outcomes)

    def _kl_bits(self, sample: Sample) -> float:
        return self._whole._kl_bits(sample)

    def _sample(self, n: int, random: Rng) -> list[Any]:
        return self._whole._sample(n, random)

    def __str__(self) -> str:
        return self._said("n")


class SimpleMeasure(Simple, Measure):
    """After the n symbols s, the x-th symbol of the sorted alphabet has the program's value as its
    weight. ``steps`` and weights that are all 0 are as in ``SimplePmf``.

    >>> urn = SimpleMeasure("count(x) + 1", "ab")
    >>> urn.prob("aab"), urn.next("aab").prob("a")
    (Fraction(1, 12), Fraction(3, 5))
    """

    _kind = "simple_measure"
    _unread = frozenset([Op.GIVEN])
    _unread_names = "y"

    @cached_property
    def _places(self) -> dict[Outcome, int]:
        return Symbols(self._alphabet).index

    def _identity(self) -> Hashable:
        return self._moves_key

    @cached_property
    def _moves_key(self) -> Hashable:
        machine = as_machine(self._weights, self._alphabet)
        return self._key if machine is None else machine._identity()

    def _encoded(self, symbols: Iterable[Outcome]) -> Codes:
        """Each symbol's place in the alphabet, or -1 for a foreign one."""
        return np.array([self._places.get(symbol, -1) for symbol in symbols], np.int32)

    def _bits(self, codes: Codes, budget: int | None = None) -> Floats:
        known = int(np.append(codes, -1).argmin())
        bits = self._weights.surprisal(codes[:known], budget)
        if len(bits) == known or np.isinf(bits).any():
            bits = np.append(bits, np.full(len(codes) - len(bits), math.inf))
        return np.where(np.logical_or.accumulate(np.isinf(bits)), math.inf, bits)

    def _runs(self, data: Any) -> Iterator[Codes]:
        run = as_run(data)
        return map(self._encoded(run._symbols).take, run._parts())

    def surprisal(self, data: Any) -> Floats:
        return np.concatenate([self._bits(codes) for codes in self._runs(data)])

    def log2prob(self, data: Any) -> float:
        return 0 - float(self.surprisal(data).sum())

    def _log2_prefix(self, prefix: Context) -> float:
        return 0 - float(self._bits(self._encoded(prefix)).sum())

    def _start(self) -> Past:
        return Past()

    def _advance(self, state: Past, token: Outcome) -> Step:
        row = [*self._weights.row(self._weights.after(state)), 0]  # the last is a foreign symbol's
        state.append(self._places.get(token, -1))
        return None, log2_ratio(row[state[-1]], sum(row)), state

    def _surprisal_within(self, run: Run, steps: int) -> Floats:
        return self._bits(next(self._runs(run)), steps)

    def prob(self, x: Any) -> Fraction:
        codes = self._encoded(prefix := as_prefix(x))
        if self._log2_prefix(prefix) == -math.inf:
            return Fraction(0)
        pairs = zip(codes.tolist(), self._weights.rows(codes), strict=False)
        factors = Counter((row[code], sum(row)) for code, row in pairs)
        return Fraction(product((Fraction(*pair), times) for pair, times in factors.items()))

    def approx(self, x: Any, eps: Fraction) -> Fraction:
        prefix = as_prefix(x)
        tiny = self._log2_prefix(prefix) < log2(as_tolerance(eps)) - 1
        return Fraction(0) if tiny else self.prob(prefix)

    def approx_steps(self, x: Any, eps: Fraction) -> Steps[Fraction]:
        if not self._stepwise:
            return self.approx(x, eps)
        mass, past = Fraction(1), Past()
        for code in self._encoded(as_prefix(x)).tolist():
            if code < 0 or not mass:
                return Fraction(0)
            row = yield from self._weights.row_steps(self._weights.after(past))
            mass *= Fraction(row[code], sum(row))
            past.append(code)
        return mass

    def _read_closely(self, x: Any, depth: int) -> Steps[Fraction]:
        return (yield from self.approx_steps(x, Fraction(0))) if self._stepwise else self.prob(x)

    def next(self, prefix: Iterable[Any]) -> Categorical:
        if self._log2_prefix(prefix := as_prefix(prefix)) == -math.inf:
            raise impossible(prefix)
        (row,) = self._weights.rows(self._encoded(prefix), len(prefix))
        return self._categorical(row)

    @property
    def _stepwise(self) -> bool:
        return self._weights.may_be_slow

    def _halts_on(self, sample: Sample) -> Steps[None]:
        steps = 256
        for codes in self._runs(sample):
            while len(self._bits(codes, steps)) < len(codes):
                yield from itertools.repeat(None, steps // 4)
                steps *= 2

    def _sample(self, n: int, random: Rng) -> list[Any]:
        return list(map(self._alphabet.__getitem__, self._weights.sample(n, random)))

    def __str__(self) -> str:
        return self._said("x")
