"""Ways to count several groups of data, in each of which the groups agree if their laws do.

Each view has a weight that does not depend on the data, and the weights sum to at most 1. So their
e-values can be averaged, and a view that shows nothing can be left out.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple, TypeAlias
from zlib import crc32

import numpy as np

from pyident import _core
from pyident.coding.codes import natural_prior
from pyident.data.kinds import Run
from pyident.data.outcomes import Outcome, is_natural, show
from pyident.data.transitions import Context, transitions

_CUTS, _FOLLOWED, _BUCKETS, _OPENING = 12, 4, 1024, 3
Numbers: TypeAlias = Mapping[str, Mapping[Any, int]]  # by group, how often each value came up


class View(NamedTuple):
    """Cells as (context, group, outcome, count), with log2 of their weight."""

    log2_weight: float
    cells: list[tuple[Context, str, Outcome, int]]


def _view(weight: float, groups: Numbers, name: Callable[[Any], Outcome] = lambda x: x) -> View:
    cells = [((), group, name(x), n) for group, counts in groups.items() for x, n in counts.items()]
    return View(math.log2(weight), list(cells))


def _cuts(weight: float, groups: Numbers, what: str = "") -> Iterator[View]:
    """Whether a natural number is above t, for some t. These see a shift that is spread thinly."""
    values, counts = zip(
        *sorted(sum(map(Counter, groups.values()), Counter()).items()), strict=True
    )
    quantiles = np.searchsorted(np.cumsum(counts, dtype=float), np.linspace(0, sum(counts), _CUTS))
    for t in sorted({values[i] for i in quantiles.tolist() if i < len(values) - 1}):
        names = f"{what}{t:,} or less", f"{what}{t + 1:,} or more"
        yield _view(weight * natural_prior(t), groups, partial(_side, names, t))


def _side(names: tuple[str, str], t: int, x: int) -> str:
    return names[x > t]


def of_draws(groups: Numbers) -> Iterator[View]:
    """The outcomes themselves and, for natural numbers, the cuts between them.

    The first draw, which is no evidence yet, settles whether the cuts get a share of the weight.
    """
    naturals = [is_natural(x) for counts in groups.values() for x in counts]
    yield _view(5 / 8 if any(naturals) else 1, groups)
    if all(naturals):
        yield from _cuts(3 / 8, groups)


def of_runs(groups: Mapping[str, Run], order: int) -> Iterator[View]:
    """The transitions of this order. How the runs start is left out."""
    rows = ((g, *row) for g, run in groups.items() for row in transitions(run, order).rows.items())
    yield View(0, [(c, group, x, n) for group, c, counts in rows for x, n in counts.items()])


def of_strings(groups: Numbers) -> Iterator[View]:
    """Whole strings, which say nothing until they repeat; their first tokens; their lengths; and
    how often each holds a token, or two tokens side by side."""
    yield _view(1 / 4, groups)
    opening = [
        (tuple(string[:i]), group, string[i] if i < len(string) else "(end)", n)
        for group, counts in groups.items()
        for string, n in counts.items()
        for i in range(min(len(string) + 1, _OPENING))
    ]
    yield View(-3, opening)
    yield from _cuts(1 / 8, _counted(groups, len), "length ")
    # Tokens are not known in advance, so a fixed hash shares the weight out among them.
    buckets = cache(lambda piece: crc32(repr(piece).encode(errors="replace")) % _BUCKETS)
    for width in 1, 2:
        shares: dict[str, Counter[Context]] = {group: Counter() for group in groups}
        for group, counts in groups.items():
            for string, n in counts.items():
                for piece in _pieces(string, width):
                    shares[group][piece] += n
        for piece in _most_unlike(
            shares, [sum(counts.values()) for counts in groups.values()], buckets
        ):
            inside = partial(_inside, width, buckets, buckets(piece))
            text = " ".join(map(show, piece))
            yield from _cuts(1 / (4 * _BUCKETS), _counted(groups, inside), f"count of {text}: ")


def _pieces(string: Any, width: int) -> Iterator[Context]:
    return zip(*(string[i:] for i in range(width)), strict=False)


def _inside(width: int, buckets: Callable[[Context], int], bucket: int, string: Any) -> int:
    return sum(buckets(piece) == bucket for piece in _pieces(string, width))


def _counted(groups: Numbers, measure: Callable[[Any], int]) -> Numbers:
    found: dict[str, Counter[int]] = {group: Counter() for group in groups}
    for group, counts in groups.items():
        for string, n in counts.items():
            found[group][measure(string)] += n
    return found


def _most_unlike(
    shares: Mapping[str, Counter[Context]], sizes: Sequence[int], buckets: Callable[[Context], int]
) -> list[Context]:
    """The pieces whose counts differ most between groups of these sizes, one for each bucket."""
    pieces = list(sum(shares.values(), Counter[Context]()))
    counts = np.array([[own[piece] for piece in pieces] for own in shares.values()], float)
    expected = np.outer(sizes, counts.sum(axis=0) / sum(sizes))
    order = np.argsort(-_core.deviance(counts, expected).sum(axis=0), kind="stable")[:_FOLLOWED]
    return list({buckets(pieces[i]): pieces[i] for i in order[::-1].tolist()}.values())
