"""What a model shows of itself on data, so that no caller needs to know its class."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pyident.data.outcomes import Outcome
from pyident.data.tokens import Coded
from pyident.data.transitions import Context, Counts
from pyident.support.arrays import Codes, Floats

_DEPTHS = 0, 1, 2, 4


class Row(Protocol):
    """The distribution of the next symbol in one state. Every ``Pmf`` is one."""

    def _log2(self, outcomes: Sequence[Outcome]) -> Floats: ...

    def _likely(self, seen: Sequence[Outcome] = ()) -> list[Outcome]: ...


# One step of a model's predictor: the row that it used, unless its state is hidden; log2 of the
# symbol's probability; and the next state, which means nothing if that probability is 0.
Step: TypeAlias = tuple[Row | None, float, Any]


class Visited(NamedTuple):
    """One of a model's rows, and how often each outcome came up there.

    The context is the symbols before, or holds the state. An ``averaged`` row is the mean of the
    many that the model used in that context.
    """

    context: Context
    row: Row | None
    counts: Counts
    averaged: bool = False


class Trace(NamedTuple):
    """Data cut into the tokens that a model reads, in order: symbols, parts of strings, or pixels.

    Attributes:
        codes: Each token's place in an alphabet of ``width`` tokens.
        times: How often the data takes each step.
        earlier: Arrays that each add one more part, such as an earlier token, to every context.
        depths: The numbers of those parts that are worth conditioning on.
        states: The model's state at each step, if it has states.
        rows: The row of each state. A state past these is hidden, and occurs once.
        log2: log2 of each step's probability in its state.
        log2_starts: log2 of the probability of the first states, if those are only the likeliest.
    """

    codes: Codes
    width: int
    times: Floats
    earlier: Iterable[NDArray[Any]]
    depths: tuple[int, ...] = _DEPTHS
    states: Codes | None = None
    rows: Sequence[Row] = ()
    log2: Floats | None = None
    log2_starts: float | None = None

    @classmethod
    def of(cls, strings: Coded, width: int, times: Floats, **more: Any) -> "Trace":
        """The trace of sequences, in which a context is the tokens before."""

        def before(codes: Codes) -> Iterator[Codes]:
            while True:
                codes = np.roll(codes, 1)
                codes[strings.ends % len(codes)] = width
                yield codes

        return cls(strings.codes, width, times, before(strings.codes), **more)
