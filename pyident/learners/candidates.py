"""Feeds a family's list to the queue, no faster than one step for each observation."""

import bisect
from collections.abc import Callable, Iterator

import numpy as np

from pyident import _core
from pyident.base.family import Family
from pyident.base.model import Model, as_model
from pyident.base.walk import Entry
from pyident.support import limits
from pyident.support.progress import report

_DENSE_CELLS = 2**20
_ONE_BY_ONE = limits.CANDIDATES // 20  # a model costs that much more than a row of a block
_NO_TABLE = np.empty((1, 0))


class Candidates:
    """The members listed so far, and the C++ queue that decides when each is tested again."""

    def __init__(self, family: Family, tally: _core.Tally, chain: bool, tables: bool) -> None:
        alphabet = family.alphabet or ()
        tables = tables and 0 < len(alphabet) ** (tally.order + 1) <= _DENSE_CELLS
        self._index = {symbol: code for code, symbol in enumerate(alphabet)} if tables else {}
        self._tally = tally
        self.queue = _core.CandidateQueue(tally, chain, len(self._index))
        self._entries = _entries(family)
        self._blocks = family._blocks() if tables and not tally.order else None
        self._steps = self._size = 0
        self._firsts: list[int] = []
        self._items: list[Entry | Callable[[int], Model]] = []

    def entry(self, index: int) -> Entry:
        place = bisect.bisect_right(self._firsts, index) - 1
        item = self._items[place]
        return item if isinstance(item, Entry) else Entry(item(index - self._firsts[place]), 0)

    def more(self) -> bool:
        """Lists the next candidates, if the steps so far allow any. False at the list's end."""
        most = _ONE_BY_ONE if self._blocks is None else limits.CANDIDATES
        if self._size > most:
            raise limits.past(most, "too many candidates fail, and the truth may not be listed")
        try:
            if self._blocks is not None:
                block = next(self._blocks)
                self._add(block.model, self._size + 1, block.cells, block.probabilities)
                return True
            while self._steps < self._tally.n:
                entry = next(self._entries)
                self._steps += 1
                if entry is not None:
                    self._add(entry, self._steps, *self._table(entry))
                    break
        except StopIteration:
            return False
        return True

    def _add(
        self,
        item: Entry | Callable[[int], Model],
        start: int,
        cells: np.ndarray,
        values: np.ndarray,
    ) -> None:
        self.queue.add(start, cells, values)
        self._firsts.append(self._size)
        self._items.append(item)
        self._size += len(cells)
        if len(self._items) % 1024 == 0:
            report(f"{self._tally.n:,} observations, {self._size:,} candidates")

    def _table(self, entry: Entry) -> tuple[np.ndarray, np.ndarray]:
        rows = entry.model._finite_rows() if self._index and not entry.strikes else None
        cells, values, index = [], [], self._index
        for context, row in (rows or {}).items():
            if len(context) != self._tally.order or not index.keys() >= {*context, *row._weights}:
                return _NO_TABLE, _NO_TABLE
            state = 0
            for symbol in context:
                state = state * len(index) + index[symbol]
            cells += [state * len(index) + index[symbol] for symbol in row._weights]
            values += [weight / row._denominator for weight in row._weights.values()]
        return np.array([cells], np.int64), np.array([values])


def _entries(family: Family) -> Iterator[Entry | None]:
    """The list without code lengths, which the theorems do not use and which can be slow."""
    if type(family)._entries is Family._entries:
        return (Entry(as_model(model), 0) for model in family)
    return family._entries()
