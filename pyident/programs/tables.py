"""Evaluating many programs on a few inputs, in C++ and on all cores."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np

from pyident import _core
from pyident.programs.language import WORD
from pyident.programs.program import naturals
from pyident.programs.ranks import shorter_than
from pyident.support import limits
from pyident.support.arrays import Codes
from pyident.support.errors import InputError
from pyident.support.parallel import cores
from pyident.support.rationals import as_whole
from pyident.support.words import quote

LANES = 64
NOTHING: Codes = np.empty(0, np.int32)
_LONGEST = 60  # bits


def threads_for(work: int) -> int:
    return cores() if work > 20_000 else 1


def tabulate(ranks: range, inputs: Iterable[int], *, steps: int = 1000) -> Any:
    """The values of the programs with these ranks, as a masked array by [program, input].

    A value is masked if it takes more than ``steps``, or if a number on the way passes 64 bits.

    >>> tabulate(range(18, 20), [2, 2**40]).tolist()
    [[0, 0], [4, None]]
    """
    if not isinstance(ranks, range) or ranks.step != 1 or ranks.start < 0:
        raise InputError(f"expected a range of consecutive ranks, not {quote(ranks)}")
    limits.require(ranks.stop, shorter_than(_LONGEST + 1), "ranks")
    points = [
        (as_whole(n, "an input", 0, WORD - 1), 0)
        for n in islice(naturals(inputs, "an input"), LANES + 1)
    ]
    limits.require(len(points), LANES, "inputs")
    limits.require(len(ranks) * len(points), limits.SAMPLE, "values in a table")
    values, failed = table(ranks, points, as_whole(steps, "steps", 0, limits.PROGRAM_STEPS))
    return np.ma.MaskedArray(values, failed)


def table(ranks: range, points: Sequence[tuple[int, int]], steps: int) -> tuple[Any, Any]:
    """Each program's value at each (n, x), and a mask of where it has none."""
    scene, inputs = _core.Scene(NOTHING, 1, NOTHING), [(n, 0, x) for n, x in points]
    first, count = (ranks.start, len(ranks)) if ranks else (0, 0)
    values, statuses = _core.tabulate(first, count, scene, inputs, steps, threads_for(count))
    return values, statuses != 0
