"""A law whose counts are recorded in bins."""

import bisect
import itertools
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np

from pyident.base.model import Canonical, from_document
from pyident.base.pmf import FloatPmf
from pyident.base.saving import Document, outcome_from_json
from pyident.base.showing import Chances
from pyident.data.bins import Bin, as_bin, bins_of
from pyident.data.outcomes import (
    Outcome,
    as_alphabet,
    as_outcome,
    in_order,
    show,
    sort_key,
)
from pyident.families.laws.compound.base import as_law, as_table
from pyident.families.laws.law import (
    SHORT,
    CountLaw,
    is_count,
    rounded,
)
from pyident.support import limits
from pyident.support.arrays import Floats, Rng
from pyident.support.errors import InputError
from pyident.support.markup import latex_text
from pyident.support.rationals import as_tolerance
from pyident.support.words import quote


class Binned(FloatPmf, Canonical):
    """A law as it is tabulated in bins (grouped or censored): each label has its bin's mass.

    A count that no bin covers stays an outcome of its own.

    >>> from pyident import Geometric
    >>> Binned(Geometric("1/2"), [0, "1-2", "3 or more"]).prob("1-2")
    Fraction(3, 8)
    """

    law: CountLaw
    labels: tuple[Outcome, ...]
    _bins: dict[Outcome, Bin]
    _kind = "binned"

    def __init__(self, law: Any, labels: Iterable[Any]) -> None:
        given = as_alphabet(labels)
        if (bins := bins_of(given)) is None:
            if strange := [label for label in given if as_bin(label) is None]:
                raise InputError(f"{quote(strange[0])} is no bin, such as 2, '3-5' or '6 or more'")
            raise InputError(f"the bins overlap: {quote(list(given))}")
        rising = dict(sorted(zip(given, bins, strict=True), key=lambda pair: pair[1][0]))
        vars(self).update(law=as_law(law, "law"), labels=tuple(rising), _bins=rising)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("a model cannot be changed")

    def _outcome(self, count: Any) -> Outcome:
        """What a count is recorded as."""
        place = bisect.bisect(self.labels, count, key=lambda label: self._bins[label][0])
        high = self._bins[self.labels[place - 1]][1] if place else -1
        return self.labels[place - 1] if high is None or count <= high else int(count)

    def _span(self, x: Outcome) -> Bin | None:
        """The counts that are recorded as x, within the law's range."""
        if x in self._bins:
            return self.law._clip(*self._bins[x])
        return self.law._clip(x, x) if is_count(x) and self._outcome(x) == x else None

    def prob(self, x: Any) -> Any:
        span = self._span(as_outcome(x))
        return self.law._exact_mass(*span) if span else Fraction(0)

    def approx(self, x: Any, eps: Fraction) -> Fraction:
        eps = as_tolerance(eps)
        if (span := self._span(as_outcome(x))) is None:
            return Fraction(0)
        return rounded(lambda mp: self.law._precise_mass(*span, mp), span[1] or span[0], eps)

    def _log2(self, outcomes: Sequence[Outcome]) -> Floats:
        spans = list(map(self._span, outcomes))
        log2 = self.law._log2([span[0] if span else None for span in spans])
        for i, span in enumerate(spans):
            if span and span[0] != span[1]:
                log2[i] = self.law._ln_mass(*span) / math.log(2)
        return log2

    @cached_property
    def _possible(self) -> list[Outcome]:
        return list(itertools.compress(self.labels, self._log2(self.labels) > -math.inf))

    @cached_property
    def _gaps(self) -> list[Bin]:
        """The ranges of counts that are recorded as themselves."""
        gaps: list[Bin] = []
        start: int | None = 0
        for label, (low, high) in self._bins.items():
            if isinstance(label, str) and start is not None:
                gaps.append((start, low - 1))
                start = None if high is None else high + 1
        if start is not None:
            gaps.append((start, None))
        return [span for gap in gaps if (span := self.law._clip(*gap))]

    def outcomes(self) -> Iterator[Outcome]:
        """The outcomes in order, but with the labels first if the counts never end."""
        texts = in_order(x for x in self._possible if isinstance(x, str))
        ranges = (itertools.count(a) if b is None else range(a, b + 1) for a, b in self._gaps)
        counts = filter(self.law._holds, itertools.chain.from_iterable(ranges))
        endless = self._gaps and self._gaps[-1][1] is None
        return itertools.chain(texts, counts) if endless else itertools.chain(counts, texts)

    def _below(self, outcomes: Sequence[Outcome]) -> Floats:
        def below(x: Outcome) -> float:
            end = math.ceil(x) - 1 if isinstance(x, int | float | Fraction) else None
            spans = [
                (a, b if end is None else end if b is None else min(b, end)) for a, b in self._gaps
            ]
            spans += [
                b for t, b in self._bins.items() if isinstance(t, str) and sort_key(t) < sort_key(x)
            ]
            return math.fsum(math.exp(self.law._ln_mass(*span)) for span in spans)

        return np.array(list(map(below, outcomes)))

    def _above(self, bound: float) -> list[Outcome]:
        return list(in_order({*self._possible, *map(self._outcome, self.law._above(bound))}))

    @cached_property
    def _table(self) -> Mapping[Outcome, int] | None:
        masses: dict[Outcome, Fraction] = defaultdict(Fraction)
        if self.law._table is not None:
            for count, weight in self.law._table.items():
                masses[self._outcome(count)] += weight
            return as_table(masses)
        if len(listed := list(itertools.islice(self.outcomes(), SHORT))) == SHORT:
            return None
        last = max(end or 0 for x in listed for end in self._span(x) or ())
        if len(listed) > 1 and self.law._exact_bits(last) > limits.DIGITS:
            return None
        return as_table({x: self.prob(x) for x in listed})

    @cached_property
    def _key(self) -> Hashable:
        if self._table is not None:
            return tuple(self._table.items())
        texts = tuple(x for x in self._possible if isinstance(x, str))
        return (self._kind, self.law, texts) if texts else self.law._key

    def _sample(self, n: int, random: Rng) -> list[Any]:
        drawn = self.law._sample(n, random)
        return list(map({count: self._outcome(count) for count in set(drawn)}.__getitem__, drawn))

    def _fields(self) -> Document:
        return {"law": self.law._document(), "labels": list(self.labels)}

    @classmethod
    def _from_fields(cls, fields: Document) -> Self:
        return cls(from_document(fields["law"]), map(outcome_from_json, fields["labels"]))

    def _chances(self) -> Chances:
        chances = super()._chances()
        return {x: chances[x] for x in sorted(chances, key=lambda x: (self._span(x) or (0,))[0])}

    def _listing(self) -> str:
        shown = list(map(show, self.labels))
        return ", ".join(shown if len(shown) <= 6 else [*shown[:3], "...", *shown[-2:]])

    def __str__(self) -> str:
        return f"{self.law} in the bins {self._listing()}"

    def __repr__(self) -> str:
        return f"Binned({self.law!r}, {list(self.labels)})"

    def _latex(self) -> str:
        return self.law._latex() + latex_text(f" in the bins {self._listing()}")
