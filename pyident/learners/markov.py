"""Corollary 1 of Vitányi and Chater (2017): identifying an ergodic Markov chain from one run."""

from pyident.base.family import Family, as_family
from pyident.base.model import Model
from pyident.base.traits import Traits
from pyident.learners.frequency import is_close
from pyident.learners.least import LeastPassing
from pyident.learners.reviewing import Reviewing
from pyident.learners.snapshot import Snapshot
from pyident.support import limits
from pyident.support.errors import InputError
from pyident.support.rationals import as_whole
from pyident.support.steps import Steps


class MarkovLearner(Reviewing, LeastPassing):
    """After n symbols, guesses the first of the family's first n chains that has every state seen,
    and in which each state s with N(s) >= sqrt(n) visits passes Theorem 1's test:

        |q(a | s) - count(s, a) / N(s)| < sqrt(ln n / N(s))

    It tests transitions, because a stationary distribution does not determine a chain. It does not
    test the start. States are the last ``order`` symbols: by default the family's order, or 1.
    For a list of your own, the default rises as chains of higher orders turn up in it.

    >>> from pyident import families
    >>> learner = MarkovLearner(families.MarkovChains("ab"))
    >>> learner.observe_many("aab" * 200)
    >>> print(learner.guess)
    Markov chain of order 1 with 2 states (after a: a=1/2, b=1/2; after b: always a)
    """

    def __init__(self, family: Family, *, order: int | None = None) -> None:
        traits, self._pinned = as_family(family)._traits(), order is not None
        if order is None:
            independent = traits.ordered and not (
                traits.general or traits.at_order or traits.partial
            )
            order = traits.order or int(not independent)
        order = as_whole(order, "a chain's order", 0, limits.ORDER)
        if order < traits.order:
            raise InputError(
                f"the family has chains of order {traits.order}, which {order} cannot test"
            )
        self._every_order = traits.at_order is not None
        tested = traits.at_order(order) if traits.at_order else family
        super().__init__(tested, order=order, chain=True)
        self._review(traits)

    def _review(self, traits: Traits) -> None:
        # With o(sqrt(n)) contexts, each of the truth's states has one that is visited enough.
        if self._recount(traits, self.n**0.4):
            self._candidates, self._stages = None, {}
        beyond = self._pinned and traits.order > self._tally.order
        self.identifies = not (traits.general or self._every_order or beyond)
        self._watch(traits, keep=traits.partial and not self._pinned)

    def _passes(self, model: Model, seen: Snapshot) -> Steps[bool]:
        for state, counts in seen.rows.items():
            row = yield from seen.row(model, state)
            if row is None:
                return False
            tested = sum(counts.values()) ** 2 >= seen.n
            if tested and not (yield from is_close(row, counts, seen.n)):
                return False
        return True
