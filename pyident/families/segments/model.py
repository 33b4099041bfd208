"""A measure that follows one law after another."""

import itertools
from bisect import bisect_right
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from pyident import _core
from pyident.base import contrasts
from pyident.base.categorical import Categorical
from pyident.base.measure import as_run
from pyident.base.model import Canonical, Model, from_document
from pyident.base.pmf import Pmf
from pyident.base.saving import Document
from pyident.base.showing import Record, show_context
from pyident.base.stateful import Stateful
from pyident.base.views import Trace, Visited
from pyident.data.kinds import Data, Run
from pyident.data.outcomes import Outcome, in_order, show
from pyident.data.tokens import Coded, recoded
from pyident.data.transitions import Context, suffix, trace_cells
from pyident.drawing.pictures import Levels, Picture
from pyident.families.chains import MarkovChain
from pyident.families.laws import Poisson
from pyident.forms.series import indices
from pyident.support import limits
from pyident.support.arrays import Codes, Floats, Rng
from pyident.support.errors import InputError
from pyident.support.rationals import as_whole
from pyident.support.words import plural

_SHOWN = 8  # segments


class _Place(tuple[Outcome, ...]):
    """A state. It compares by its segment and context alone, so that states recur."""

    position: int
    context: Context


class Segmented(Stateful, Canonical):
    """A run that follows each of ``members`` in turn, and changes at the indices ``changes``.

    A chain goes on from the symbols before the change. If it has no such state, it takes the
    longest ending of them that one of its own runs can begin with.
    """

    _kind = "segments"

    def __init__(self, changes: Iterable[int], members: Iterable[Model]) -> None:
        first, *later = members
        pairs = zip(changes, later, [first, *later], strict=False)
        kept = [(index, member) for index, member, before in pairs if member != before]
        self._changes = tuple(index for index, _ in kept)
        self._members = first, *(member for _, member in kept)
        self._order = max(member._memory or 0 for member in self._members)

    @property
    def changes(self) -> tuple[int, ...]:
        """The indices at which a new segment starts, counted from 0."""
        return self._changes

    @property
    def members(self) -> tuple[Model, ...]:
        """The law of each segment."""
        return self._members

    def outcomes(self) -> Iterator[Outcome]:
        if isinstance(self._members[0], Poisson):
            return itertools.count()
        return iter(in_order({x for member in self._members for x in member.outcomes()}))

    def _row_of(self, segment: int, context: Context) -> Pmf:
        rows = (self._members[segment]._row_after(context[i:]) for i in range(len(context) + 1))
        return next(row for row in rows if isinstance(row, Pmf))

    def _name(self, segment: int, context: Context) -> Context:
        start = self._changes[segment - 1] if segment else 0
        return ("from", start, "after", *context) if context else ("from", start)

    def _place(self, position: int, context: Context) -> _Place:
        place = _Place(self._name(bisect_right(self._changes, position), context))
        place.position, place.context = position, context
        return place

    def _start(self) -> _Place:
        return self._place(0, ())

    def _row_in(self, state: _Place) -> Pmf:
        return self._row_of(bisect_right(self._changes, state.position), state.context)

    def _move(self, state: _Place, symbol: Outcome) -> _Place:
        return self._place(state.position + 1, suffix((*state.context, symbol), self._order))

    @property
    def _row_count(self) -> int:
        return sum(member._row_count or 1 for member in self._members)

    def _cells(self, run: Run) -> tuple[list[tuple[int, Context, Outcome]], Codes]:
        """The distinct triples of segment, context and symbol, and the one at each position."""
        cells, trace = cells_of(run, self._order)
        segments = np.searchsorted(self._changes, indices(run), "right")
        keys, places = _core.encode_integers(segments * len(cells) + trace, run.n)
        return [(key // len(cells), *cells[key % len(cells)]) for key in keys], places

    def _log2_cells(self, cells: Sequence[tuple[int, Context, Outcome]]) -> Floats:
        rows: dict[tuple[int, Context], list[int]] = {}
        for i, (segment, context, _) in enumerate(cells):
            rows.setdefault((segment, context), []).append(i)
        log2 = np.empty(len(cells))
        for state, own in rows.items():
            log2[own] = self._row_of(*state)._log2([cells[i][2] for i in own])
        return log2

    def log2prob(self, data: Any) -> float:
        cells, places = self._cells(as_run(data))
        return float(self._log2_cells(cells) @ np.bincount(places))

    def surprisal(self, data: Any) -> Floats:
        """The bits that each symbol takes, given its index and the symbols before it."""
        cells, places = self._cells(as_run(data))
        return 0 - self._log2_cells(cells)[places]

    def _visits(self, data: Data) -> list[Visited]:
        cells, places = self._cells(as_run(data))
        rows: dict[tuple[int, Context], dict[Outcome, int]] = {}
        for (segment, context, x), count in zip(cells, np.bincount(places).tolist(), strict=True):
            if len(context) == self._order:
                rows.setdefault((segment, context), {})[x] = count
        return [Visited(self._name(*at), self._row_of(*at), counts) for at, counts in rows.items()]

    def _trace(self, data: Data) -> Trace:
        cells, places = self._cells(run := as_run(data))
        numbers = {state: i for i, state in enumerate(dict.fromkeys(cell[:2] for cell in cells))}
        states = np.array([numbers[cell[:2]] for cell in cells], np.int32)[places]
        symbols = list(itertools.islice(self.outcomes(), limits.WALK))
        strings = recoded(Coded(run._codes, run._ends), run._symbols, symbols)
        rows, log2 = [self._row_of(*state) for state in numbers], self._log2_cells(cells)[places]
        return Trace.of(strings, len(symbols), np.ones(run.n), states=states, rows=rows, log2=log2)

    def _sample(self, n: int, random: Rng) -> list[Any]:
        sequence: list[Any] = []
        for segment, end in enumerate([*self._changes, n]):
            size, streams = min(end, n) - len(sequence), dict[Context, Iterator[Outcome]]()
            if not self._order:
                sequence += self._row_of(segment, ())._sample(size, random)
                continue
            for _ in range(size):
                if (context := tuple(sequence[-self._order :])) not in streams:
                    streams[context] = self._row_of(segment, context)._stream(random)
                sequence.append(next(streams[context]))
        return sequence

    @cached_property
    def _key(self) -> Hashable:
        return self._kind, self._changes, self._members

    def _identity(self) -> Hashable:
        return self if self._changes else self._members[0]._identity()

    def _fields(self) -> Document:
        return {"changes": list(self._changes), "members": [m._document() for m in self._members]}

    @classmethod
    def _from_fields(cls, fields: Document) -> Self:
        changes = [as_whole(i, "a change", 1, limits.OBSERVATIONS) for i in fields["changes"]]
        members = [from_document(document) for document in fields["members"]]
        if changes != sorted(set(changes)) or len(members) != len(changes) + 1:
            raise InputError("segments need rising changes, and one member more than changes")
        if set(map(type, members)) not in ({Poisson}, {Categorical}, {MarkovChain}):
            raise InputError("segments are all Poisson laws, all categorical or all Markov chains")
        return cls(changes, members)

    def _records(self) -> list[Record]:
        """Each segment's own records after the index at which it starts, or its Poisson rate."""
        return [
            {"start": start, **record}
            for start, m in zip((0, *self._changes), self._members, strict=True)
            for record in ([{"rate": float(m.rate)}] if isinstance(m, Poisson) else m._records())
        ]

    def _picture(self) -> Picture:
        starts = 0, *self._changes
        if rates := [float(m.rate) for m in self._members if isinstance(m, Poisson)]:
            return Levels(starts, [("rate", rates)], "Poisson rate")
        lines: dict[tuple[Context, Outcome], list[float]] = {}
        for i, member in enumerate(self._members):
            for context, row in (member._finite_rows() or {}).items():
                for x, p in row._chances().items():
                    lines.setdefault((context, x), [0.0] * len(starts))[i] = float(p)
        names = (show(x) + f" after {show_context(c)}" * bool(c) for c, x in lines)
        return Levels(starts, list(zip(names, lines.values(), strict=True)), "probability")

    def _contrast(self, guess: Model) -> str:
        if not isinstance(guess, Segmented):
            return f"changes at {_indices(self._changes)}" * bool(self._changes)
        added = sorted(set(self._changes) - set(guess._changes))
        dropped = sorted(set(guess._changes) - set(self._changes))
        if added and dropped:
            return f"changes at {_indices(added)} rather than {_indices(dropped)}"
        if added or dropped:
            return f"{'also changes' if added else 'has no change'} at {_indices(added or dropped)}"
        parts = zip((0, *self._changes), self._members, guess._members, strict=True)
        changed = [f"from {start}, {_shift(a, b)}" for start, a, b in parts if a != b]
        return "".join(changed[:1]) + contrasts.elsewhere(len(changed) - 1, "segment")

    def __str__(self) -> str:
        pairs = zip((0, *self._changes), self._members[:_SHOWN], strict=False)
        shown = [f"from {start}: {member}" for start, member in pairs]
        more = ["..."] * (len(self._members) > _SHOWN)
        return f"{plural(len(self._members), 'segment')} ({'; '.join(shown + more)})"

    def __repr__(self) -> str:
        return f"<{self}>"


def _indices(changes: Sequence[int]) -> str:
    return ", ".join([*map(str, changes[:_SHOWN]), *["..."] * (len(changes) > _SHOWN)])


def _shift(rival: Model, guess: Model) -> str:
    """How the laws of one segment differ."""
    if isinstance(rival, Poisson) and isinstance(guess, Poisson):
        return f"the rate is {contrasts.rather(rival.rate, guess.rate)}"
    theirs, ours = rival._finite_rows() or {}, guess._finite_rows() or {}
    rows = {c: (r._chances(), ours[c]._chances()) for c, r in theirs.items() if ours.get(c, r) != r}
    if not rows:
        return f"it is {rival._caption(50)}"
    context = max(rows, key=lambda context: contrasts.distance(*rows[context]))
    return f"after {contrasts.quoted(context)}, " * bool(context) + contrasts.shift(*rows[context])


def cells_of(run: Run, order: int) -> tuple[list[tuple[Context, Outcome]], Codes]:
    """``trace_cells``, which at order 0 the run holds already."""
    return trace_cells(run, order) if order else ([((), x) for x in run._symbols], run._codes)
