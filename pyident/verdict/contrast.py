"""How a rival differs from the guess, in words."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pyident.base.categorical import Categorical
from pyident.base.model import Model
from pyident.base.views import Row
from pyident.data.kinds import Data
from pyident.data.outcomes import Outcome, show
from pyident.data.transitions import Context, transitions
from pyident.support.errors import LimitError
from pyident.support.words import plural, printable, shorten

_RATIO = 6  # outcomes; of more, the weights are not listed
_ROWS = 256  # the commonest contexts, which are compared
_WIDTH = 200


class _Shift(NamedTuple):
    """An outcome's probability under the rival and the guess, and the counts that it moves."""

    moved: float
    context: Context
    outcome: Outcome
    theirs: float
    ours: float


def contrast(rival: Model, guess: Model, data: Data) -> str:
    """The rival's own account, or else its kind and the probabilities that differ most."""
    if own := rival._contrast(guess):
        return shorten(printable(own), _WIDTH)
    try:
        shifts = sorted(_shifts(rival, guess, data), key=lambda shift: -shift.moved)
    except LimitError:
        shifts = []
    if not shifts:
        return shorten(printable(str(rival)), _WIDTH)
    first, kind = shifts[0], _kind(rival, guess)
    said = _said(first, f" after {_words(first.context)}" * bool(first.context))
    row = [s for s in shifts if s.context == first.context]
    # With two outcomes, one says it all. With more, say where the probability comes from.
    opposite = [s for s in row if (s.theirs > s.ours) != (first.theirs > first.ours)]
    if len(row) > 2 and opposite and rival._finite_rows():
        said += f" and {_said(opposite[0])}"
    if others := len({shift.context for shift in shifts}) - 1:
        said += f"; it also differs after {plural(others, 'other context')}"
    return f"{kind}: {said}" if kind else said


def _kind(rival: Model, guess: Model) -> str:
    """What sets the rival apart besides its probabilities, or else its short name."""
    ours, theirs = guess._finite_rows() or {}, rival._finite_rows() or {}
    if not ours or not theirs:
        text = printable(str(rival))
        return text if len(text) <= 60 else shorten(text.partition(" (")[0], 60)
    if (order := rival._memory or 0) != (guess._memory or 0):
        memory = f"remembers {plural(order, 'symbol')}" if order else "has no memory"
        return f"{memory} (the guess: {guess._memory or 'none'})"
    if () not in ours or ours[()]._weights.keys() != (weights := theirs[()]._weights).keys():
        return ""
    ratio = ":".join(str(weights[outcome]) for outcome in ours[()]._shown())
    return f"ratio {ratio}" if len(weights) <= _RATIO and len(ratio) <= 30 else ""


def _shifts(rival: Model, guess: Model, data: Data) -> Iterator[_Shift]:
    if rival._memory is None or guess._memory is None:
        return
    rows = transitions(data, max(rival._memory, guess._memory)).rows
    for context in sorted(rows, key=lambda context: -sum(rows[context].values()))[:_ROWS]:
        theirs, ours, counts = rival._row_after(context), guess._row_after(context), rows[context]
        if theirs is None or ours is None or theirs is ours:
            continue
        listed = (x for row in (ours, theirs) for x in _support(row))
        outcomes, visits = list(dict.fromkeys([*counts, *listed])), sum(counts.values())
        q, p = np.exp2(theirs._log2(outcomes)), np.exp2(ours._log2(outcomes))
        # Rounded, so that of two outcomes the first is named whatever the last digits are.
        moved = visits * np.abs(q - p).round(12)
        for i in np.flatnonzero(moved).tolist():
            yield _Shift(float(moved[i]), context, outcomes[i], float(q[i]), float(p[i]))


def _support(row: Row) -> list[Outcome]:
    return list(row.outcomes()) if isinstance(row, Categorical) else []


def _said(shift: _Shift, where: str = "") -> str:
    name, theirs, ours = shorten(show(shift.outcome), 30), shift.theirs, shift.ours
    digits = next((d for d in range(2, 12) if _apart(theirs, ours, d)), 12)
    if not theirs:
        return f"{name} never comes{where} (the guess: {ours:.2g})"
    way = "likelier" if theirs > ours else "rarer"
    return f"{name} is {way}{where} ({theirs:.{digits}g}, not {ours:.{digits}g})"


def _apart(a: float, b: float, digits: int) -> bool:
    """Whether so many digits show the difference at about its size, and neither as certain."""
    x, y = (float(f"{value:.{digits}g}") for value in (a, b))
    return abs(x - y - (a - b)) <= abs(a - b) / 5 and (x == 1, y == 1) == (a == 1, b == 1)


def _words(context: Context) -> str:
    return shorten(" ".join(map(show, context)), 40)
