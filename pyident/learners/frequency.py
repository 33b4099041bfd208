"""Theorem 1 of Vitányi and Chater (2017): identifying a distribution from independent draws."""

import itertools
import math
from fractions import Fraction

from pyident.base.family import Family
from pyident.base.model import Model
from pyident.base.pmf import Pmf
from pyident.data.outcomes import Outcome
from pyident.data.transitions import Counts
from pyident.learners.least import LeastPassing, as_pmf_family, only_pmf
from pyident.learners.snapshot import Snapshot, can_walk
from pyident.support import limits
from pyident.support.rationals import ln
from pyident.support.steps import Steps


class FrequencyLearner(LeastPassing):
    """After n draws, guesses the first of the family's first n members q for which

        |q(a) - count(a) / n| < sqrt(ln n / n)

    for every outcome a. If the truth is listed, the guesses settle on it with probability 1.

    >>> from pyident import families
    >>> learner = FrequencyLearner(families.RationalPmfs("HT"))
    >>> learner.observe_many("HTT" * 200)
    >>> print(learner.guess)
    2:1 (T=2/3, H=1/3)
    """

    def __init__(self, family: Family) -> None:
        super().__init__(as_pmf_family(family), order=0, chain=False)

    def _passes(self, model: Model, seen: Snapshot) -> Steps[bool]:
        return is_close(only_pmf(model), seen.rows[()], seen.n)


def is_close(q: Pmf, counts: Counts, n: int) -> Steps[bool]:
    """The theorem's test, on ``visits`` of the n observations."""
    visits = sum(counts.values())
    threshold_squared = ln(n, 100) / visits
    for outcome in (yield from _tested_outcomes(q, counts)):
        frequency = Fraction(counts.get(outcome, 0), visits)
        eps = Fraction(1, 16 * math.isqrt(visits))
        while True:
            gap = abs((yield from q._read(outcome, eps)) - frequency)
            if (gap + eps) ** 2 < threshold_squared:
                break
            # An irrational q could tie, so what is still open at 2^-256 / n fails.
            if max(gap - eps, Fraction(0)) ** 2 >= threshold_squared or eps * n < 2.0**-256:
                return False
            eps /= 256
    return True


def _tested_outcomes(q: Pmf, counts: Counts) -> Steps[list[Outcome]]:
    """L(i, n): those seen, and the first ones, until less than sqrt(1 / visits) is left."""
    visits, tested, left = sum(counts.values()), dict.fromkeys(counts), Fraction(1)
    first = itertools.islice(q.outcomes(), limits.WALK) if can_walk(q, counts) else ()
    for m, outcome in enumerate(first, 1):
        tested[outcome] = None
        left -= yield from q._read(
            outcome, Fraction(1, 1024 * math.isqrt(visits) << 2 * m.bit_length())
        )
        if left * abs(left) * visits < 1:
            break
    return list(tested)
