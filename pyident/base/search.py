"""What a family finds out about a sample: its best members, and bounds on all the others.

Every figure is a cost in bits: code length plus misfit (see ``Model._kl_bits``). The cost of a set
of models is the pooled one, so a lower cost means more posterior mass.
"""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from pyident.base.model import Model
from pyident.support import limits
from pyident.support.errors import InputError
from pyident.support.information import logsumexp
from pyident.support.rationals import as_fraction
from pyident.support.words import quote

TIE = 1e-9


@dataclass(frozen=True)
class Budget:
    effort: float = 1
    keep: int = 6  # how many candidates
    weigh: bool = True  # whether the total evidence is wanted
    steps: float = math.inf  # a list is run no further than this; finite only for a learner
    reach: int = 0  # and otherwise at least this far, unless the rest of it is ruled out


def as_effort(effort: Any) -> float:
    value = as_fraction(effort, "the effort")
    if value <= 0:
        raise InputError(f"the effort must be positive, not {quote(effort)}")
    if value > limits.EFFORT:
        raise limits.past(limits.EFFORT, "the effort is too large")
    return max(float(value), 1e-9)


class Candidate(NamedTuple):
    model: Model
    cost: float
    marginal: float  # with the other descriptions of the same distribution
    family: str

    def plus(self, bits: float) -> "Candidate":
        return self._replace(cost=self.cost + bits, marginal=self.marginal + bits)


class Structure(NamedTuple):
    """The structure of the best candidate, with the cost of the models that share it or do not."""

    description: str
    own: float  # at most
    others: float  # at least


@dataclass(frozen=True)
class SearchResult:
    candidates: list[Candidate] = field(default_factory=list)  # the cheapest first
    floor: float = math.inf  # no single other model costs less
    examined: float = math.inf  # at most the cost of the part of the family that was weighed
    rest: float = math.inf  # at most the cost of the remainder
    best_fit: float = math.inf  # no member's misfit is less
    structure: Structure | None = None
    impossible: tuple[Hashable, ...] | None = None  # a string that no member can give
    leaders: Mapping[str, float] = field(default_factory=dict)  # of a union: each family's cost
    left_out: tuple[str, ...] = ()  # and why some were not examined

    @property
    def cost(self) -> float:
        return self.candidates[0].cost if self.candidates else math.inf

    @property
    def evidence(self) -> float:
        return logsumexp([self.examined, self.rest])

    def plus(self, bits: float) -> "SearchResult":
        """The same members, each with a longer code."""
        structure = self.structure
        return SearchResult(
            [candidate.plus(bits) for candidate in self.candidates],
            self.floor + bits,
            self.examined + bits,
            self.rest + bits,
            self.best_fit,
            structure and Structure(structure[0], structure[1] + bits, structure[2] + bits),
        )


def bounded(cost: float, best_fit: float) -> SearchResult:
    """Of models known only by a bound on their pooled cost."""
    return SearchResult([], cost, cost, math.inf, best_fit)


def ranked(candidates: Iterable[Candidate]) -> list[Candidate]:
    """By cost, with descriptions of one distribution merged. Ties go to the earlier."""
    merged: dict[Hashable, Candidate] = {}
    for candidate in candidates:
        if candidate.cost == math.inf:
            continue
        identity = candidate.model._identity()
        if (other := merged.get(identity)) is not None:
            better = candidate if candidate.cost < other.cost - TIE else other
            candidate = better._replace(marginal=logsumexp([candidate.marginal, other.marginal]))
        merged[identity] = candidate
    least = min((candidate.cost for candidate in merged.values()), default=0)
    return sorted(merged.values(), key=lambda candidate: max(candidate.cost, least + TIE))


def combine(parts: Iterable[SearchResult], keep: int) -> SearchResult:
    """The survey of several disjoint parts of a family."""
    parts = list(parts)
    candidates = ranked(candidate for part in parts for candidate in part.candidates)
    whole = SearchResult(
        candidates[:keep],
        min([part.floor for part in parts] + [c.cost for c in candidates[keep:]], default=math.inf),
        logsumexp(part.examined for part in parts),
        logsumexp(part.rest for part in parts),
        min((part.best_fit for part in parts), default=math.inf),
    )
    for home in parts:
        if home.structure and candidates and home.candidates[0].model is candidates[0].model:
            # A family that has the same guess describes the same structure in other words.
            guess = candidates[0].model._identity()
            apart = [
                p for p in parts if not p.candidates or p.candidates[0].model._identity() != guess
            ]
            others = logsumexp([home.structure.others, *(part.examined for part in apart)])
            return replace(whole, structure=home.structure._replace(others=others))
    return whole
