"""A user's own lists of models: computably enumerable ones, and their complements."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import replace
from fractions import Fraction
from typing import Any, Generic, TypeAlias, TypeVar

from pyident.base.family import GLANCE, Family
from pyident.base.model import Model, as_model
from pyident.base.search import Budget, SearchResult
from pyident.base.slips import warn_of_slip
from pyident.base.traits import Traits
from pyident.base.walk import Entry, Strikes
from pyident.coding import codes
from pyident.data.transitions import Sample
from pyident.support import limits
from pyident.support.errors import InputError
from pyident.support.rationals import as_fraction
from pyident.support.words import quote

T = TypeVar("T")
# A function that starts a generator, or a sequence. None stands for "not yet".
Source: TypeAlias = Callable[[], Iterable[T | None]] | Iterable[T | None]
Prior: TypeAlias = Callable[[int], Any] | Sequence[Any] | None


class _Restartable(Generic[T]):
    """A list that can be run again and again."""

    def __init__(self, source: Callable[[], Iterable[T]] | Iterable[T], what: str) -> None:
        if not callable(source) and (
            isinstance(source, Iterator) or not isinstance(source, Iterable)
        ):
            raise InputError(
                f"{what} must be a function that starts a generator, or a sequence,"
                f" not {quote(source)}: the list is run more than once"
            )
        self._what = what
        self._source = list(source) if isinstance(source, list) else source
        self.length = len(source) if isinstance(source, Sized) else 0  # 0 if it is not known

    def __iter__(self) -> Iterator[T]:
        items = self._source() if callable(self._source) else self._source
        if not isinstance(items, Iterable):
            raise InputError(f"{self._what} must start a generator, but gave {quote(items)}")
        return iter(items)


class Listed(Family):
    """A c.e. list: a function that starts a generator of models, or a sequence of them.

    The list may repeat itself, end, or yield ``None`` for "not yet", which takes no position.
    After n observations a learner has run it for at most n steps.

    Position i, counted from 1, has the prior 1 / (i (i + 1)). ``prior`` replaces that by a function
    of the position, whose values sum to at most 1, or by a sequence of weights.

    >>> import itertools
    >>> from pyident import Categorical
    >>> def coins():
    ...     for tails in itertools.count(1):
    ...         yield Categorical({"H": 1, "T": tails})
    >>> Listed(coins).bits(Categorical({"H": 1, "T": 1}))
    1.0
    """

    def __init__(self, models: Source[Model], *, prior: Prior = None) -> None:
        self._models = _Restartable(models, "the list")
        self._prior = prior if prior is None or callable(prior) else _normalised(prior)

    def __iter__(self) -> Iterator[Model]:
        return (entry.model for entry in self._entries() if entry)

    def bits(self, model: Model) -> float:
        """The code length of the model's first position."""
        for step, entry in enumerate(self._entries()):
            if entry and entry.model == model:
                return entry.bits
            limits.require(step, limits.LIST_STEPS, "steps in looking for a model in a list")
        return math.inf

    def _strikes(self) -> Strikes | None:
        return None

    def _traits(self, steps: int = GLANCE) -> Traits:
        return Traits.of(self._models, self._models.length or steps)

    def _search(self, sample: Sample, budget: Budget) -> SearchResult:
        reach = max(budget.reach, self._models.length)
        return super()._search(sample, replace(budget, reach=reach))

    def _entries(self) -> Iterator[Entry | None]:
        position, strikes = 0, self._strikes()
        for model in self._models:
            if model is None:
                yield None
                continue
            position += 1
            bits = self._bits_at(position)
            later = self._bits_at(position + 1) if self._prior is None else 0
            yield Entry(as_model(model), bits, later, position, strikes)

    def _bits_at(self, position: int) -> float:
        if self._prior is None:
            return math.log2(position * (position + 1))
        if callable(self._prior):
            prior = self._prior(position)
        elif position <= len(self._prior):
            prior = self._prior[position - 1]
        else:
            raise InputError(f"the prior has {len(self._prior)} weights, and the list is longer")
        if not isinstance(prior, Fraction | int | float) or not 0 <= prior <= 1:
            raise InputError(f"the prior of position {position} is no probability: {quote(prior)}")
        return codes.bits(Fraction(prior))

    def __repr__(self) -> str:
        return f"{self._name}(...)"


class CoListed(Listed):
    """A co-c.e. list: candidates as in ``Listed``, and a list of the bad positions among them.

    ``struck`` names positions, counted from 1, in any order, with ``None`` for "not yet". Striking
    one out renumbers nothing, and iteration gives all the candidates. A candidate that may never
    halt defines ``approx_steps``; a learner lets it stand until it fails or is struck out.

    >>> from pyident import Categorical, FrequencyLearner
    >>> fair, bent = Categorical({"H": 1, "T": 1}), Categorical({"H": 9, "T": 8})
    >>> learner = FrequencyLearner(CoListed([fair, bent], [None] * 9 + [1]))
    >>> learner.observe_many("HT" * 10)
    >>> [(n, model == fair) for n, model in learner.changes]
    [(2, True), (10, False)]
    """

    def __init__(self, models: Source[Model], struck: Source[int], *, prior: Prior = None) -> None:
        super().__init__(models, prior=prior)
        self._struck = _Restartable(struck, "the list of bad positions")

    def _strikes(self) -> Strikes:
        return Strikes(iter(self._struck))


def _normalised(weights: Sequence[Any]) -> list[Fraction]:
    if not hasattr(weights, "__len__") or hasattr(weights, "keys"):
        raise InputError("a prior is a function of the position, or a sequence of weights")
    exact = [as_fraction(weight, "a prior weight") for weight in weights]
    if not any(exact) or min(exact) < 0:
        raise InputError("the prior is no distribution: a weight is negative, or none is positive")
    warn_of_slip(weights, "the weights of the prior")
    total = sum(exact)
    return [weight / total for weight in exact]
