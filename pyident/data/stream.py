"""A stream of observations, read in chunks so that memory does not grow with it."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any, cast

import numpy as np

from pyident import _core
from pyident.data.encoding import Symbols, encode, refuse_measurements
from pyident.data.frames import as_counts
from pyident.data.kinds import Draws, Run
from pyident.data.outcomes import Outcome, as_outcome
from pyident.data.transitions import state_limit
from pyident.support.arrays import Codes
from pyident.support.errors import InputError
from pyident.support.progress import report
from pyident.support.words import quote

_CHUNK = 1 << 15


class Observer(ABC):
    """Takes observations one at a time or in batches, with the same result."""

    def __init__(self, alphabet: Iterable[Outcome] | None) -> None:
        self._symbols = Symbols(alphabet)

    @property
    @abstractmethod
    def n(self) -> int:
        """The number of observations so far."""

    @abstractmethod
    def _feed(self, codes: Codes) -> None: ...

    @abstractmethod
    def _restart(self) -> None:
        """Makes the next symbol begin a new run."""

    def observe(self, x: Any) -> None:
        """Take one observation."""
        outcome = x if type(x) is int and x in self._symbols.index else as_outcome(x)
        code = self._symbols.index.get(outcome)
        self._take(self._translate([outcome]) if code is None else np.array([code], np.int32))

    def observe_many(self, xs: Iterable[Any] | Draws | Run) -> None:
        """Take observations in order. In a ``Run``, each sequence after the first starts afresh.

        After an error or an interrupt, ``n`` says how many were taken, and the rest can follow.
        """
        for _ in self._observing(xs):
            report(f"{self.n:,} observations")

    def _observing(self, xs: Iterable[Any] | Draws | Run) -> Iterator[None]:
        """Takes the observations, and yields after each chunk."""
        for i, (names, run) in enumerate(_runs(xs)):
            if i:
                self._restart()
            for chunk in _chunks(run):
                self._observe_chunk(chunk, names)
                yield

    def _observe_chunk(self, chunk: Any, names: Sequence[Outcome] | None) -> None:
        try:
            outcomes, codes = encode(chunk)
            if names is not None:
                outcomes = [names[cast(int, code)] for code in outcomes]
            known = self._translate(outcomes)
        except InputError:
            if len(chunk) == 1:
                raise
        else:
            self._take(_core.recode(codes, known))
            return
        # What comes before a bad observation counts, as it would one at a time.
        self._observe_chunk(chunk[: len(chunk) // 2], names)
        self._observe_chunk(chunk[len(chunk) // 2 :], names)

    def _translate(self, outcomes: list[Outcome]) -> Codes:
        symbols = self._symbols
        decimals = any(type(x) is float and x not in symbols.index for x in outcomes)
        if decimals and not symbols.closed:  # any of them may yet repeat
            refuse_measurements(dict.fromkeys([*symbols.outcomes, *outcomes], 2))
        return symbols.translate(outcomes)

    def _take(self, codes: Codes) -> None:
        try:
            self._feed(codes)
        except _core.TooManyStates:
            with state_limit():  # entering it costs as much as one observation
                raise


def _runs(xs: Any) -> Iterator[tuple[Sequence[Outcome] | None, Any]]:
    """Yields (names, run) for each run. ``names`` is None unless the run holds indices into it."""
    if isinstance(xs, Run):
        yield from ((xs._symbols, part) for part in xs._parts())
    elif isinstance(xs, Draws) and xs._sequence is not None:
        yield xs._sequence
    elif isinstance(xs, Draws | Mapping | Set) or isinstance(as_counts(xs), Mapping):
        raise InputError("a stream is read in order, and a table of counts or a set has none")
    elif not isinstance(xs, Iterable) or getattr(xs, "ndim", 1) == 0:
        raise InputError(f"expected a sequence of observations, not {quote(xs)}")
    else:
        yield None, xs.to_numpy() if hasattr(xs, "to_numpy") else xs


def _chunks(xs: Any) -> Iterator[Any]:
    if isinstance(xs, str | np.ndarray):
        yield from (xs[start : start + _CHUNK] for start in range(0, len(xs), _CHUNK))
        return
    items = iter(xs)
    while True:
        chunk: list[Any] = []
        try:
            chunk.extend(itertools.islice(items, _CHUNK))
        except BaseException:
            if chunk:  # the source cannot give these again
                yield chunk
            raise
        if not chunk:
            return
        yield chunk
