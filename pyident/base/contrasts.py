"""The phrases in which a model says how it differs from the guess."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from pyident.base.showing import Chances
from pyident.data.outcomes import Outcome, show
from pyident.data.tokens import are_characters
from pyident.support.words import plural

_SIMPLE = 24  # fractions with larger denominators are hard to compare by eye
_TOKENS = 12


def quoted(tokens: Sequence[Outcome]) -> str:
    """Tokens as one phrase. Of many, the middle is left out."""
    shown = list(map(show, tokens))
    if len(shown) > _TOKENS:
        shown[4:-4] = ["..."]
    return f'"{("" if are_characters(tokens) else " ").join(shown)}"'


def rather(theirs: Fraction | float, ours: Fraction | float) -> str:
    """Two numbers, as simple fractions or with the digits that tell them apart.

    >>> rather(Fraction(1, 8), Fraction(1, 4)), rather(Fraction(22, 45), Fraction(49, 100))
    ('1/8 rather than 1/4', '0.489 rather than 0.49')
    """
    if all(isinstance(x, Fraction) and x.denominator <= _SIMPLE for x in (theirs, ours)):
        return f"{theirs} rather than {ours}"
    for digits in range(3, 17):
        a, b = (f"{float(x):.{digits}g}" for x in (theirs, ours))
        if a != b and (a == "1", b == "1") == (theirs == 1, ours == 1):
            break
    return f"{a} rather than {b}"


def more_or_fewer(difference: int, noun: str) -> str:
    """A phrase such as "has 2 states more", or nothing if there are as many."""
    way = "more" if difference > 0 else "fewer"
    return f"has {plural(abs(difference), noun)} {way}" * bool(difference)


def gaps(theirs: Chances, ours: Chances) -> dict[Outcome, float]:
    return {x: abs(float(theirs.get(x, 0) - ours.get(x, 0))) for x in {**ours, **theirs}}


def distance(theirs: Chances, ours: Chances) -> float:
    """The largest difference between two rows' probabilities."""
    return max(gaps(theirs, ours).values())


def shift(theirs: Chances, ours: Chances, name: Callable[[Outcome], str] | None = None) -> str:
    """The outcome whose probability differs most between two rows."""
    moved, never = gaps(theirs, ours), Fraction(0)
    x = max(moved, key=moved.__getitem__)
    subject = name(x) if name else "the end" if x is None else quoted([x])
    return f"{subject} has probability {rather(theirs.get(x, never), ours.get(x, never))}"


def elsewhere(others: int, noun: str) -> str:
    return f"; it also differs in {plural(others, f'other {noun}')}" * (others > 0)


def joined(*clauses: str) -> str:
    return ", and ".join(filter(None, clauses))
