"""The contract of a family of models, and the union of families."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from pyident.base.chain import Markovian
from pyident.base.measure import Measure
from pyident.base.model import Model, as_model
from pyident.base.search import Budget, SearchResult, combine
from pyident.base.walk import Entry, Walk
from pyident.data.kinds import Corpus, Data, Draws, Run, Shape, as_data
from pyident.data.outcomes import Outcome, in_order
from pyident.data.transitions import Sample, Transitions
from pyident.support.arrays import Floats, Ints
from pyident.support.errors import InputError, LimitError
from pyident.support.information import entropy_bits, rounding_bits
from pyident.support.words import quote

_PEEK = 64
_Declared = TypeVar("_Declared")


class Block(NamedTuple):
    """Consecutive members as dense tables, which a kernel can test without any Python object.

    A cell is a context and a symbol, as digits in the base of the family's alphabet.
    """

    cells: Ints
    probabilities: Floats
    model: Callable[[int], Model]


class Family(ABC):
    """An ordered list of models, each with a code length. The sum of 2^-bits is at most 1.

    Your own family needs ``__iter__`` and ``bits``, and lists each model once.

    >>> from pyident import families
    >>> coins = families.RationalPmfs("HT")
    >>> [str(coin) for coin in itertools.islice(coins, 4)]
    ['always H', 'always T', '1:1 (H=1/2, T=1/2)', '2:1 (T=2/3, H=1/3)']
    """

    @abstractmethod
    def __iter__(self) -> Iterator[Model]: ...

    @abstractmethod
    def bits(self, model: Model) -> float:
        """The model's code length, which is infinite if it is no member."""

    @property
    def alphabet(self) -> tuple[Outcome, ...] | None:
        """The outcomes that the members can give, if they are declared and finitely many."""
        return None

    def search(self, data: Data) -> Iterable[Model]:
        """Members that may suit the data. The score decides, and the list is walked as well."""
        return ()

    def likelihood_bound(self, data: Data) -> float:
        """At least every member's ``log2prob(data)``. Only this can refute an endless family."""
        return 0.0

    def __or__(self, other: "Family") -> "Family":
        return Union(self, other) if isinstance(other, Family) else NotImplemented

    @property
    def _name(self) -> str:
        return type(self).__name__

    @property
    def _tokens(self) -> tuple[Outcome, ...]:
        """Those that are declared for the members' strings."""
        return ()

    def _data(self, data: Any) -> Data:
        """Plain values as the kind of data that the family takes."""
        takes = self._takes()
        if takes in ("corpus", "sequences") and not isinstance(data, Draws | Run):
            return Run(data) if takes == "sequences" and isinstance(data, str) else Corpus(data)
        return as_data(data, ordered=takes == "run")

    def _entries(self) -> Iterator[Entry | None]:
        """The list, a step at a time. None is a step that lists nothing."""
        return (Entry(as_model(model), self.bits(model)) for model in self)

    def _blocks(self) -> Iterator[Block] | None:
        """The same list as tables, if the family can give them."""
        return None

    def _first_models(self) -> list[Model]:
        steps = itertools.islice(self._entries(), _PEEK * _PEEK)
        return [entry.model for entry in itertools.islice(filter(None, steps), _PEEK)]

    def _ordered(self) -> bool:
        """Whether it holds measures, which need a run."""
        return any(isinstance(model, Measure) for model in self._first_models())

    def _takes(self) -> Shape:
        return "run" if self._ordered() else "draws"

    def _memory(self) -> int | None:
        """The order of the counts that a learner must keep, or None for the run itself."""
        measures = [model for model in self._first_models() if isinstance(model, Measure)]
        orders = [model.order for model in measures if isinstance(model, Markovian)]
        return max(orders, default=0) if len(orders) == len(measures) else None

    def _at_order(self, order: int) -> "Family":
        """The list for a learner that tests transitions of this order."""
        return self

    def _pinned_order(self) -> int | None:
        """The order at which to test the members' transitions, if they say."""
        return self._memory() or None

    def _search(self, sample: Sample, budget: Budget) -> SearchResult:
        walk = Walk(sample, budget, self._name)
        if not isinstance(sample, Transitions):
            walk.bound(-self.likelihood_bound(sample) - entropy_bits(sample.counts.values()))
            for model in self.search(sample):
                walk.propose(Entry(as_model(model), self.bits(model)))
        return walk.run(self._entries())


class Searched(Family):
    """A family of the library's own, which surveys itself without walking its list."""

    @abstractmethod
    def _search(self, sample: Sample, budget: Budget) -> SearchResult: ...

    def search(self, data: Any) -> list[Model]:
        """The members with the shortest descriptions of the data, the best first."""
        result = self._search(self._data(data), Budget(weigh=False))
        return [candidate.model for candidate in result.candidates]

    def likelihood_bound(self, data: Any) -> float:
        data = self._data(data)
        best_fit = self._search(data, Budget(keep=1, weigh=False)).best_fit
        return min(rounding_bits(data.n) - best_fit - entropy_bits(data.counts.values()), 0.0)


class Union(Searched):
    """Families side by side. Naming one of k takes log2 k bits, and their lists take turns."""

    def __init__(self, *families: Family) -> None:
        self._members: list[Family] = []
        for family in families:
            self._members += family._members if isinstance(family, Union) else [family]
        self._choice = math.log2(len(self._members))

    def __iter__(self) -> Iterator[Model]:
        return (entry.model for entry in self._entries() if entry)

    def bits(self, model: Model) -> float:
        return self._choice + min(family.bits(model) for family in self._members)

    @property
    def alphabet(self) -> tuple[Outcome, ...] | None:
        alphabets = [family.alphabet for family in self._members]
        return None if None in alphabets else in_order({x for a in alphabets for x in a or ()})

    @property
    def _name(self) -> str:
        return " | ".join(family._name for family in self._members)

    @property
    def _tokens(self) -> tuple[Outcome, ...]:
        return in_order({token for family in self._members for token in family._tokens})

    def _entries(self) -> Iterator[Entry | None]:
        lists = [family._entries() for family in self._members]

        def in_turns() -> Iterator[Entry | None]:
            listed: set[Model] = set()
            while lists:
                for steps in list(lists):
                    try:
                        entry = next(steps)
                    except StopIteration:
                        lists.remove(steps)
                        continue
                    if entry is None or entry.model in listed:
                        yield None
                        continue
                    if entry.strikes is None:
                        listed.add(entry.model)
                    yield entry._replace(bits=entry.bits + self._choice)

        return in_turns()

    def _ordered(self) -> bool:
        return any(family._ordered() for family in self._members)

    def _takes(self) -> Shape:
        taken = {family._takes() for family in self._members}
        particular: tuple[Shape, ...] = "run", "corpus", "images", "sequences", "draws"
        return next(shape for shape in particular if shape in taken)

    def _memory(self) -> int | None:
        orders = [family._memory() for family in self._members]
        return None if None in orders else max(order or 0 for order in orders)

    def _at_order(self, order: int) -> Family:
        return Union(*(family._at_order(order) for family in self._members))

    def _pinned_order(self) -> int | None:
        orders = [family._pinned_order() for family in self._members]
        return max((order for order in orders if order is not None), default=None)

    def _search(self, sample: Sample, budget: Budget) -> SearchResult:
        """Leaves out a family that the data is too large for, unless all are."""
        parts, refusals = [], []
        for family in self._members:
            try:
                parts.append(family._search(sample, budget).plus(self._choice))
            except LimitError as error:
                parts.append(SearchResult(floor=-math.inf, rest=-math.inf, best_fit=-math.inf))
                refusals.append(error)
        if len(refusals) == len(parts):
            raise refusals[0]
        leaders: dict[str, float] = {}
        for family, part in zip(self._members, parts, strict=True):
            leaders[family._name] = min(part.cost, leaders.get(family._name, math.inf))
        return replace(
            combine(parts, budget.keep), leaders=leaders, left_out=tuple(map(str, refusals))
        )

    def __repr__(self) -> str:
        return " | ".join(map(repr, self._members))


def as_family(value: Any) -> Family:
    if not isinstance(value, Family):
        raise InputError(
            f"expected a family, such as RationalPmfs() or Listed([...]), not {quote(value)}"
        )
    return value


def declared(alphabet: _Declared | None, name: str) -> _Declared:
    """What the named family makes its list from."""
    if alphabet is None:
        raise InputError(f"an open {name} has no list: declare its alphabet, as in {name}('HT')")
    return alphabet


def family_repr(name: str, alphabet: Iterable[Outcome] | None, **options: object) -> str:
    """Leaves out the options that are None or False."""
    arguments = [] if alphabet is None else [repr(list(alphabet))]
    arguments += [f"{key}={x!r}" for key, x in options.items() if x is not None and x is not False]
    return f"{name}({', '.join(arguments)})"
