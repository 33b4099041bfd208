"""Corollary 1 of Vitányi and Chater (2017): identifying an ergodic Markov chain from one run."""

from pyident.base.family import Family, as_family
from pyident.base.model import Model
from pyident.learners.frequency import is_close
from pyident.learners.least import LeastPassing
from pyident.learners.snapshot import Snapshot
from pyident.support import limits
from pyident.support.errors import InputError
from pyident.support.rationals import as_whole
from pyident.support.steps import Steps


class MarkovLearner(LeastPassing):
    """After n symbols, guesses the first of the family's first n chains that has every state seen,
    and in which each state s with N(s) >= sqrt(n) visits passes Theorem 1's test:

        |q(a | s) - count(s, a) / N(s)| < sqrt(ln n / N(s))

    It tests transitions, because a stationary distribution does not determine a chain. It does not
    test the start. States are the last ``order`` symbols: by default the family's order, or 1.

    >>> from pyident import families
    >>> learner = MarkovLearner(families.MarkovChains("ab"))
    >>> learner.observe_many("aab" * 200)
    >>> print(learner.guess)
    Markov chain of order 1 with 2 states (after a: a=1/2, b=1/2; after b: always a)
    """

    def __init__(self, family: Family, *, order: int | None = None) -> None:
        least = as_family(family)._pinned_order()
        if order is None:
            order = 1 if least is None else least
        order = as_whole(order, "a chain's order", 0, limits.ORDER)
        if order < (least or 0):
            raise InputError(f"the family has chains of order {least}, which {order} cannot test")
        super().__init__(family._at_order(order), order=order, chain=True)

    def _passes(self, model: Model, seen: Snapshot) -> Steps[bool]:
        for state, counts in seen.rows.items():
            row = yield from seen.row(model, state)
            if row is None:
                return False
            tested = sum(counts.values()) ** 2 >= seen.n
            if tested and not (yield from is_close(row, counts, seen.n)):
                return False
        return True
