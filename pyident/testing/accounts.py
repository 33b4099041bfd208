"""How a check of a learner tells of a failure, and of a pass."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pyident.base.model import Model
from pyident.curves.watching import Changes, MakeLearner, name_of
from pyident.support.words import shorten

_SHOWN = 10


class Passed(dict[Model, int]):
    """The targets that were checked, with their horizons. As text, it says what was not tried."""

    def __init__(self, horizons: Mapping[Model, int], summary: str, untried: Sequence[str]) -> None:
        super().__init__(horizons)
        self._text = "\n".join([f"{summary} Not tried:", *(f"- {each}" for each in untried)])

    def __str__(self) -> str:
        return self._text


def account(make: MakeLearner, fault: str, whence: str, changes: Changes) -> str:
    """The fault, where it was met, and the first and last guesses."""
    guesses = guess_lines(changes, lambda guess: shorten(str(guess), 100))
    return f"{name_of(make)} {fault}.\n{whence}\nGuesses:\n{guesses}"


def guess_lines(changes: Sequence[tuple[int, Any]], describe: Callable[[Any], str]) -> str:
    half = _SHOWN // 2
    ends = changes if len(changes) <= _SHOWN else [*changes[:half], *changes[-half:]]
    lines = [f"  from n = {n:>7,}: {describe(guess)}" for n, guess in ends]
    if len(changes) > _SHOWN:
        lines.insert(half, f"  ... {len(changes) - _SHOWN:,} more ...")
    return "\n".join(lines) or "  None throughout"
