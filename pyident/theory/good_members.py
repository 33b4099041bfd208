"""Example 4: the k-th good member of a co-c.e. list can be identified in the limit."""

import itertools
import math
from collections import deque
from collections.abc import Iterator

from pyident.base.family import Family, as_family
from pyident.base.model import Model
from pyident.base.walk import Entry
from pyident.support import limits
from pyident.support.rationals import as_whole


def guess_good_member(family: Family, k: int) -> Iterator[Model | None]:
    """Endless guesses at the k-th member, from 1, that the list never strikes out.

    Each guess follows one more step of the candidates and of the bad positions. It is the k-th
    candidate still standing, or None while there are fewer. From some step on every guess is right,
    and nothing shows when.

    >>> from pyident import Poisson, families
    >>> laws = families.CoListed([Poisson(1), Poisson(2), Poisson(3)], [None, None, None, 1])
    >>> list(itertools.islice(guess_good_member(laws, 2), 5))
    [None, Poisson(rate=2), Poisson(rate=2), Poisson(rate=3), Poisson(rate=3)]
    """
    return _guesses(as_family(family)._entries(), as_whole(k, "k", 1, limits.LIST_STEPS))


def _guesses(entries: Iterator[Entry | None], k: int) -> Iterator[Model | None]:
    leading: list[Entry] = []
    waiting: deque[Entry] = deque()
    for step in itertools.count(1):
        if listed := next(entries, None):
            waiting.append(listed)
        leading = [entry for entry in leading if entry.struck_at(step) == math.inf]
        while waiting and len(leading) < k:
            if (entry := waiting.popleft()).struck_at(step) == math.inf:
                leading.append(entry)
        yield leading[-1].model if len(leading) == k else None
