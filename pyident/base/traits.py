"""What the code that reads, learns and judges must know of a family's members."""

import itertools
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from pyident.base.measure import Measure
from pyident.base.model import as_model
from pyident.data.kinds import Shape
from pyident.data.outcomes import Outcome
from pyident.support.errors import LimitError


class Traits(NamedTuple):
    """The one description of a family.

    Attributes:
        takes: The kind of data that the members give.
        order: The highest order of the Markov chains among them, leaving out those of ``at_order``.
        general: Whether some member is a measure that is no Markov chain.
        at_order: If the family has chains of every order, gives the family of those of one order.
        tokens: The declared tokens of the members' strings.
        partial: Whether this describes only the beginning of a user's list. Then a later member
            may raise ``takes``, ``order`` or ``general``.
    """

    takes: Shape = "draws"
    order: int = 0
    general: bool = False
    at_order: Callable[[int], Any] | None = None
    tokens: tuple[Outcome, ...] = ()
    partial: bool = False

    @property
    def ordered(self) -> bool:
        """Whether the family holds measures, which need the order of the data."""
        return self.takes == "run"

    @classmethod
    def of(cls, listed: Iterable[Any], steps: int | None) -> "Traits":
        """The traits that the first steps of a list show. A step that lists nothing is None."""
        ordered, orders, ended, rest = False, set[int | None](), False, iter(listed)
        with suppress(LimitError):  # the list's later members may be too large to make
            for model in map(as_model, filter(None, itertools.islice(rest, steps))):
                ordered |= isinstance(model, Measure)
                orders.add(model._memory)
            ended = not list(itertools.islice(rest, 1))
        order = max(filter(None, orders), default=0)
        return cls("run" if ordered else "draws", order, None in orders, partial=not ended)
