"""What the laws of counts share. Each lives on an interval of natural numbers."""

import itertools
import math
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, Self, TypeAlias, TypeGuard

import numpy as np

from pyident.base.model import Canonical
from pyident.base.pmf import FloatPmf
from pyident.base.saving import Document
from pyident.data.bins import Bin
from pyident.data.outcomes import Outcome, as_outcome
from pyident.support import limits
from pyident.support.arrays import Floats
from pyident.support.errors import InputError
from pyident.support.markup import latex_number, latex_text
from pyident.support.rationals import (
    as_fraction,
    as_tolerance,
    as_whole,
    log2_ratio,
    lowest_terms,
    require_exact,
)
from pyident.support.words import quote

# Each parameter's name, and the function that checks its value.
Parameters: TypeAlias = dict[str, Callable[[Any, str], Any]]
_CHEAP_BITS = 4096
SHORT = 256  # so many counts are added up one by one


class CountLaw(FloatPmf, Canonical):
    _parameters: ClassVar[Parameters]

    def __init__(self, **given: Any) -> None:
        vars(self).update(self._checked(given))

    @classmethod
    def _checked(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        return checked(given, cls._parameters, cls._kind)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("a model cannot be changed")

    @property
    def _values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._parameters}

    @property
    def _range(self) -> tuple[int, int | None]:
        """The least outcome, and the greatest if there is one."""
        return 0, None

    @property
    def _mode(self) -> int:
        """A likeliest outcome. A law that rises before it falls must override this."""
        return self._range[0]

    @abstractmethod
    def _ln(self, counts: Sequence[int]) -> Floats:
        """The log-probabilities of counts within the range."""

    @abstractmethod
    def _precise_ln(self, count: int, mp: Any) -> Any:
        """The log-probability of one count within the range, in mpmath."""

    @abstractmethod
    def _exact(self, count: int) -> Any: ...

    def _exact_bits(self, count: int) -> float:
        """The approximate size of the exact probability, or infinity if it is no fraction."""
        return float("inf")

    def _step(self, count: int) -> Fraction | None:
        """P(count + 1) / P(count), if the law knows it as a fraction."""
        return None

    def _table_of(self, low: int, high: int) -> dict[Outcome, int] | None:
        """The ``_table`` of the law given that it lies from ``low`` to ``high``."""
        if high - low >= limits.OUTCOMES:
            return None
        masses, scale = [Fraction(1)], 1
        for count in range(low, high):
            if (step := self._step(count)) is None:
                return None
            masses.append(masses[-1] * step)
            scale = math.lcm(scale, masses[-1].denominator)
            if scale * masses[-1] >= limits.TOO_LONG or scale >= limits.TOO_LONG:
                return None
        return dict(enumerate(lowest_terms(masses), low))

    def _clip(self, low: int, high: int | None) -> Bin | None:
        """The part of a range that lies within the law's own."""
        least, most = self._range
        low, high = max(low, least), most if high is None else high
        if high is None:
            return low, None
        high = high if most is None else min(high, most)
        return (low, high) if low <= high else None

    def _ln_mass(self, low: int, high: int | None) -> float:
        """The log-probability of a count from ``low`` to ``high``."""
        if (span := self._clip(low, high)) is None:
            return -math.inf
        return 0.0 if span == self._range else min(self._ln_sum(*span), 0.0)

    def _precise_mass(self, low: int, high: int | None, mp: Any) -> Any:
        """The probability of a count from ``low`` to ``high``, in mpmath."""
        if (span := self._clip(low, high)) is None:
            return mp.mpf(0)
        return mp.mpf(1) if span == self._range else self._precise_sum(*span, mp)

    def _exact_mass(self, low: int, high: int | None) -> Any:
        if (span := self._clip(low, high)) is None:
            return Fraction(0)
        return Fraction(1) if span == self._range else simplest(self._exact_sum(*span))

    # The three sums take a part of the law's range. Their defaults serve any unimodal law.

    def _ln_sum(self, low: int, high: int | None) -> float:
        counts, outside = self._terms(low, high, 50, 1e-3)
        total = logsumexp(self._ln(counts))
        return log1mexp(total) if outside else total

    def _precise_sum(self, low: int, high: int | None, mp: Any) -> Any:
        counts, outside = self._terms(low, high, mp.prec * math.log(2), 1e-11)
        total = mp.fsum(mp.exp(self._precise_ln(count, mp)) for count in counts)
        return 1 - total if outside else total

    def _exact_sum(self, low: int, high: int | None) -> Any:
        first, last = (self._range[0], low - 1) if high is None else (low, high)
        limits.require(last - first, limits.WALK, "terms in an exact probability (use log2prob)")
        if (bits := self._exact_bits(last)) < math.inf:
            require_exact(bits * (last - first) / 64)
        elif high is None:  # SymPy evaluates a difference wrongly if too many digits cancel
            lost = -self._ln_sum(low, high) / math.log(10)
            limits.require(lost, 30, "digits that cancel in an exact probability (use approx)")
        total = sum(map(self._exact, range(first, last + 1)))
        return 1 - total if high is None else total

    def _terms(
        self, low: int, high: int | None, depth: float, spare: float
    ) -> tuple[Sequence[int], bool]:
        """The counts to add up for a range's mass, and whether they are those outside it.

        Counts that are e^depth times less likely than the range's likeliest are left out. A mass
        below ``spare`` is never found by subtraction, which would lose its digits.
        """
        if high is not None and high - low < SHORT:
            return range(low, high + 1), False
        least, most = self._range
        counts = self._bulk(low, high, depth)
        length = counts.stop - counts.start
        if high == most and low - least < min(length, limits.LIST_STEPS):
            head = range(least, low)
            if logsumexp(self._ln(head)) < -spare:
                return head, True
        # No tail has more than PARAMETER times the mass of its first count.
        edge = self._log2([low - 1, None if high is None else high + 1]).max() * math.log(2)
        if self._mode in counts and edge + math.log(limits.PARAMETER) < -depth:
            return (), True
        if length > limits.LIST_STEPS:
            raise limits.past(limits.LIST_STEPS, f"{self} has too many likely counts to add up")
        return counts, False

    def _bulk(self, low: int, high: int | None, depth: float) -> range:
        peak = max(low, self._mode if high is None else min(self._mode, high))
        radii = [math.ceil(2 ** (i / 2)) for i in range(6, 44)]
        ends = []
        for side in (
            [max(peak - radius, low) for radius in radii],
            [peak + radius if high is None else min(peak + radius, high) for radius in radii],
        ):
            ln = self._ln([peak, *side])
            ends.append(side[np.append(ln[1:-1] < ln[0] - depth, True).argmax()])
        return range(ends[0], ends[1] + 1)

    def _holds(self, outcome: Outcome) -> bool:
        low, high = self._range
        return is_count(outcome) and low <= outcome and (high is None or outcome <= high)

    def prob(self, x: Any) -> Any:
        count: Any = as_outcome(x)
        return self._exact(int(count)) if self._holds(count) else Fraction(0)

    def approx(self, x: Any, eps: Fraction) -> Fraction:
        count: Any = as_outcome(x)
        eps = as_tolerance(eps)
        if not self._holds(count) or self._exact_bits(count) < _CHEAP_BITS:
            return Fraction(self.prob(count))
        return rounded(lambda mp: mp.exp(self._precise_ln(int(count), mp)), count, eps)

    def outcomes(self) -> Iterator[Outcome]:
        low, high = self._range
        return itertools.count(low) if high is None else iter(range(low, high + 1))

    def _log2(self, outcomes: Sequence[Any]) -> Floats:
        inside = np.array([self._holds(outcome) for outcome in outcomes], bool)
        result = np.full(len(outcomes), -np.inf)
        result[inside] = self._ln(list(itertools.compress(outcomes, inside))) / np.log(2)
        return result

    def _above(self, bound: float) -> list[Outcome]:
        (low, high), mode, radius = self._range, self._mode, 8
        least = np.log2(bound)
        while radius < limits.WALK and max(self._log2([mode - radius, mode + radius])) >= least:
            radius *= 2
        last = mode + radius if high is None else min(mode + radius, high)
        return list(range(max(mode - radius, low), last + 1))

    def _within(self, low: int, high: int | None) -> "CountLaw":
        """The simplest law that is proportional to this one on a part of its range."""
        return self

    @property
    def _plain(self) -> "CountLaw":
        """The same distribution, as a law that is no compound if it is one."""
        return self

    @cached_property
    def _key(self) -> Hashable:
        if self._table is not None:
            return tuple(self._table.items())
        return self._kind, *self._values.values()

    def _fields(self) -> Document:
        return {name: str(value) for name, value in self._values.items()}

    @classmethod
    def _from_fields(cls, fields: Document) -> Self:
        return cls(**{name: fields[name] for name in cls._parameters})

    def __str__(self) -> str:
        values = ", ".join(f"{name}={value}" for name, value in self._values.items())
        return f"{type(self).__name__}({values})"

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(keywords(self._values))})"

    def _latex(self) -> str:
        values = (f"{latex_text(name)} = {latex_number(v)}" for name, v in self._values.items())
        return rf"\mathrm{{{type(self).__name__}}}({', '.join(values)})"


def checked(given: Mapping[str, Any], parameters: Parameters, kind: str) -> dict[str, Any]:
    for name in given:
        if name not in parameters:
            known = " and ".join(parameters)
            raise InputError(f"the {title(kind)} law has {known}, but no {quote(name)}")
    return {name: parameters[name](value, name) for name, value in given.items()}


def title(kind: str) -> str:
    return kind.replace("_", " ")


def keywords(values: Mapping[str, Any]) -> list[str]:
    """Parameters as Python's keyword arguments, with fractions as text."""
    return [
        f"{name}={value if value.denominator == 1 else repr(str(value))}"
        for name, value in values.items()
    ]


def rounded(probability: Callable[[Any], Any], count: int, eps: Fraction) -> Fraction:
    """A fraction within ``eps`` of a probability, which is worked out in mpmath near ``count``."""
    import mpmath

    places = (eps.denominator // eps.numerator).bit_length() + 2
    # The logarithm is a sum of terms as large as the count times a parameter, which cancel.
    with mpmath.workprec(places + count.bit_length() + 192):
        return Fraction(int(mpmath.nint(mpmath.ldexp(probability(mpmath.mp), places))), 1 << places)


def simplest(value: Any) -> Any:
    """An exact number as a ``Fraction``, if SymPy holds it as a rational."""
    return Fraction(int(value.p), int(value.q)) if getattr(value, "is_Rational", False) else value


def logsumexp(ln: Floats) -> float:
    peak = float(ln.max(initial=-math.inf))
    return peak if peak == -math.inf else peak + math.log(np.exp(ln - peak).sum())


def log1mexp(ln: float) -> float:
    """ln(1 - e^ln), with full relative precision (Maechler's method)."""
    return math.log(-math.expm1(ln)) if ln > -math.log(2) else math.log1p(-math.exp(ln))


def ln_of(value: Fraction) -> float:
    return log2_ratio(value.numerator, value.denominator) * math.log(2)


def mpf(value: Fraction, mp: Any) -> Any:
    return mp.mpf(value.numerator) / value.denominator


def size(value: Fraction) -> int:
    return max(value.numerator, value.denominator).bit_length()


def floats(counts: Iterable[int]) -> Floats:
    """The counts as floats, capped where a log-probability would overflow.

    Floats lose digits, so do any subtraction first.
    """
    return np.array([min(count, 10**290) for count in counts], float)


def is_count(outcome: Outcome) -> TypeGuard[int]:
    """Whether the outcome is a natural number.

    True and False are, because a ``Categorical`` that equals a law reads them as 1 and 0.
    """
    return isinstance(outcome, int) and outcome >= 0


def natural(value: Any, name: str) -> int:
    return as_whole(value, name, 0, limits.PARAMETER)


def counting(value: Any, name: str) -> int:
    return as_whole(value, name, 1, limits.PARAMETER)


def positive(value: Any, name: str, above: int = 0) -> Fraction:
    number = as_fraction(value, name)
    if number <= above:
        raise InputError(f"{name} must be above {above}, not {quote(value)}")
    if number > limits.PARAMETER:
        raise limits.past(limits.PARAMETER, f"{name} is too large")
    if (number - above) * limits.PARAMETER < 1:
        raise limits.past(limits.PARAMETER, f"{name} is within one part in too many of {above}")
    return number


def above_one(value: Any, name: str) -> Fraction:
    return positive(value, name, 1)


def probability(value: Any, name: str) -> Fraction:
    number = as_fraction(value, name)
    if not 0 < number < 1:
        raise InputError(f"{name} must lie strictly between 0 and 1, not {quote(value)}")
    if min(number, 1 - number) * limits.PARAMETER < 1:
        raise limits.past(limits.PARAMETER, f"{name} is within one part in too many of 0 or 1")
    return number
