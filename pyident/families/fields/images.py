"""What a random field needs to know of images."""

import itertools
import math
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyident.data.images import Size
from pyident.data.outcomes import Outcome, in_order
from pyident.support import limits
from pyident.support.arrays import Ints
from pyident.support.errors import InputError
from pyident.support.rationals import as_whole
from pyident.support.words import quote


def as_size(shape: Any) -> Size:
    if not isinstance(shape, tuple | list) or len(shape) != 2:
        raise InputError(f"a shape is a pair of rows and columns, not {quote(shape)}")
    height, width = (as_whole(x, "a side of an image", 1, limits.FIELD_PIXELS) for x in shape)
    limits.require(height * width, limits.FIELD_PIXELS, "pixels in a random field")
    return height, width


def _steps(size: Size, colours: int) -> int:
    return int(math.prod(size) * colours ** (min(size) + 1))


def is_within_limits(size: Size, colours: int) -> bool:
    small = math.prod(size) <= limits.FIELD_PIXELS and colours <= limits.FIELD_COLOURS
    return small and _steps(size, colours) <= limits.FIELD_STEPS


def require_within_limits(size: Size, colours: int) -> None:
    limits.require(math.prod(size), limits.FIELD_PIXELS, "pixels in a random field")
    limits.require(colours, limits.FIELD_COLOURS, "colours in a random field")
    what = "steps in the partition function, which takes pixels * colours^(shorter side + 1)"
    limits.require(_steps(size, colours), limits.FIELD_STEPS, what)


def colours_of(images: Iterable[Any]) -> tuple[Outcome, ...]:
    return in_order(set().union(*set(itertools.chain.from_iterable(images))))


def pixels(images: Collection[Any], size: Size, colours: Sequence[Outcome]) -> NDArray[np.int8]:
    """Each pixel's place among the colours, or -1, indexed by [image, row, column]."""
    index = {colour: code for code, colour in enumerate(colours)}
    # Images share rows, so each row is read once.
    rows: dict[Any, int] = {}
    firsts = map(rows.setdefault, itertools.chain.from_iterable(images), itertools.count())
    places = np.fromiter(firsts, np.int64)
    known = np.zeros((len(places), size[1]), np.int8)
    known[list(rows.values())] = [[index.get(x, -1) for x in row] for row in rows]
    return known[places].reshape(len(images), *size)


def statistics(images: Collection[Any], size: Size, colours: Sequence[Outcome]) -> Ints:
    """For each image: its agreeing neighbours in rows, those in columns, and its pixels of each
    colour. A foreign colour counts for none."""
    codes = pixels(images, size, colours)
    matches = [codes[:, :, 1:] == codes[:, :, :-1], codes[:, 1:] == codes[:, :-1]]
    matches += [codes == code for code in range(len(colours))]
    return np.stack([match.sum(axis=(1, 2)) for match in matches], axis=1)
