"""Images, which are outcomes that are tuples of rows."""

import itertools
from collections.abc import Collection
from typing import Any, TypeAlias

from pyident.data.outcomes import Outcome

Size: TypeAlias = tuple[int, int]  # rows and columns


def common_size(outcomes: Collection[Any]) -> Size | None:
    """None unless all the outcomes are images of one shape."""
    if set(map(type, outcomes)) != {tuple} or len(heights := set(map(len, outcomes))) != 1:
        return None
    if set(map(type, itertools.chain.from_iterable(outcomes))) != {tuple}:
        return None
    widths = set(map(len, itertools.chain.from_iterable(outcomes)))
    return (min(heights), min(widths)) if len(widths) == 1 and 0 not in widths else None


def is_images(outcomes: Collection[Outcome]) -> bool:
    """Whether all are tuples of equally many rows, which are tuples of one length."""
    return common_size(outcomes) is not None
