"""A Markov random field on a grid, with rational weights."""

import itertools
import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, cached_property
from typing import Any, Self

import numpy as np

from pyident import _core
from pyident.base import contrasts
from pyident.base.categorical import Categorical, as_categorical
from pyident.base.model import Canonical, Model
from pyident.base.pmf import FloatPmf
from pyident.base.saving import Document
from pyident.base.showing import Record
from pyident.base.views import Trace
from pyident.data.images import Size, common_size
from pyident.data.kinds import Data
from pyident.data.outcomes import Outcome, as_alphabet, as_outcome, show
from pyident.data.transitions import seen
from pyident.drawing.pictures import Images, Picture
from pyident.families.fields.images import as_size, pixels, require_within_limits, statistics
from pyident.support import limits
from pyident.support.arrays import Floats, Rng
from pyident.support.errors import InputError
from pyident.support.markup import dot_graph, dot_text, latex_number, latex_text
from pyident.support.rationals import as_fraction, log2, lowest_terms
from pyident.support.words import quote

_NEIGHBOURS = (0, 1), (1, 0), (1, -1), (1, 1), (0, 2), (2, 0)  # so far up, and to the left
_DEPTHS = 2, 4, 6, 7  # the sizes of a pixel's context, whose seventh part is its place
_TABULATED = 64  # images; a field with no more equals the Categorical of them


class RandomField(FloatPmf, Canonical):
    """A distribution over images of one shape: an Ising field, or with more colours a Potts field.

    An image is a tuple of rows. Its weight is the product of its pixels' weights in ``colours``,
    times ``coupling`` for each two neighbours that agree. A pair of couplings is horizontal, then
    vertical. Colours that are only listed weigh the same.

    >>> field = RandomField((2, 2), {0: 1, 1: 2}, coupling=3)
    >>> field.prob([[1, 1], [1, 1]])
    Fraction(1296, 1889)
    >>> print(RandomField((4, 4), coupling=(2, "3/2")))
    4x4 random field (coupling 2 in rows, 3/2 in columns; colours 0=1/2, 1=1/2)
    """

    _kind = "random_field"

    def __init__(
        self,
        shape: tuple[int, int],
        colours: Mapping[Any, Any] | Iterable[Any] = (0, 1),
        *,
        coupling: Any = 1,
    ) -> None:
        size = as_size(shape)
        weights = as_categorical(colours) or Categorical(
            colours if isinstance(colours, Mapping) else dict.fromkeys(as_alphabet(colours), 1)
        )
        require_within_limits(size, len(weights._weights))
        given = coupling if isinstance(coupling, tuple | list) else (coupling, coupling)
        if len(given) != 2:
            raise InputError(f"a coupling is a number or a pair of them, not {quote(coupling)}")
        across, down = (as_fraction(value, "a coupling") for value in given)
        if min(across, down) <= 0:
            raise InputError(f"a coupling must be positive, not {quote(coupling)}")
        self._set(size, weights, (across, down))
        for ratio in *self._coupling, *self._ratios:
            if max(ratio.as_integer_ratio()) > limits.FIELD_WEIGHT:
                raise limits.past(limits.FIELD_WEIGHT, f"the ratio {quote(str(ratio))} is too fine")

    def _set(self, size: Size, colours: Categorical, coupling: Sequence[Fraction]) -> None:
        self._size, self._colours = size, colours
        across, down = (
            value if matters else Fraction(1)
            for value, matters in zip(coupling, coupled(size, len(colours._weights)), strict=True)
        )
        self._coupling = across, down

    @classmethod
    def _of(
        cls,
        size: Size,
        colours: Sequence[Outcome],
        ratios: Sequence[Fraction],
        coupling: Sequence[Fraction],
    ) -> Self:
        """The field of sorted colours, with the weight of each later one against the first."""
        field, weights = cls.__new__(cls), lowest_terms([Fraction(1), *ratios])
        field._set(size, Categorical._of(dict(zip(colours, weights, strict=True))), coupling)
        return field

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns."""
        return self._size

    @property
    def colours(self) -> Categorical:
        """The weights of the colours. They are a pixel's probabilities only without a coupling."""
        return self._colours

    @property
    def coupling(self) -> tuple[Fraction, Fraction]:
        """The weight of two neighbours that agree in a row, and in a column."""
        return self._coupling

    @cached_property
    def partition_function(self) -> Fraction:
        """The sum of all images' weights, with those of the colours scaled to sum to 1."""
        length, width, (along, between) = self._scan
        weights = np.array(list(self._colours._weights.values()), object)
        size = len(weights)

        def bond(coupling: Fraction) -> Any:
            table = np.full((size, size), coupling.denominator, object)
            np.fill_diagonal(table, coupling.numerator)
            return table

        # The sums have an axis for each of the last `width` pixels, the newest last.
        sums = np.ones((), object)
        for pixel in range(length * width):
            if pixel < width:
                sums = sums[..., None] * weights
            else:
                sums = np.tensordot(sums, bond(between) * weights, (0, 0))
            if pixel % width:
                sums = sums * bond(along)
        scale = self._colours._denominator ** (length * width)
        scale *= along.denominator ** (length * (width - 1))
        return Fraction(sums.sum(), scale * between.denominator ** (width * (length - 1)))

    def prob(self, x: Any) -> Fraction:
        image = as_outcome(x)
        if common_size([image]) != self._size:
            return Fraction(0)
        counts = statistics([image], self._size, self._palette)[0].tolist()
        if sum(counts[2:]) < math.prod(self._size):
            return Fraction(0)
        return self._weight(counts) / self.partition_function

    def outcomes(self) -> Iterator[Outcome]:
        height, width = self._size
        every = itertools.product(self._palette, repeat=height * width)
        return (tuple(zip(*[iter(pixels)] * width, strict=True)) for pixels in every)

    def to_dot(self) -> str:
        """The grid as a Graphviz graph, with the couplings on its edges."""
        height, width = self._size
        across, down = (f"[label={dot_text(str(value))}];" for value in self._coupling)
        lines = [f"label={dot_text(str(self))};", 'node [shape=circle, label=""];']
        for i in range(height):
            names = [f"p{i}_{j}" for j in range(width)]
            lines.append(f"{{ rank=same; {'; '.join(names)}; }}")
            lines += [f"{a} -- {b} {across}" for a, b in itertools.pairwise(names)]
            lines += [f"p{i - 1}_{j} -- p{i}_{j} {down}" for j in range(width if i else 0)]
        return dot_graph(lines, directed=False)

    def _records(self) -> list[Record]:
        names = ["coupling in rows", "coupling in columns"]
        names += [f"colour {show(colour)}" for colour in self._palette]
        values = [*self._coupling, *map(self._colours.prob, self._palette)]
        return [{"parameter": x, "value": float(v)} for x, v in zip(names, values, strict=True)]

    def _picture(self) -> Picture:
        height, width = self._size
        drawn = self.sample(min(max(4 * height // width, 1), 4), seed=0)
        images = [[list(map(self._palette.index, row)) for row in image] for image in drawn]
        return Images(images, list(map(show, self._palette)), "sampled from the field")

    @cached_property
    def _palette(self) -> tuple[Outcome, ...]:
        return tuple(self._colours.outcomes())

    @property
    def _ratios(self) -> list[Fraction]:
        first, *later = self._colours._weights.values()
        return [Fraction(weight, first) for weight in later]

    @property
    def _scan(self) -> tuple[int, int, tuple[Fraction, Fraction]]:
        """The grid and its couplings, turned so that its rows are its shorter side."""
        (height, width), (across, down) = self._size, self._coupling
        return (
            (height, width, (across, down)) if width <= height else (width, height, (down, across))
        )

    def _weight(self, counts: Sequence[int]) -> Fraction:
        bases = *self._coupling, *map(self._colours.prob, self._palette)
        return math.prod(map(pow, bases, counts), start=Fraction(1))

    def _summed(self) -> tuple[float, Floats]:
        """ln of the partition function with the first colour's weight 1, and the kernel's table."""
        length, width, coupling = self._scan
        logs = [log2(ratio) * math.log(2) for ratio in (*coupling, Fraction(1), *self._ratios)]
        return _core.field_chances(length, width, logs)

    @cached_property
    def _log2_sum(self) -> float:
        return self._summed()[0] / math.log(2)

    def _log2(self, outcomes: Sequence[Outcome]) -> Floats:
        if common_size(outcomes) != self._size:
            own = np.array([common_size([x]) == self._size for x in outcomes], bool)
            logs = np.full(len(outcomes), -math.inf)
            if own.any():
                logs[own] = self._log2(list(itertools.compress(outcomes, own)))
            return logs
        counts = statistics(outcomes, self._size, self._palette)
        logs = counts @ [log2(ratio) for ratio in (*self._coupling, Fraction(1), *self._ratios)]
        known = counts[:, 2:].sum(axis=1) == math.prod(self._size)
        return np.where(known, np.minimum(logs - self._log2_sum, 0), -math.inf)

    def _trace(self, data: Data) -> Trace:
        counts, (height, length), colours = seen(data), self._size, len(self._palette)
        codes = pixels(counts, self._size, self._palette)
        framed = np.pad(codes, ((0, 0), (2, 0), (2, 1)), constant_values=colours)
        earlier = [
            framed[:, 2 - up : 2 - up + height, 2 - left : 2 - left + length].ravel()
            for up, left in _NEIGHBOURS
        ]
        earlier.append(np.tile(np.arange(height * length), len(codes)))
        times = np.repeat(np.array(list(counts.values()), float), height * length)
        return Trace(codes.ravel().astype(np.int32), colours, times, earlier, _DEPTHS)

    def _images(self, pixels: Any) -> list[Any]:
        """The images whose pixels have these codes, in the order of the scan."""
        length, width, _ = self._scan
        grids = pixels.reshape(-1, length, width)
        grids = grids if (length, width) == self._size else grids.swapaxes(1, 2)
        palette = np.fromiter(self._palette, object)
        rows: dict[Any, Any] = {}  # equal rows share their memory
        every = (
            rows.setdefault(row, row)
            for start in range(0, len(grids), 4096)
            for row in map(
                tuple, palette[grids[start : start + 4096]].reshape(-1, self._size[1]).tolist()
            )
        )
        return list(zip(*[every] * self._size[0], strict=True))

    def _sample(self, n: int, random: Rng) -> list[Any]:
        chances = self._summed()[1]
        _, states, size = chances.shape
        pixels, state = np.empty((n, len(chances)), np.int8), np.zeros(n, np.int64)
        for place, table in enumerate(chances[:, :, :-1].cumsum(axis=2)):
            pixels[:, place] = codes = (random.random((n, 1)) >= table[state]).sum(axis=1)
            state = (state * size + codes) % states
        return self._images(pixels)

    def _above(self, bound: float) -> list[Outcome]:
        """No image is likelier than its first pixels, so only the likely beginnings grow."""
        chances = self._summed()[1]
        _, states, size = chances.shape
        pixels, state, masses = np.empty((1, 0), np.int8), np.zeros(1, np.int64), np.ones(1)
        for table in chances:
            grown = (masses[:, None] * table[state]).ravel()
            kept = np.flatnonzero(grown > bound / 2)
            kept = np.sort(kept[np.argsort(-grown[kept], kind="stable")[: limits.WALK]])
            before, codes = np.divmod(kept, size)
            pixels = np.column_stack([pixels[before], codes.astype(np.int8)])
            state, masses = (state[before] * size + codes) % states, grown[kept]
        return self._images(pixels)

    @cached_property
    def _table(self) -> Mapping[Outcome, int] | None:
        if len(self._palette) ** math.prod(self._size) > _TABULATED:
            return None
        images = list(self.outcomes())
        counts = map(tuple, statistics(images, self._size, self._palette).tolist())
        weights = lowest_terms(list(map(cache(self._weight), counts)))
        return dict(zip(images, weights, strict=True))

    @cached_property
    def _key(self) -> Hashable:
        if self._table is not None:
            return tuple(self._table.items())
        return self._kind, self._size, self._colours, self._coupling

    def _fields(self) -> Document:
        return {
            "shape": list(self._size),
            "colours": self._colours._pairs(),
            "coupling": [str(value) for value in self._coupling],
        }

    @classmethod
    def _from_fields(cls, fields: Document) -> Self:
        colours = Categorical._from_pairs(fields["colours"])
        return cls(fields["shape"], colours._weights, coupling=fields["coupling"])

    def _contrast(self, guess: Model) -> str:
        if not isinstance(guess, RandomField) or guess._size != self._size:
            return ""
        pairs = list(zip(self._coupling, guess._coupling, strict=True))
        ways = zip(
            [""] if pairs[0] == pairs[1] else [" in rows", " in columns"], pairs, strict=False
        )
        clauses = [f"the coupling{w} is {contrasts.rather(*p)}" for w, p in ways if p[0] != p[1]]
        theirs, ours = self._colours, guess._colours
        if theirs != ours:
            gaps = contrasts.gaps(theirs._chances(), ours._chances())
            x = max(gaps, key=gaps.__getitem__)
            weights = contrasts.rather(theirs.prob(x), ours.prob(x))
            clauses.append(f"the colour {show(x)} weighs {weights}")
        return contrasts.joined(*clauses)

    def __str__(self) -> str:
        (height, width), (across, down) = self._size, self._coupling
        title = f"{height}x{width} random field"
        if len(self._palette) == 1:
            return f"{title} (every pixel {show(*self._palette)})"
        coupling = across if across == down else f"{across} in rows, {down} in columns"
        return f"{title} (coupling {coupling}; colours {self._colours._listing()})"

    def __repr__(self) -> str:
        across, down = (int(x) if x.denominator == 1 else str(x) for x in self._coupling)
        coupling = across if across == down else (across, down)
        return f"RandomField({self._size}, {self._colours._weights}, coupling={coupling!r})"

    def _latex(self) -> str:
        counted = ["agreements in rows", "agreements in columns"]
        counted += [f"pixels of {show(colour)}" for colour in self._palette]
        bases: list[Fraction | int] = [*self._coupling, *self._colours._weights.values()]
        factors = [
            rf"\left({latex_number(base)}\right)^{{{latex_text(name)}}}"
            for base, name in zip(bases, counted, strict=True)
            if base != 1
        ]
        grid = rf"{self._size[0]} \times {self._size[1]}"
        return rf"P({grid}\text{{ image}}) \propto {' '.join(factors) or 1}"


def coupled(size: Size, colours: int) -> tuple[bool, bool]:
    """Whether the coupling in rows, and that in columns, makes a difference."""
    return colours > 1 and size[1] > 1, colours > 1 and size[0] > 1
