"""The Bayesian mixture of finitely many models."""

import heapq
import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sized
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np

from pyident.base.family import Family, as_family
from pyident.base.independent import as_measure
from pyident.base.measure import Measure, as_prefix, as_run, impossible
from pyident.base.model import Canonical, Model, as_model, from_document
from pyident.base.pmf import Pmf
from pyident.base.prediction import Prediction
from pyident.base.saving import Document
from pyident.base.showing import Record
from pyident.base.slips import warn_of_slip
from pyident.base.views import Step
from pyident.data.encoding import encode
from pyident.data.kinds import Data, Run, as_data
from pyident.data.outcomes import Outcome, sort_key
from pyident.data.transitions import Context, Sample
from pyident.drawing.pictures import Bars, Picture
from pyident.support import limits
from pyident.support.arrays import Floats, Rng
from pyident.support.errors import ImpossiblePrefixError, InputError
from pyident.support.information import logsumexp
from pyident.support.rationals import as_fraction, as_tolerance, as_whole, log2, require_digits
from pyident.support.steps import Steps
from pyident.support.words import plural, quote

_SHOWN = 4


class Mixture(Measure, Canonical):
    """One part is drawn by its weight, and gives the whole run: P(x) = sum of weight * part(x).

    A pmf counts as independent symbols. On any run, the mixture takes at most log2(1 / weight) bits
    more than a part does, with the weights scaled to sum to one.

    >>> from pyident import Categorical
    >>> fair, bent = Categorical({"H": 1, "T": 1}), Categorical({"H": 3, "T": 1})
    >>> coin = Mixture({fair: 1, bent: 1})
    >>> coin.prob("HH"), coin.next("HH").prob("H")
    (Fraction(13, 32), Fraction(35, 52))
    >>> round(coin.posterior("HH")[bent], 3)
    0.692
    """

    _kind = "mixture"

    def __init__(self, weights: Mapping[Any, Any]) -> None:
        if not isinstance(weights, Mapping):
            raise InputError(f"expected a mapping from models to weights, not {quote(weights)}")
        limits.require(len(weights), limits.PARTS, "parts in a mixture")
        self._given: dict[Model, Fraction] = {}
        for model, given in weights.items():
            as_model(model)
            if (weight := as_fraction(given, "the weight of a part")) < 0:
                raise InputError(f"the weight of {quote(model)} is negative: {quote(given)}")
            if weight:
                self._given[model] = weight
        if not self._given:
            raise InputError("the weights are no distribution: none is positive")
        warn_of_slip(weights.values(), "the weights of the parts")
        total = sum(self._given.values())
        self._weights = [weight / total for weight in self._given.values()]
        self._log2_weights = np.array([log2(weight) for weight in self._weights])
        self._measures = [as_measure(model) for model in self._given]

    @classmethod
    def of(cls, family: Family, *, members: int) -> Self:
        """The first ``members`` of a family, or all if it has fewer, with the prior 2^-bits.

        It skips what a co-c.e. list strikes out in a million steps. A repeat adds to the weight.

        >>> from pyident.families import RationalPmfs
        >>> print(Mixture.of(RationalPmfs("HT"), members=50).next("HHT" * 100))
        H=0.6663, T=0.3337
        """
        wanted = as_whole(members, "the number of members", 1, limits.PARTS)
        weights: dict[Model, Fraction] = {}
        for step, entry in enumerate(as_family(family)._entries()):
            limits.require(step, limits.LIST_STEPS, "steps in looking for a model in a list")
            if entry and entry.struck_at(limits.LIST_STEPS) == math.inf:
                weights[entry.model] = weights.get(entry.model, 0) + _prior(entry.bits)
                if not (wanted := wanted - 1):
                    break
        if not weights:
            raise InputError(f"{family._name} has no members to mix")
        return cls(weights)

    def posterior(self, data: Any) -> dict[Model, float]:
        """For each part, the probability that it gave all the data. No data gives the prior."""
        if isinstance(data, Sized) and not len(data):
            joint = self._log2_weights
        else:
            ordered = any(isinstance(model, Measure) for model in self._given)
            joint = self._joint(as_data(data, ordered=ordered))
        if joint.max() == -math.inf:
            raise ImpossiblePrefixError("the data has probability 0 under every part")
        return dict(zip(self._given, np.exp2(_normalised(joint)).tolist(), strict=True))

    def prob(self, x: Any) -> Any:
        prefix = as_prefix(x)
        return sum(weight * measure.prob(prefix) for weight, measure in self._parts())

    def approx(self, x: Any, eps: Fraction) -> Fraction:
        return self._approx_by_steps(x, eps)

    def approx_steps(self, x: Any, eps: Fraction) -> Steps[Fraction]:
        prefix, eps, total = as_prefix(x), as_tolerance(eps), Fraction(0)
        for weight, measure in self._parts():
            total += weight * (yield from measure._read(prefix, eps))
        return total

    def outcomes(self) -> Iterator[Outcome]:
        listed = set()
        for symbol in heapq.merge(*(model.outcomes() for model in self._given), key=sort_key):
            if symbol not in listed:
                listed.add(symbol)
                yield symbol

    def next(self, prefix: Iterable[Any]) -> Pmf:
        prefix, joint = self._weighed(prefix)
        rows, possible = list[Any](), np.flatnonzero(joint > -math.inf)
        for measure in (self._measures[i] for i in possible):
            # A chain's own ``next`` would read the whole prefix again.
            rows.append(measure._row_after(prefix) or measure.next(prefix))
        if not rows:
            raise impossible(prefix)
        mass = Fraction(2) ** math.floor(np.logaddexp2.reduce(joint))
        return Prediction(self, prefix, mass, rows, _normalised(joint[possible]))

    def log2prob(self, data: Any) -> float:
        """As for every measure, several runs are independent: each draws its own part."""
        run = as_run(data)
        if len(run._ends) == 1:
            return min(float(np.logaddexp2.reduce(self._joint(run))), 0.0)
        return math.fsum(n * self._log2_prefix(x) for x, n in Counter(run.sequences).items())

    def surprisal(self, data: Any) -> Floats:
        run = as_run(data)
        spans = [slice(*span) for span in pairwise([0, *run._ends.tolist()])]
        # The parts join one at a time, so memory does not grow with their number.
        first, *others = self._given
        bits = np.array(first.surprisal(run), float)
        odds = self._log2_weights[1:] - np.logaddexp2.accumulate(self._log2_weights)[:-1]
        for model, prior_odds in zip(others, odds, strict=True):
            own = model.surprisal(run)
            for span in spans:
                bits[span] = _mixed(_ended(bits[span]), _ended(own[span]), prior_odds)
        return np.concatenate([_ended(np.maximum(bits[span], 0)) for span in spans])

    def _parts(self) -> Iterator[tuple[Fraction, Measure]]:
        return zip(self._weights, self._measures, strict=True)

    def _joint(self, data: Data) -> Floats:
        """For each part, log2 of its weight times its probability of the data."""
        return np.asarray(self._log2_weights + [model.log2prob(data) for model in self._given])

    def _weighed(self, symbols: Iterable[Any]) -> tuple[Context, Floats]:
        """The symbols as a prefix, and ``_joint`` of it."""
        outcomes, codes = encoded = encode(symbols)
        prefix = tuple(map(outcomes.__getitem__, codes.tolist()))
        try:
            run = Run._of([encoded])
        except InputError:  # a prefix, unlike data, may be empty or a few unrepeated decimals
            own = [measure._log2_prefix(prefix) for measure in self._measures]
            return prefix, self._log2_weights + np.array(own)
        return prefix, self._joint(run)

    def _log2_prefix(self, prefix: Context) -> float:
        return min(float(np.logaddexp2.reduce(self._weighed(prefix)[1])), 0.0)

    def _start(self) -> list[tuple[Measure, float, Any]]:
        """The parts that are still possible, each with its log2 posterior and its own state."""
        pairs = zip(self._measures, self._log2_weights.tolist(), strict=True)
        return [(measure, weight, measure._start()) for measure, weight in pairs]

    def _advance(self, state: Any, token: Outcome) -> Step:
        steps = ((part, weight, *part._advance(own, token)[1:]) for part, weight, own in state)
        joint = [
            (part, weight + log2, own) for part, weight, log2, own in steps if log2 > -math.inf
        ]
        total = -logsumexp(-weight for _, weight, _ in joint)
        return None, total, [(part, weight - total, own) for part, weight, own in joint]

    def _sample(self, n: int, random: Rng) -> list[Any]:
        part = random.choice(len(self._measures), p=np.exp2(self._log2_weights))
        return self._measures[part]._sample(n, random)

    def _halts_on(self, sample: Sample) -> Steps[None]:
        for model in self._given:
            if model._stepwise:
                yield from model._halts_on(sample)

    @cached_property
    def _stepwise(self) -> bool:
        return any(model._stepwise for model in self._given)

    def _lists(self, seen: Iterable[Outcome]) -> bool:
        seen = list(seen)
        return all(model._lists(seen) for model in self._given)

    @cached_property
    def _leaves(self) -> dict[Model, Fraction]:
        """The weights, with every mixture among the parts replaced by its own parts."""
        leaves: dict[Model, Fraction] = {}
        for model, weight in zip(self._given, self._weights, strict=True):
            inner = model._leaves if isinstance(model, Mixture) else {model: Fraction(1)}
            for leaf, share in inner.items():
                leaves[leaf] = leaves.get(leaf, 0) + weight * share
        return leaves

    @cached_property
    def _key(self) -> Hashable:
        first, *others = self._leaves
        if not others and isinstance(first, Measure) and isinstance(first, Canonical):
            return first._key
        return self._kind, frozenset(self._leaves.items())

    @property
    def _saves(self) -> bool:
        return all(isinstance(model, Canonical) and model._saves for model in self._given)

    def _fields(self) -> Document:
        # The weights are saved as given: scaled to sum to one, they could be too long to load.
        return {"parts": [[model._document(), str(w)] for model, w in self._given.items()]}

    @classmethod
    def _from_fields(cls, fields: Document) -> Self:
        pairs = fields["parts"]
        if not isinstance(pairs, list) or any(type(p) is not list or len(p) != 2 for p in pairs):
            raise InputError(f"expected a list of [model, weight] pairs, not {quote(pairs)}")
        limits.require(len(pairs), limits.PARTS, "parts in a mixture")
        weights = {from_document(part): weight for part, weight in pairs}
        if len(weights) < len(pairs):
            raise InputError("a part of the mixture is listed twice")
        return cls(weights)

    def _records(self) -> list[Record]:
        parts = zip(self._given, self._weights, strict=True)
        return [{"model": str(model), "weight": float(weight)} for model, weight in parts]

    def _picture(self) -> Picture:
        names = [model._caption(40) for model in self._given]
        return Bars(names, list(map(float, self._weights)), "model", "weight")

    def __str__(self) -> str:
        if len(self._given) > _SHOWN:
            return f"a mixture of {plural(len(self._given), 'model')}"
        parts = zip(self._weights, self._given, strict=True)
        return " + ".join(f"{_short(weight)} [{model}]" for weight, model in parts)

    def __repr__(self) -> str:
        return f"<{self}>"


def _prior(bits: float) -> Fraction:
    """2^-bits: the simple fraction that a float code length stands for, if there is one."""
    if not bits >= 0:
        raise InputError(f"the family gives a model a code of {quote(bits)} bits")
    if bits == math.inf:
        return Fraction(0)
    prior = Fraction(math.exp2(-(bits % 1))) / (1 << min(math.floor(bits), 4 * limits.DIGITS))
    require_digits(prior.denominator, "a member's prior")
    simple = prior.limit_denominator(10**4)
    return simple if abs(simple - prior) * 10**14 < prior else prior


def _normalised(joint: Floats) -> Floats:
    shifted = joint - joint.max()  # first, or the sum would be rounded at the scale of the run
    return np.asarray(shifted - np.logaddexp2.reduce(shifted))


def _ended(bits: Floats) -> Floats:
    """The surprisals, made infinite from the first impossible symbol on."""
    return np.where(np.logical_or.accumulate(~np.isfinite(bits)), math.inf, bits)


def _mixed(first: Floats, second: Floats, prior_odds: float) -> Floats:
    """The surprisals of a mixture of two, from theirs and the log2 odds on the second.

    Only the odds accumulate, so a tiny surprisal late in a long run keeps its digits. The result is
    not finite once both have met an impossible symbol.
    """
    with np.errstate(invalid="ignore"):
        odds = np.cumsum(np.append(prior_odds, (first - second)[:-1]))
        shared = np.log1p(np.exp2(-np.abs(odds))) / math.log(2)
        either = np.logaddexp2(-first - np.maximum(odds, 0), -second + np.minimum(odds, 0))
        return np.asarray(shared - either)


def _short(weight: Fraction) -> str:
    return str(weight) if weight.denominator < 10**6 else f"{float(weight):.4g}"
