"""The contract of a form: a structure that is fixed, with probabilities that are free."""

import heapq
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Self

from pyident.base.model import Model
from pyident.base.views import Visited
from pyident.data.kinds import Data
from pyident.data.transitions import Context

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Estimate(NamedTuple):
    """A figure, and its interval at level 1 - alpha."""

    value: float
    low: float
    high: float


class Evidence(NamedTuple):
    """Bounds on log2 of the e-value against a form, which is the least over its members.

    ``low`` is proved, and only it can refute. ``high`` is that of the best member found.
    """

    low: float
    high: float

    def reported(self, bar: float) -> float:
        """The proved figure if that refutes, and otherwise the best member's."""
        return self.low if self.low >= bar else self.high


class Chart(NamedTuple):
    """A figure that is yet to be drawn. The caption says how to read it; the size is in inches."""

    title: str
    caption: str
    draw: "Callable[[Axes], None]"
    size: tuple[float, float] = 8, 4.5


class Form(ABC):
    """One form on one sample. Making it is cheap, and each answer is worked out when asked for.

    Attributes:
        name: The subject of the sentence "... is not refuted", such as "Poisson".
        size: The number of free parameters. A report leads with the least not refuted.
        remark: A sentence on what the test assumes or leaves out, if a reader must know.
        estimates_hold: Whether the estimates are valid even if the form is false.
        heading: What a table calls the contexts of ``visits``, if they are not the model's own.
    """

    name: str
    size: float
    remark: str = ""
    estimates_hold: bool = False
    heading: str = ""

    def __init__(self, data: Data) -> None:
        self.data = data

    @abstractmethod
    def evidence(self, bar: float) -> Evidence:
        """The e-process on this sample. Work may stop once both bounds are on one side of ``bar``.

        Under any member, ``low`` ever reaches log2(1 / alpha) with probability at most alpha. So
        weights, grids and bins must not depend on the data.
        """

    @property
    @abstractmethod
    def model(self) -> Model:
        """A member that fits the sample well."""

    def estimates(self, alpha: float) -> dict[str, Estimate]:
        """The parameters by name, each with a confidence sequence that assumes the form."""
        return {}

    def p_value(self) -> float | None:
        """A Monte Carlo p-value, which is valid only for a sample size fixed in advance."""
        return None

    def distance(self, alpha: float) -> float | None:
        """An anytime-valid upper bound on the total variation between the truth and ``model``."""
        return None

    def agreement(self, groups: Sequence[Self]) -> Evidence | None:
        """Given this form on each of several groups, the evidence that their members differ. None
        if the form has no test of its own for that."""
        return None

    def visits(self) -> list[Visited]:
        """The counts to show beside what the form expects, in the contexts that were tested."""
        return self.model._visits(self.data)

    def headed(self, context: Context) -> dict[str, Context]:
        """A context of ``visits`` in columns, if the form has a ``heading``."""
        return {self.heading: context} if self.heading else {}

    def charts(self, estimates: Mapping[str, Estimate]) -> dict[str, Chart]:
        """Its own figures, by kind. It is given its estimates, unless they do not hold."""
        return {}

    @property
    def has_history(self) -> bool:
        """Whether ``earlier`` can be asked, which takes data whose order is known."""
        return False

    def earlier(self, share: float) -> "Form | None":
        """The same form on that share of the sample, or None if that is too short to have it."""
        return None


@dataclass(frozen=True)
class Merged:
    """The forms of several families, by rising size."""

    parts: Sequence[Iterable[Form]]

    def __iter__(self) -> Iterator[Form]:
        return heapq.merge(*self.parts, key=lambda form: form.size)
