"""Telling the three genotypes of one locus apart by their labels."""

import re
from collections.abc import Collection
from typing import NamedTuple

from pyident.data.outcomes import Outcome

_SPELLINGS = re.compile(r"([^/|]+)([/|])([^/|]+)")


class Genotypes(NamedTuple):
    """The labels, by how many copies of the counted allele they have."""

    none: Outcome
    one: Outcome
    two: Outcome


def _parts(label: Outcome) -> tuple[str, str, str] | None:
    """The two alleles and what is between them, as in Aa, A1A2 or A/G."""
    if not isinstance(label, str) or not label:
        return None
    if match := _SPELLINGS.fullmatch(label):
        return match[1], match[2], match[3]
    half, odd = divmod(len(label), 2)
    return None if odd else (label[:half], "", label[half:])


def told(labels: Collection[Outcome]) -> Genotypes | None:
    """The genotypes that these labels are some of, if that is clear.

    Numbers count the copies of an allele. Of two named alleles, the one that sorts first counts.
    """
    if set(labels) <= {0, 1, 2}:
        return Genotypes(0, 1, 2)
    parts = [part for label in labels if (part := _parts(label))] if len(labels) <= 3 else []
    alleles = sorted({allele for part in parts for allele in part[::2]})
    mixed = ["".join(part) for part in parts if part[0] != part[2]]
    between = {part[1] for part in parts}
    if len(parts) < len(labels) or len(alleles) != 2 or len(between) != 1 or len(mixed) > 1:
        return None
    (first, second), mark = alleles, between.pop()
    one = mixed[0] if mixed else first + mark + second
    return Genotypes(second + mark + second, one, first + mark + first)
