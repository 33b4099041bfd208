"""What the laws of counts share. Each is unimodal, on an interval of natural numbers."""

import itertools
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, Self, TypeGuard

import numpy as np

from pyident.base.model import Canonical
from pyident.base.pmf import FloatPmf
from pyident.base.saving import Document
from pyident.data.outcomes import Outcome, as_outcome
from pyident.support import limits
from pyident.support.arrays import Floats
from pyident.support.errors import InputError
from pyident.support.markup import latex_number, latex_text
from pyident.support.rationals import as_fraction, as_tolerance, as_whole
from pyident.support.words import quote

_CHEAP_BITS = 4096


class CountLaw(FloatPmf, Canonical):
    # Each parameter's name, and the function that checks its value.
    _parameters: ClassVar[dict[str, Callable[[Any, str], Any]]]

    def __init__(self, **given: Any) -> None:
        vars(self).update(self._checked(given))

    @classmethod
    def _checked(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        for name in given:
            if name not in cls._parameters:
                known = " and ".join(cls._parameters)
                raise InputError(f"the {cls._title()} law has {known}, but no {quote(name)}")
        return {name: cls._parameters[name](value, name) for name, value in given.items()}

    @classmethod
    def _title(cls) -> str:
        return cls._kind.replace("_", " ")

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
        import mpmath

        places = (eps.denominator // eps.numerator).bit_length() + 2
        # The logarithm is a sum of terms as large as the count times a parameter, which cancel.
        with mpmath.workprec(places + count.bit_length() + 192):
            value = mpmath.exp(self._precise_ln(int(count), mpmath.mp))
            return Fraction(int(mpmath.nint(mpmath.ldexp(value, places))), 1 << places)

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
        values = (
            f"{name}={value if value.denominator == 1 else repr(str(value))}"
            for name, value in self._values.items()
        )
        return f"{type(self).__name__}({', '.join(values)})"

    def _latex(self) -> str:
        values = (f"{latex_text(name)} = {latex_number(v)}" for name, v in self._values.items())
        return rf"\mathrm{{{type(self).__name__}}}({', '.join(values)})"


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
