"""Merging of opinions: a mixture's predictions approach those of the part that is true."""

import itertools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from pyident.base.independent import as_measure
from pyident.base.measure import as_prefix
from pyident.base.model import Model
from pyident.data.transitions import Context
from pyident.support import limits
from pyident.support.rationals import as_whole


def disagreement(first: Model, second: Model, prefix: Iterable[Any], *, ahead: int = 1) -> float:
    """The most that two models differ on any event in the ``ahead`` symbols after the prefix.

    This is the total variation distance. If one model is a mixture and the prefix comes from a part
    of it, the distance between the two tends to 0 almost surely (Blackwell and Dubins's theorem).
    A pmf counts as independent symbols. One of the models must have finitely many symbols.

    >>> from pyident import Categorical, Mixture
    >>> fair, bent = Categorical({"H": 1, "T": 1}), Categorical({"H": 3, "T": 1})
    >>> opinion = Mixture({fair: 9, bent: 1})
    >>> [round(disagreement(opinion, bent, "HHHT" * n), 3) for n in (0, 5, 20)]
    [0.225, 0.099, 0.0]
    """
    measures, past = (as_measure(first), as_measure(second)), as_prefix(prefix)
    ahead = as_whole(ahead, "ahead", 1, limits.ORDER)
    symbols = min(
        (list(itertools.islice(m.outcomes(), limits.WALK + 1)) for m in measures), key=len
    )
    limits.require(len(symbols) ** ahead, limits.WALK, "continuations to compare")

    def overlap(seen: Context, masses: Iterable[float]) -> float:
        """The mass that both give to the continuations of ``seen``, which have these masses."""
        rows = [np.exp2(measure.next(seen)._log2(symbols)) for measure in measures]
        p, q = (mass * row for mass, row in zip(masses, rows, strict=True))
        if len(seen) + 1 == len(past) + ahead:
            return float(np.minimum(p, q).sum())
        shared = np.flatnonzero(np.minimum(p, q))
        return math.fsum(overlap((*seen, symbols[i]), (p[i], q[i])) for i in shared)

    return max(1 - overlap(past, (1, 1)), 0.0)
