"""Laws made of other laws: mixed, truncated to a range, or counted in bins."""

import bisect
import heapq
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from pyident.base.categorical import Categorical
from pyident.base.model import Canonical, from_document
from pyident.base.pmf import FloatPmf
from pyident.base.saving import Document, outcome_from_json
from pyident.data.outcomes import (
    Outcome,
    as_alphabet,
    as_outcome,
    in_order,
    is_natural,
    show,
    sort_key,
)
from pyident.families.laws.bins import Bin, as_bin, bins_of
from pyident.families.laws.law import (
    SHORT,
    CountLaw,
    is_count,
    ln_of,
    logsumexp,
    mpf,
    natural,
    probability,
    rounded,
    simplest,
    size,
)
from pyident.families.laws.models import Geometric, NegativeBinomial, Uniform, Zipf
from pyident.support import limits
from pyident.support.arrays import Floats, Rng
from pyident.support.errors import InputError
from pyident.support.markup import latex_number, latex_text
from pyident.support.rationals import as_fraction, as_tolerance, lowest_terms
from pyident.support.words import quote


def _law(value: Any, name: str) -> CountLaw:
    if not isinstance(value, CountLaw):
        raise InputError(f"{name} must be a law of counts, such as Poisson(2), not {quote(value)}")
    return value


def _law_or_row(value: Any, name: str) -> CountLaw | Categorical:
    if isinstance(value, Categorical) and all(map(is_natural, value.outcomes())):
        return value
    return _law(value, name)


def _share(value: Any, name: str) -> Fraction:
    if not 0 <= (number := as_fraction(value, name)) <= 1:
        raise InputError(f"{name} must lie from 0 to 1, not {quote(value)}")
    return number if number in (0, 1) else probability(value, name)


def _end(value: Any, name: str) -> int | None:
    return None if value is None else natural(value, name)


def _whole(masses: Mapping[Outcome, Fraction]) -> dict[Outcome, int] | None:
    """Positive masses as a ``_table``."""
    outcomes = in_order(masses)
    weights = lowest_terms([masses[x] for x in outcomes])
    small = len(weights) <= limits.OUTCOMES and sum(weights) < limits.TOO_LONG
    return dict(zip(outcomes, weights, strict=True)) if small else None


class Compound(CountLaw):
    """A law with other laws among its parameters."""

    def _fields(self) -> Document:
        return {
            name: value._document() if isinstance(value, Canonical) else str(value)
            for name, value in self._values.items()
            if value is not None
        }

    @classmethod
    def _from_fields(cls, fields: Document) -> Self:
        given = {
            name: fields.get(name) if name == "high" else fields[name] for name in cls._parameters
        }
        return cls(**{k: from_document(v) if isinstance(v, dict) else v for k, v in given.items()})

    def _arguments(self, part: Callable[[Any], str], number: Callable[[str, Any], str]) -> str:
        return ", ".join(
            part(value) if isinstance(value, Canonical) else number(name, value)
            for name, value in self._values.items()
            if value is not None
        )

    def __str__(self) -> str:
        def part(model: Canonical) -> str:
            return f"{{{model._listing()}}}" if isinstance(model, Categorical) else str(model)

        return f"{type(self).__name__}({self._arguments(part, '{}={}'.format)})"

    def __repr__(self) -> str:
        def number(name: str, value: Fraction) -> str:
            return f"{name}={value if value.denominator == 1 else repr(str(value))}"

        return f"{type(self).__name__}({self._arguments(repr, number)})"

    def _latex(self) -> str:
        def part(model: Canonical) -> str:
            return rf"\{{{model._latex()}\}}" if isinstance(model, Categorical) else model._latex()

        arguments = self._arguments(part, lambda name, v: f"{latex_text(name)} = {latex_number(v)}")
        return rf"\mathrm{{{type(self).__name__}}}({arguments})"


class Mixed(Compound):
    """A finite mixture of laws."""

    _parts: dict[CountLaw, Fraction]

    def _mix(self, first: CountLaw | Categorical, second: CountLaw, weight: Fraction) -> None:
        """Flattens the parts and merges equal ones, so that equal mixtures have equal keys."""
        parts: dict[CountLaw, Fraction] = defaultdict(Fraction)
        for model, scale in ((first, weight), (second, 1 - weight)):
            if isinstance(model, Categorical):
                inner: Mapping[Any, Fraction] = {
                    Uniform(x, x): model.prob(x) for x in model.outcomes()
                }
            else:
                inner = model._parts if isinstance(model, Mixed) else {model: Fraction(1)}
            for law, share in inner.items():
                parts[law] += scale * share
        vars(self)["_parts"] = {law: share for law, share in parts.items() if share}

    @cached_property
    def _range(self) -> Bin:
        lows, highs = zip(*(law._range for law in self._parts), strict=True)
        return min(lows), None if None in highs else max(highs)

    @cached_property
    def _table(self) -> Mapping[Outcome, int] | None:
        masses: dict[Outcome, Fraction] = defaultdict(Fraction)
        for law, share in self._parts.items():
            if law._table is None:
                return None
            unit = share / sum(law._table.values())
            for count, weight in law._table.items():
                masses[count] += unit * weight
        return _whole(masses)

    def _table_of(self, low: int, high: int) -> dict[Outcome, int] | None:
        if high - low >= limits.WALK or self._exact_bits(high) > limits.DIGITS * math.log2(10):
            return None
        return _whole({x: self._exact(x) for x in range(low, high + 1) if self._holds(x)})

    @cached_property
    def _key(self) -> Hashable:
        if len(self._parts) == 1:
            return next(iter(self._parts))._key
        return frozenset(self._parts.items()) if self._table is None else super()._key

    def _holds(self, outcome: Outcome) -> bool:
        return any(law._holds(outcome) for law in self._parts)

    def outcomes(self) -> Iterator[Outcome]:
        merged = heapq.merge(*(law.outcomes() for law in self._parts), key=sort_key)
        return (count for count, _ in itertools.groupby(merged))

    def _above(self, bound: float) -> list[Outcome]:
        return list(in_order({x for law in self._parts for x in law._above(bound)}))

    def _ln(self, counts: Sequence[int]) -> Floats:
        terms = [
            ln_of(share) + math.log(2) * law._log2(counts) for law, share in self._parts.items()
        ]
        return np.asarray(np.minimum(np.logaddexp.reduce(terms), 0))

    def _holding(self, count: int) -> list[tuple[CountLaw, Fraction]]:
        return [(law, share) for law, share in self._parts.items() if law._holds(count)]

    def _precise_ln(self, count: int, mp: Any) -> Any:
        parts = self._holding(count)
        return mp.log(mp.fsum(mpf(w, mp) * mp.exp(law._precise_ln(count, mp)) for law, w in parts))

    def _exact(self, count: int) -> Any:
        return simplest(sum(share * law._exact(count) for law, share in self._holding(count)))

    def _exact_bits(self, count: int) -> float:
        return sum(
            size(share) + max(law._exact_bits(count), 0) for law, share in self._parts.items()
        )

    def _ln_sum(self, low: int, high: int | None) -> float:
        parts = self._parts.items()
        return logsumexp(np.array([ln_of(share) + law._ln_mass(low, high) for law, share in parts]))

    def _precise_sum(self, low: int, high: int | None, mp: Any) -> Any:
        parts = self._parts.items()
        return mp.fsum(mpf(share, mp) * law._precise_mass(low, high, mp) for law, share in parts)

    def _exact_sum(self, low: int, high: int | None) -> Any:
        return sum(share * law._exact_mass(low, high) for law, share in self._parts.items())

    def _sample(self, n: int, random: Rng) -> list[Any]:
        sizes = random.multinomial(n, [float(share) for share in self._parts.values()]).tolist()
        drawn = [
            x for law, k in zip(self._parts, sizes, strict=True) for x in law._sample(k, random)
        ]
        random.shuffle(drawn)
        return drawn


class Blend(Mixed):
    """A two-component mixture: each draw is from ``first`` with probability ``weight``.

    Otherwise it is from ``second``. The first may also be a ``Categorical`` of counts.

    >>> Blend(Uniform(0, 1), Geometric("1/2"), "1/3").prob(1)
    Fraction(1, 3)
    """

    first: CountLaw | Categorical
    second: CountLaw
    weight: Fraction
    _kind = "blend"
    _parameters: ClassVar = {"first": _law_or_row, "second": _law, "weight": _share}

    def __init__(self, first: Any, second: Any, weight: Any) -> None:
        super().__init__(first=first, second=second, weight=weight)
        self._mix(self.first, self.second, self.weight)


class ZeroInflated(Mixed):
    """A zero-inflated law: 0 with probability ``share``, and otherwise a draw from ``law``.

    >>> ZeroInflated(Geometric("1/2"), "1/3").prob(0)
    Fraction(2, 3)
    """

    law: CountLaw
    share: Fraction
    _kind = "zero_inflated"
    _parameters: ClassVar = {"law": _law, "share": _share}

    def __init__(self, law: Any, share: Any) -> None:
        super().__init__(law=law, share=share)
        self._mix(Uniform(0, 0), self.law, self.share)


class Hurdle(Mixed):
    """A hurdle law: 0 with probability ``zero``, and otherwise ``law`` given that it is positive.

    >>> Hurdle(Geometric("1/2"), "1/5").prob(1)
    Fraction(2, 5)
    """

    law: CountLaw
    zero: Fraction
    _kind = "hurdle"
    _parameters: ClassVar = {"law": _law, "zero": _share}

    def __init__(self, law: Any, zero: Any) -> None:
        super().__init__(law=law, zero=zero)
        self._mix(Uniform(0, 0), Truncated(self.law, 1), self.zero)


class Truncated(Compound):
    """A truncated law: ``law`` given that the count is from ``low`` to ``high``, or has no end.

    >>> Truncated(Geometric("1/2"), 1, 3).prob(3)
    Fraction(1, 7)
    """

    law: CountLaw
    low: int
    high: int | None
    _kind = "truncated"
    _parameters: ClassVar = {"law": _law, "low": natural, "high": _end}

    def __init__(self, law: Any, low: Any, high: Any = None) -> None:
        super().__init__(law=law, low=low, high=high)
        if self.high is not None and self.high < self.low:
            raise InputError(f"high ({self.high}) is below low ({self.low})")
        span = self.law._clip(self.low, self.high)
        if span is None or (isinstance(law, Compound) and self._ln_kept == -math.inf):
            end = "on" if self.high is None else f"to {self.high}"
            raise InputError(f"{self.law} has no counts from {self.low} {end}")
        vars(self)["_span"] = span

    @property
    def _range(self) -> Bin:
        span: Bin = vars(self)["_span"]
        return span

    @cached_property
    def _ln_kept(self) -> float:
        return self.law._ln_mass(self.low, self.high)

    @cached_property
    def _table(self) -> Mapping[Outcome, int] | None:
        low, high = self._range
        if (low, high) == self.law._range:
            return self.law._table
        return None if high is None else self.law._table_of(low, high)

    def _table_of(self, low: int, high: int) -> dict[Outcome, int] | None:
        return self.law._table_of(low, high)

    @cached_property
    def _key(self) -> Hashable:
        law, (low, high) = self.law, self._range
        while isinstance(law, Truncated):
            law = law.law
        if self._table is not None:
            return super()._key
        if (low, high) == law._range:
            return law._key
        if isinstance(law, Uniform):
            return Uniform(low, high)._key
        if high is None and isinstance(law, Zipf):
            return Zipf(law.exponent, start=low)._key
        if isinstance(law, NegativeBinomial) and law.successes == 1:
            law = Geometric(law.p)
        if isinstance(law, Geometric):
            law = Geometric(law.p, start=low)
            if high is None:
                return law._key
        return self._kind, law, low, high

    def _holds(self, outcome: Outcome) -> bool:
        return super()._holds(outcome) and self.law._holds(outcome)

    def outcomes(self) -> Iterator[Outcome]:
        return filter(self.law._holds, super().outcomes())

    @property
    def _mode(self) -> int:
        low, high = self._range
        return max(low, self.law._mode if high is None else min(self.law._mode, high))

    def _above(self, bound: float) -> list[Outcome]:
        likely = self.law._above(max(bound * math.exp(self._ln_kept), 1e-300))
        return list(in_order(set(filter(self._holds, [*likely, *super()._above(bound)]))))

    def _ln(self, counts: Sequence[int]) -> Floats:
        return np.minimum(self.law._ln(counts) - self._ln_kept, 0)

    def _precise_kept(self, mp: Any) -> Any:
        """The mass of the range, which is kept because it can be a long sum."""
        bits, mass = vars(self).get("_kept", (0, None))
        if bits < mp.prec:
            with mp.workprec(bits := mp.prec + 192):
                mass = self.law._precise_mass(self.low, self.high, mp)
            vars(self)["_kept"] = bits, mass
        return mass

    def _precise_ln(self, count: int, mp: Any) -> Any:
        return self.law._precise_ln(count, mp) - mp.log(self._precise_kept(mp))

    def _exact(self, count: int) -> Any:
        if self._table is not None:
            return Fraction(self._table[count], sum(self._table.values()))
        return simplest(self.law._exact(count) / self.law._exact_mass(*self._range))

    def _exact_bits(self, count: int) -> float:
        low, high = self._range
        if self._table is not None:
            return max(self._table.values()).bit_length()
        return self.law._exact_bits(max(count, high or 0)) * (1 + (low if high is None else high))

    def _ln_sum(self, low: int, high: int | None) -> float:
        return self.law._ln_mass(low, high) - self._ln_kept

    def _precise_sum(self, low: int, high: int | None, mp: Any) -> Any:
        return self.law._precise_mass(low, high, mp) / self._precise_kept(mp)

    def _exact_sum(self, low: int, high: int | None) -> Any:
        return self.law._exact_mass(low, high) / self.law._exact_mass(*self._range)

    def _sample(self, n: int, random: Rng) -> list[Any]:
        drawn: list[Any] = []
        if self._ln_kept > -3:  # rejection
            while len(drawn) < n:
                drawn += filter(self._holds, self.law._sample(n - len(drawn), random))
            return drawn
        # Each range shares its draws between its two halves, by their masses.
        ranges = [(*self._range, n)]
        while ranges:
            low, high, k = ranges.pop()
            if high is not None and high - low < SHORT:
                log2 = self._log2(range(low, high + 1))
                masses = np.exp2(log2 - log2.max())
                steps = random.choice(len(masses), k, p=masses / masses.sum())
                drawn += (low + step for step in steps.tolist())
                continue
            if low > 10**260:
                raise limits.past(260, f"{self} gave a count with too many digits to sample")
            middle = 2 * low + 1 if high is None else (low + high) // 2
            left, right = self._ln_mass(low, middle), self._ln_mass(middle + 1, high)
            first = int(random.binomial(k, math.exp(left - np.logaddexp(left, right))))
            ranges += [r for r in ((low, middle, first), (middle + 1, high, k - first)) if r[2]]
        random.shuffle(drawn)
        return drawn


class Binned(FloatPmf, Canonical):
    """A law as it is tabulated in bins (grouped or censored): each label has its bin's mass.

    A count that no bin covers stays an outcome of its own.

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
        vars(self).update(law=_law(law, "law"), labels=tuple(rising), _bins=rising)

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
            return _whole(masses)
        if len(listed := list(itertools.islice(self.outcomes(), SHORT))) == SHORT:
            return None
        last = max(end or 0 for x in listed for end in self._span(x) or ())
        if len(listed) > 1 and self.law._exact_bits(last) > limits.DIGITS:
            return None
        return _whole({x: self.prob(x) for x in listed})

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

    def _listing(self) -> str:
        shown = list(map(show, self.labels))
        return ", ".join(shown if len(shown) <= 6 else [*shown[:3], "...", *shown[-2:]])

    def __str__(self) -> str:
        return f"{self.law} in the bins {self._listing()}"

    def __repr__(self) -> str:
        return f"Binned({self.law!r}, {list(self.labels)})"

    def _latex(self) -> str:
        return self.law._latex() + latex_text(f" in the bins {self._listing()}")
