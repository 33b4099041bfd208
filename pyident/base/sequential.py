"""Measures that give each symbol from the row of a state, and so read a run in linear time."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from pyident.base.measure import Measure, as_prefix
from pyident.base.pmf import Pmf
from pyident.base.views import Step
from pyident.data.outcomes import Outcome
from pyident.data.transitions import Context
from pyident.support.rationals import as_tolerance, product
from pyident.support.steps import finish


class Sequential(Measure):
    """A measure that is defined by ``_start``, ``_row_in`` and ``_move``."""

    @abstractmethod
    def _row_in(self, state: Any) -> Pmf | None:
        """The distribution of the next symbol, or None if the measure lacks the state."""

    @abstractmethod
    def _move(self, state: Any, symbol: Outcome) -> Any:
        """The state after a symbol that is possible."""

    def prob(self, x: Any) -> Any:
        factors = self._factors(as_prefix(x))
        return product((row.prob(symbol) if row else 0, times) for row, symbol, times in factors)

    def approx(self, x: Any, eps: Fraction) -> Fraction:
        prefix, eps = as_prefix(x), as_tolerance(eps)
        # Factors in [0, 1]: their errors at most add up. For each symbol there is one from its row,
        # and at most one from the squarings and one from the products.
        each = eps / (3 * len(prefix) + 1)
        places = (each.denominator // each.numerator).bit_length()

        def shortened(value: Fraction) -> Fraction:
            if value.denominator.bit_length() <= 4096 + places:
                return value
            return Fraction((value.numerator << places) // value.denominator, 1 << places)

        value = Fraction(1)
        for row, symbol, times in self._factors(prefix):
            factor = finish(row._read(symbol, each)) if row else Fraction(0)
            while times:
                if times % 2:
                    value = shortened(value * factor)
                factor, times = shortened(factor * factor), times // 2
        return value

    def _factors(self, prefix: Context) -> Iterator[tuple[Any, Outcome, int]]:
        """Each row that the prefix uses, with a symbol and how often it gives that."""
        return ((row, x, 1) for (row, _, _), x in zip(self._follow(prefix), prefix, strict=False))

    def _advance(self, state: Any, token: Outcome) -> Step:
        row = self._row_in(state)
        log2 = -math.inf if row is None else float(row._log2([token])[0])
        return row, log2, self._move(state, token) if log2 > -math.inf else None
