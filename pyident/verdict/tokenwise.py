"""The part of the general code that reads strings, images and a machine's runs a token at a time.

Urns over whole strings see nothing until strings repeat. These have a row for each context: the
model's state, if it has states, with some of the tokens or pixels that came before.
"""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyident import _core
from pyident.base.model import Model
from pyident.base.string_pmf import StringPmf
from pyident.data.kinds import Data
from pyident.data.transitions import seen
from pyident.families.automata.model import GraphModel
from pyident.families.fields import RandomField, images
from pyident.support.arrays import Codes, Floats
from pyident.support.information import rounding_bits

BY_TOKENS = StringPmf, GraphModel, RandomField
_DEPTHS = 0, 1, 2, 4  # of the context: how many of the earlier tokens
_NEIGHBOURS = (0, 1), (1, 0), (1, -1), (1, 1), (0, 2), (2, 0)  # so far up, and to the left
_PIXEL_DEPTHS = 2, 4, 6, 7  # the seventh is the pixel's place
WIDTHS = 4.0 ** np.arange(12)
_MOST_CELLS = 50_000  # past these, longer contexts are left out, which only lowers the ratio


class _Steps(NamedTuple):
    codes: Codes
    times: Floats  # how often each is taken
    width: int  # of the alphabet
    earlier: Iterable[NDArray[Any]]  # for each step, one more part of its context
    depths: tuple[int, ...] = _DEPTHS
    states: Codes | None = None
    log2_model: Floats | None = None


def log2_ratios(model: Model, data: Data) -> Floats:
    """log2 of each urn's prior times its likelihood ratio, for data that the model can give."""
    if isinstance(model, RandomField):
        return _urns(_pixels(model, data)) - model.log2prob(data)
    assert isinstance(model, StringPmf | GraphModel)
    width = len(model.tokens) + isinstance(model, StringPmf)
    if not isinstance(model, GraphModel):
        (codes, ends), times = model._steps(data)
        steps = _Steps(codes, times, width, _before(codes, ends, width))
        return _urns(steps) - model.log2prob(data)
    (codes, ends), times, edges, begun = model._trace(data)
    own = model._log2_edges[edges]
    steps = _Steps(
        codes, times, width, _before(codes, ends, width), _DEPTHS, model._sources[edges], own
    )
    # The likeliest start of a machine is one term of a sum over its starts.
    whole = float(times @ own) if isinstance(model, StringPmf) else model.log2prob(data)
    return _urns(steps) + begun - whole


def _before(codes: Codes, ends: NDArray[np.int64], nothing: int) -> Iterator[Codes]:
    while True:
        codes = np.roll(codes, 1)
        codes[ends % len(codes)] = nothing
        yield codes


def _pixels(field: RandomField, data: Data) -> _Steps:
    counts, (height, length), colours = seen(data), field.shape, len(field._palette)
    pixels = images.pixels(counts, field.shape, field._palette)
    framed = np.pad(pixels, ((0, 0), (2, 0), (2, 1)), constant_values=colours)
    earlier = [
        framed[:, 2 - up : 2 - up + height, 2 - left : 2 - left + length].ravel()
        for up, left in _NEIGHBOURS
    ]
    earlier.append(np.tile(np.arange(height * length), len(pixels)))
    times = np.repeat(np.array(list(counts.values()), float), height * length)
    return _Steps(pixels.ravel().astype(np.int32), times, colours, earlier, _PIXEL_DEPTHS)


def _urns(steps: _Steps) -> Floats:
    """log2 of each urn's prior times the probability that it gives the steps."""
    codes, times, width, earlier, depths, states, log2_model = steps
    contexts, parts = np.zeros(len(codes), np.int32) if states is None else states, iter(earlier)
    terms = []
    for depth in range(depths[-1] + 1):
        if depth:
            contexts = _pairs(contexts, part := next(parts), int(part.max()) + 1)[1]
        if depth not in depths:
            continue
        keys, cells = _pairs(contexts, codes, width)
        if depth > depths[0] and len(keys) > _MOST_CELLS:
            break
        order = np.argsort(keys)
        counts = np.bincount(cells, times)[order]
        rows = np.append(np.flatnonzero(np.diff(keys[order] // width)) + 1, len(keys))
        visits = np.add.reduceat(counts, np.append(0, rows[:-1]))
        fitted = counts @ np.log2(np.repeat(visits, np.diff(rows, prepend=0)) / counts)
        flat = np.full(len(keys), -math.log2(width))
        divergences = [_core.dirichlet_kl_bits(counts, flat, rows, [width / 2, 1])]
        if log2_model is not None:
            centre = np.empty(len(keys))
            centre[cells] = log2_model
            divergences.append(_core.dirichlet_kl_bits(counts, centre[order], rows, width * WIDTHS))
        shares = len(depths) * len(divergences)
        terms += [-fitted - own - math.log2(shares * len(own)) for own in divergences]
    return np.asarray(np.concatenate(terms) - rounding_bits(int(times.sum())))


def _pairs(first: Codes, second: NDArray[Any], size: int) -> tuple[NDArray[np.int64], Codes]:
    """The distinct pairs, each as first * size + second, and the place of every pair among them."""
    distinct, places = _core.encode_integers(first.astype(np.int64) * size + second, len(first))
    return np.array(distinct, np.int64), places
