"""What a figure shows, as plain values. ``painting`` draws them."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from pyident.drawing.diagram import Diagram


class Bars(NamedTuple):
    """An amount for each label."""

    labels: Sequence[str]
    amounts: Sequence[float]
    subject: str = "outcome"
    measure: str = "probability"


class Histogram(NamedTuple):
    """The probabilities of rising whole numbers."""

    numbers: Sequence[int]
    probabilities: Sequence[float]


class Heatmap(NamedTuple):
    """The probability of each next symbol in each state."""

    states: Sequence[str]
    symbols: Sequence[str]
    probabilities: Sequence[Sequence[float]]
    note: str = ""


class Levels(NamedTuple):
    """Named amounts that change at the indices ``starts``, of which the first is 0."""

    starts: Sequence[int]
    lines: Sequence[tuple[str, Sequence[float]]]
    measure: str


class Images(NamedTuple):
    """Images of one shape, whose pixels are places in ``colours``."""

    images: Sequence[Sequence[Sequence[int]]]
    colours: Sequence[str]
    note: str


Picture: TypeAlias = Bars | Diagram | Heatmap | Histogram | Images | Levels
