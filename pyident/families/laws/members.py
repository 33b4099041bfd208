"""The members of one named law under its pins, as tuples of independently coded values."""

import itertools
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from pyident.base.model import Model
from pyident.data.bins import as_bin, bins_of
from pyident.data.outcomes import Outcome
from pyident.families.laws import profiles
from pyident.families.laws.domains import (
    Choice,
    Coins,
    Domain,
    Exponents,
    Heads,
    Positives,
    Wholes,
    dovetail,
)
from pyident.families.laws.kinds import KINDS, LAWS, Kind, bound, spellings, unbound
from pyident.families.laws.law import CountLaw, above_one, counting, is_count, positive, probability
from pyident.families.laws.models import Uniform
from pyident.families.laws.search import CountTable, Profile
from pyident.support import limits
from pyident.support.errors import InputError

Values = tuple[Any, ...]


class Description(NamedTuple):
    cost: float  # about its code length
    model: Model
    members: "Members"
    values: Values


class Members:
    """One law with its pins.

    Attributes:
        domains: The values that each coded parameter can take.
        low, high: The least and the greatest count that any member can give.
        profiled: Whether a profile likelihood can search it: it is classic, and left whole.
    """

    def __init__(self, name: str, pins: Mapping[str, Any]) -> None:
        self.name, self._pins = name, pins
        self.domains = self._domains()
        least = 1 if name in ("zipf", "log_series") else 0
        if starts := self.domains.get("start"):
            least = next(starts.listing())[1]
        most = pins.get("trials") if "trials" in self._kind.parameters else None
        low, high = pins.get("low", 0), pins.get("high")
        ends = [end for end in (most, high) if end is not None]
        self.low, self.high = max(least, low), min(ends, default=math.inf)
        whole = name == "uniform" or (low <= least and (high is None or most == self.high))
        self.profiled = name in LAWS and whole and "bins" not in pins

    @property
    def _kind(self) -> Kind:
        return KINDS[self.name]

    def _domains(self) -> dict[str, Domain]:
        pins, low = dict(self._pins), self._pins.get("low", 0)
        if low and self.name in ("geometric", "zipf"):  # a truncated one just starts later
            pins["start"] = max(pins.get("start", 0), low)
        if low:  # the zeros are cut off, so their parameter makes no difference
            pins = {"share": Fraction(1, 2), "zero": Fraction(1, 2), **pins}
        free = {counting: Wholes(max(low, 1)), positive: Positives(), probability: Coins()}
        domains: dict[str, Domain] = {}
        for name, check in self._kind.parameters.items():
            if name in pins:
                domains[name] = Choice((pins[name],))
            elif name == "start":
                domains[name] = Choice((0, 1) if self.name == "geometric" else (1,))
            else:
                domains[name] = Exponents() if check is above_one else free[check]
        return domains

    def _law(self, values: Values) -> CountLaw:
        return self._kind.build(**dict(zip(self.domains, values, strict=True)))

    def _read(self, law: object) -> list[dict[str, Any]]:
        return self._kind.read(law)

    def build(self, values: Values) -> Model | None:
        """The member with these values, or None if they describe none."""
        with suppress(InputError):
            return bound(self._law(values), self._pins)
        return None

    def prior(self, values: Values) -> Fraction:
        parts = zip(self.domains.values(), values, strict=True)
        return math.prod((domain.prior(value) for domain, value in parts), start=Fraction(1))

    def prior_of(self, model: Model, laws: list[CountLaw]) -> Fraction:
        """The greatest prior of a description of the model, which equals these laws."""
        if self.profiled:
            reads = (read for law in laws for read in self._read(law))
            found = {tuple(read[name] for name in self.domains) for read in reads}
        else:
            readings = {v for law in laws + spellings(unbound(model)) for v in self.readings(law)}
            found = {values for values in readings if self.build(values) == model}
        return max(map(self.prior, found), default=Fraction(0))

    def readings(self, law: object) -> Iterator[Values]:
        """The values of the members that may be this law, once it is in the range and bins."""
        for read in self._read(law):
            yield from itertools.product(
                *(d.values if isinstance(d, Choice) else [read[k]] for k, d in self.domains.items())
            )

    def listing(self) -> Iterator[Description]:
        """The descriptions, the shortest first. Several may give one model."""
        if self.high < self.low:
            return
        for cost, values in dovetail([domain.listing() for domain in self.domains.values()]):
            if (model := self.build(values)) is not None:
                yield Description(cost, model, self, values)
                if self._is_single():
                    return

    def _is_single(self) -> bool:
        """Whether all members have the same one outcome."""
        spans = [(self.low, self.low), *(bins_of(self._pins.get("bins", ())) or ())]
        return any(a <= self.low and (b is None or self.high <= b) for a, b in spans)

    def allows(self, outcome: Outcome) -> bool:
        """False if no member can give the outcome."""
        span = as_bin(outcome) if outcome in self._pins.get("bins", ()) else None
        if span is None and is_count(outcome):
            span = outcome, outcome
        return (
            span is not None and span[0] <= self.high and (span[1] is None or self.low <= span[1])
        )

    def profile(self, data: CountTable) -> Profile:
        domains, p = self.domains, self._pins.get("p")
        if self.name == "binomial":
            return profiles.BinomialProfile(data, domains["trials"], p)
        if self.name == "negative_binomial":
            return profiles.NegativeBinomialProfile(data, domains["successes"], p)
        if self.name == "geometric":
            return profiles.GeometricProfile(data, domains["start"], p)
        if self.name == "poisson":
            return profiles.PoissonProfile(data, domains["rate"])
        exponent = self._pins.get("exponent")
        return profiles.ZipfProfile(
            data, Choice((exponent - 1,)) if exponent else Positives(), self.low
        )


class Uniforms(Members):
    """Uniform laws, as one end and the size. The end is the high one if only that is pinned."""

    def _domains(self) -> dict[str, Domain]:
        low, high = self._pins.get("low"), self._pins.get("high")
        if low is None and high is not None:
            return {"high": Choice((high,)), "size": Wholes(1, high + 1)}
        sizes = Wholes(1) if high is None else Choice((high - low + 1,))
        return {"low": Wholes(0) if low is None else Choice((low,)), "size": sizes}

    def _law(self, values: Values) -> CountLaw:
        end, size = values
        low = end if "low" in self.domains else end + 1 - size
        return Uniform(low, low + size - 1)

    def _read(self, law: object) -> list[dict[str, Any]]:
        return [{**ends, "size": ends["high"] - ends["low"] + 1} for ends in super()._read(law)]

    def profile(self, data: CountTable) -> Profile:
        low, high = self._pins.get("low"), self._pins.get("high")
        sizes = Wholes(1) if low is None else self.domains["size"]
        return profiles.UniformProfile(data, sizes, low, high)


class Tails(Members):
    """Power-law tails, as a head and an exponent. The head's last count is the start."""

    def _domains(self) -> dict[str, Domain]:
        pins = self._pins
        low, high, start = pins.get("low", 0), pins.get("high", math.inf), pins.get("start")
        if max(start or 1, low) > high:
            raise InputError(f"the power law would start above high ({high})")
        first, last = (max(start, low),) * 2 if start else (max(low, 1), high)
        limits.require(first - low, limits.OUTCOMES, "free probabilities below the start")
        heads = Heads(low, Choice((first,)) if first == last else Wholes(first, last))
        exponent = pins.get("exponent")
        return {"head": heads, "exponent": Choice((exponent,)) if exponent else Exponents()}


def members_of(name: str, pins: Mapping[str, Any]) -> Members:
    return {"uniform": Uniforms, "power_law_tail": Tails}.get(name, Members)(name, pins)
