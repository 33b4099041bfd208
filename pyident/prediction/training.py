"""From data to a predictor."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from pyident.base.categorical import Categorical
from pyident.base.measure import Measure
from pyident.base.mixture import Mixture
from pyident.base.model import Model
from pyident.base.search import Budget, as_effort
from pyident.base.spec import Request
from pyident.base.string_pmf import StringPmf
from pyident.data.kinds import Corpus, Data, Run, as_data
from pyident.data.outcomes import Outcome, as_alphabet, in_order
from pyident.data.tokens import in_words
from pyident.families import registry
from pyident.prediction.blends import BlendedPmf, BlendedStrings
from pyident.prediction.models import FineRow, smoothed_counts
from pyident.prediction.splitting import beginning, size, split
from pyident.support import limits
from pyident.support.arrays import Floats
from pyident.support.errors import InputError, LimitError
from pyident.support.words import quote
from pyident.verdict.smoothing import smoothed

_PILOT, _SEARCHED = 8000, 1_000_000  # the sizes of the data for the first search and the last
_TRAINED, _QUICK = 3 / 4, 1 / 8  # the shares of the data in a trial, and of the effort in a pilot
_BEHIND, _SLACK = 0.05, 20  # a structure that needs this share and so many bits more is dropped
_UNIT = 1024  # the denominator of a weight


def predictor(data: Any, *, alphabet: Iterable[Any] | None = None, effort: float = 1) -> Model:
    """A model for predicting more data like this: a ``Measure`` for runs, and otherwise a ``Pmf``.

    It mixes smoothed counts of contexts of up to 64 symbols with the structure that ``identify``
    finds, by how well each predicts a part of the data that is held out. Along a run it goes on
    learning. A text is a run, and other plain data is draws.

    Everything over the ``alphabet`` of symbols, tokens or outcomes has a positive probability. By
    default that is what the data names. ``effort`` multiplies the work of the search.

    >>> model = predictor("the cat sat on the mat. " * 3)
    >>> model.next("on the m").prob("a") > 0.9
    True
    >>> words = predictor(Corpus(["ab", "aab", "aaab"]), alphabet="abc")
    >>> words.prob("aaaab") > words.prob("cab") > 0
    True
    """
    effort, data = as_effort(effort), as_data(data, ordered=isinstance(data, str))
    declared = None if alphabet is None else as_alphabet(alphabet)
    if declared and isinstance(data, Corpus):
        data = as_data(in_words(data, declared), ordered=False)
    limits.require(size(data), limits.PREDICTOR_TOKENS, "tokens for a predictor")
    training = _Training(_alphabet(data, declared), declared, effort)
    counts = smoothed_counts(data, training.alphabet)
    found = training.weighed_structure(data)
    return _mixed(found[0], counts, found[1]) if found else counts


def _alphabet(data: Data, declared: tuple[Outcome, ...] | None) -> tuple[Outcome, ...]:
    outcomes: Any = data.counts
    named = set().union(*outcomes) if isinstance(data, Corpus) else set(outcomes)
    if declared and (foreign := named.difference(declared)):
        raise InputError(f"{quote(in_order(foreign)[0])} is in the data, and not in the alphabet")
    if not (declared or named):
        raise InputError("all the strings are empty: declare the alphabet of their tokens")
    limits.require(len(named), limits.OUTCOMES, "distinct tokens")
    return declared or in_order(named)


class _Trial(NamedTuple):
    """A guess from part of the data, and what it and the smoothed counts make of the rest."""

    guess: Model
    structure: Floats  # log2 of the probability of each distinct outcome, or of each run
    counts: Floats
    times: Floats

    @property
    def is_hopeless(self) -> bool:
        own, other = -self.times @ self.structure, -self.times @ self.counts
        return bool(own > other * (1 + _BEHIND) + _SLACK)

    def weight(self) -> Fraction:
        """The structure's posterior mean weight: a priori 0, 1 or uniform, each with a third."""
        inner = np.arange(1, 64) / 64
        weights = np.array([1 / _UNIT, *inner, 1 - 1 / _UNIT])
        log2 = np.log2([1, *[1 / len(inner)] * len(inner), 1])
        for i, w in enumerate(weights):
            both = np.logaddexp2(self.structure + np.log2(w), self.counts + np.log2(1 - w))
            log2[i] += self.times @ both
        return Fraction(
            round(_UNIT * np.average(weights, weights=np.exp2(log2 - log2.max()))), _UNIT
        )


@dataclass(frozen=True)
class _Training:
    alphabet: tuple[Outcome, ...]
    declared: tuple[Outcome, ...] | None
    effort: float

    def weighed_structure(self, data: Data) -> tuple[Model, Fraction] | None:
        """A small trial comes first, so data with no exact structure costs little searching."""
        pilot = beginning(data, _PILOT * self.effort)
        trial = self._trial(pilot, _TRAINED, 1 if pilot is data else _QUICK)
        if trial is None or trial.is_hopeless:
            return None
        searched = beginning(data, _SEARCHED * self.effort)
        if pilot is data or isinstance(data, Run):
            # A rough weight costs a long run only a few bits, so runs get no second trial.
            guess = self._guess(searched)
        else:
            trial = self._trial(searched, 1 - min(1 / 8, pilot.n / searched.n)) or trial
            guess = trial.guess
        return self._smoothed(guess or trial.guess, data), trial.weight()

    def _trial(self, data: Data, share: float, effort: float = 1) -> _Trial | None:
        if (parts := split(data, share)) is None:
            return None
        known, held = parts
        if (guess := self._guess(known, effort)) is None:
            return None
        models = self._smoothed(guess, known), smoothed_counts(known, self.alphabet)
        structure, counts = (0 - model.surprisal(held) for model in models)
        if isinstance(held, Run):
            starts = np.append(0, held._ends[:-1])
            structure, counts = (np.add.reduceat(steps, starts) for steps in (structure, counts))
            return _Trial(guess, structure, counts, np.ones(len(starts)))
        return _Trial(guess, structure, counts, np.array(list(held.counts.values()), float))

    def _guess(self, data: Data, effort: float = 1) -> Model | None:
        """The search of ``identify``, without the evidence for its guess."""
        budget = Budget(self.effort * effort, keep=1, weigh=False)
        try:
            found = registry.default_family(Request(self.declared, data=data))._search(data, budget)
        except LimitError:
            return None
        return found.candidates[0].model if found.candidates else None

    def _smoothed(self, guess: Model, data: Data) -> Model:
        return smoothed(guess, data, self.alphabet, self.alphabet)


def _mixed(structure: Model, counts: Model, weight: Fraction) -> Model:
    if isinstance(counts, Measure):
        return Mixture({structure: weight, counts: 1 - weight})
    if isinstance(structure, StringPmf) and isinstance(counts, StringPmf):
        return BlendedStrings(structure, counts, weight)
    blend = BlendedPmf(structure, counts, weight)
    if isinstance(structure, Categorical):
        return FineRow._scaled({x: blend.prob(x) for x in blend.outcomes()})
    return blend
