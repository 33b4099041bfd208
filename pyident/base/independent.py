"""A pmf as a measure: the same draw again and again."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from pyident.base.chain import Markovian
from pyident.base.measure import Measure, as_prefix
from pyident.base.model import as_model
from pyident.base.pmf import Pmf
from pyident.data.outcomes import Outcome
from pyident.data.transitions import Context
from pyident.support.arrays import Rng
from pyident.support.rationals import as_tolerance
from pyident.support.steps import Steps


@dataclass(frozen=True)
class Independent(Markovian):
    """The chain of order 0 whose one row is the pmf."""

    pmf: Pmf

    @property
    def order(self) -> int:
        return 0

    def outcomes(self) -> Iterator[Outcome]:
        return self.pmf.outcomes()

    def _row(self, context: Context) -> Pmf:
        return self.pmf

    def _read(self, x: Any, eps: Fraction) -> Steps[Fraction]:
        if self.pmf._stepwise:  # a chain reads its rows at one go, which might never end
            for symbol in dict.fromkeys(as_prefix(x)):
                yield from self.pmf._read(symbol, as_tolerance(eps))
        return self.approx(x, eps)

    def _lists(self, seen: Iterable[Outcome]) -> bool:
        return self.pmf._lists(seen)

    def _sample(self, n: int, random: Rng) -> list[Any]:
        return self.pmf._sample(n, random)

    def __str__(self) -> str:
        return str(self.pmf)


def as_measure(value: Any) -> Measure:
    """A measure as it is; a pmf as independent symbols."""
    if isinstance(model := as_model(value), Pmf):
        return Independent(model)
    assert isinstance(model, Measure)
    return model
