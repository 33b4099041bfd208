"""A family whose list ends, so that a search in vain ends too.

A learner that tests the first n members, and finds that none fits, would otherwise read millions of
them in one call, which no time limit can cut short.
"""

import copy
import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress

from pyident.base.family import Family
from pyident.base.model import Model

_MEMBERS = 20_000  # far more than the place of any target


def abridged(family: Family, at_end: Callable[[], None]) -> Family:
    """A copy that is the same in all else, its class too. If none can be made, the family."""
    kind = type(family)

    def members(_: Family) -> Iterator[Model]:
        rest = iter(family)
        yield from itertools.islice(rest, _MEMBERS)
        if next(rest, None) is not None:
            at_end()

    with suppress(TypeError, AttributeError, copy.Error):
        shorter = copy.copy(family)
        shorter.__class__ = type(kind.__name__, (kind,), {"__iter__": members})
        return shorter
    return family
