"""The code of a random field, and the list of fields in its order.

A field names its shape, its colours, whether its two couplings are one, and some ratios: the
couplings, and the weight of each later colour against the first. A ratio a/b is the row a:b.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from pyident.coding.codes import GRID, bits, composition_prior, natural_prior, support_prior
from pyident.data.images import Size
from pyident.data.outcomes import Outcome
from pyident.families.fields.images import is_within_limits
from pyident.families.fields.model import RandomField, coupled
from pyident.support import limits


def ratio_bits(ratio: Fraction) -> float:
    return bits(composition_prior(2, sum(ratio.as_integer_ratio())))


def size_bits(size: Size) -> float:
    return bits(natural_prior(size[0] - 1) * natural_prior(size[1] - 1))


class Form(NamedTuple):
    """A set of fields that differ only in their ratios."""

    size: Size
    colours: Sequence[Outcome]
    couplings: tuple[int, int]  # which ratio each is, or -1 where it makes no difference
    bits: float  # for whether the couplings are one

    @property
    def ratios(self) -> int:
        return max(self.couplings) + len(self.colours)

    def field(self, ratios: Sequence[Fraction]) -> RandomField:
        coupling = [ratios[i] if i >= 0 else Fraction(1) for i in self.couplings]
        return RandomField._of(self.size, self.colours, ratios[max(self.couplings) + 1 :], coupling)


def forms(size: Size, colours: Sequence[Outcome]) -> list[Form]:
    across, down = coupled(size, len(colours))
    if across and down:
        return [Form(size, colours, (0, 0), 1), Form(size, colours, (0, 1), 1)]
    return [Form(size, colours, (across - 1, down - 1), 0)]


def weight_bits(field: RandomField) -> float:
    """The code length of a field, without its shape and the names of its colours."""
    matter = coupled(field.shape, len(field._palette))
    couplings = set(itertools.compress(field.coupling, matter))
    return all(matter) + math.fsum(map(ratio_bits, [*couplings, *field._ratios]))


def fields(alphabet: Sequence[Outcome], size: Size | None) -> Iterator[RandomField]:
    """Each field once, in bands one bit wide, without the bonus for round denominators."""
    most = limits.FIELD_PIXELS
    sizes = (
        [(0.0, size)]
        if size
        else sorted(
            (size_bits((height, width)), (height, width))
            for height in range(1, most + 1)
            for width in range(1, most // height + 1)
        )
    )
    if len(alphabet) == 1:
        return (RandomField._of(size, alphabet, [], [Fraction(1)] * 2) for _, size in sizes)
    return (field for band in itertools.count(1) for field in _band(alphabet, sizes, band))


def _band(
    alphabet: Sequence[Outcome], sizes: list[tuple[float, Size]], band: int
) -> Iterator[RandomField]:
    for named, size in itertools.takewhile(lambda item: item[0] < band, sizes):
        for count in range(1, len(alphabet) + 1):
            header = named + bits(support_prior(count, len(alphabet)))
            subsets = itertools.combinations(alphabet, count)
            for colours in subsets if header < band and is_within_limits(size, count) else ():
                for form in forms(size, colours):
                    left = band * GRID - round((header + form.bits) * GRID)
                    for ratios in _ratios(form.ratios, left):
                        if form.couplings != (0, 1) or ratios[0] != ratios[1]:
                            yield form.field(ratios)


def _ratios(count: int, left: int) -> Iterator[tuple[Fraction, ...]]:
    """The choices of so many ratios that take less than ``left``, but not a whole bit less."""
    if not count:
        yield from [()] * (0 < left <= GRID)
        return
    for total in itertools.count(2):
        after = left - round(bits(composition_prior(2, total, plain=True)) * GRID)
        if after <= 0:
            return
        for rest in _ratios(count - 1, after):
            shares = (share for share in range(1, total) if math.gcd(share, total) == 1)
            yield from ((Fraction(total - share, share), *rest) for share in shares)
