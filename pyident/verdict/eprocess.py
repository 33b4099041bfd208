"""The e-process against which a model is tested. Reports call it a general-purpose code.

It is a fixed mixture of other explanations, so under the tested model its likelihood ratio is a
martingale. By Ville's inequality the ratio ever reaches 1 / alpha with probability at most alpha.
An "urn" here is a Pólya urn: a Dirichlet-multinomial distribution for each context.
"""

import itertools
import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from pyident.base.model import Model
from pyident.base.pmf import Pmf
from pyident.base.string_pmf import StringPmf
from pyident.base.views import Row
from pyident.coding.labels import label_bits
from pyident.data.outcomes import Outcome, is_integer
from pyident.data.transitions import Context, suffix
from pyident.support import limits
from pyident.support.arrays import Floats

_SCALES = np.arange(40)
_SLOPES = np.concatenate([2.0 ** (-np.arange(48) / 2), -(2.0 ** (-np.arange(48) / 2))])
_DEEPER, _DEEP_STATES = (1, 2, 4, 8), 8192
MACHINE = 1 / 32  # of the prior is left for the prefix machine: the centred urns' tail is more
LOG2_TOKENWISE = math.log2((1 - MACHINE) / 2)  # the share of the urns that read a token at a time


class EProcess:
    """Pólya urns for each context, at several depths, and exponential tilts of a pmf of numbers.

    One urn is flat: KT on the model's alphabet, or the label code if that is endless. The others
    are centred on the model, each twice as narrow as the one before.
    """

    def __init__(self, model: Model, ordered: bool) -> None:
        self.model = model
        self.order = model._memory or 0
        self.has_rows = model._memory is not None
        # Such a model leaves half of the prior to the urns of ``tokenwise``.
        self.by_tokens = type(model)._trace is not Model._trace
        self._rows: dict[Context, Row | None] = {}
        finite = model._finite_rows()
        most = limits.OUTCOMES if finite else limits.WALK
        listed = range(most + 1) if isinstance(model, StringPmf) else model.outcomes()
        size = len(list(itertools.islice(listed, most + 1)))
        self._size = size if size <= most else None
        width = self._size or 16
        states = len(finite) if finite else width**self.order
        deeper = [d for d in _DEEPER if d == 1 or states * width**d <= _DEEP_STATES]
        self.depths = [self.order + d for d in [0, *(deeper if ordered else [])]]
        self.flat_weight = self._size / 2 if self._size else 1.0
        # Its data has very many distinct outcomes, so it gets fewer urns, further apart.
        self._scales = _SCALES[:10] if self.by_tokens else _SCALES
        widths = width * (16.0 if self.by_tokens else 2.0) ** self._scales
        self.centred_weights = widths if self.has_rows else np.empty(0)

    def log2_priors(self, depth: int) -> Floats:
        """log2 of the priors of the flat urn and then of the centred ones, at this depth."""
        share = 1 / 2 if depth == self.order else 1 / (2 * (len(self.depths) - 1))
        centred = 3 / ((self._scales + 3) * (self._scales + 4)) * 3 / 4
        priors = np.append(1 / 4, centred) if self.has_rows else np.array([1 - MACHINE])
        share = (share if self.depths[1:] else 1) * (3 / 4 if self.tilts else 1)
        return np.asarray(np.log2(priors * share) - self.by_tokens)

    def row(self, context: Context) -> Row | None:
        if (state := suffix(context, self.order)) not in self._rows:
            self._rows[state] = self.model._row(state)
        return self._rows[state]

    def log2_model(self, context: Context, symbols: Sequence[Outcome]) -> Floats:
        row = self.row(context)
        return np.full(len(symbols), -math.inf) if row is None else row._log2(symbols)

    def log2_flat(self, symbols: Sequence[Outcome]) -> Floats:
        if self._size:
            return np.full(len(symbols), -math.log2(self._size))
        if isinstance(model := self.model, StringPmf):
            lengths = np.array(list(map(len, model._split(symbols)[0])))
            return np.asarray(-(lengths + 1) * math.log2(len(model.tokens) + 1))
        return -np.array([label_bits(symbol) for symbol in symbols])

    @cached_property
    def tilts(self) -> "Tilts | None":
        # The default outcomes say nothing of a user's pmf until there is data, so it has no tilts.
        if not isinstance(self.model, Pmf) or not self.model._lists([None]):
            return None
        outcomes = self.model._likely()
        numbers = [x for x in outcomes if is_integer(x) and abs(x) < 2**62]
        return Tilts(self.model, numbers) if len(outcomes) == len(numbers) > 2 else None


class Tilts:
    """The pmf times e^(slope * standard score), rescaled: a mean that is a little off."""

    log2_priors = np.full(len(_SLOPES), -math.log2(4 * len(_SLOPES)))

    def __init__(self, pmf: Pmf, numbers: list[int]) -> None:
        masses = np.exp2(pmf._log2(numbers))
        values = np.array([number - numbers[0] for number in numbers], float)
        values -= masses @ values / masses.sum()
        scores = np.clip(values / max(math.sqrt(masses @ values**2), 1e-9), -8, 8)
        self._scores: dict[Outcome, float] = dict(zip(numbers, scores.tolist(), strict=True))
        self._ln_totals = np.log1p(np.array([masses @ np.expm1(s * scores) for s in _SLOPES]))

    def scores(self, outcomes: Sequence[Outcome]) -> Floats:
        return np.array([self._scores.get(outcome, 0.0) for outcome in outcomes])

    def log2_ratios(self, score: Floats, n: Floats) -> Floats:
        """log2 likelihood ratios by [slope, i], after n[i] draws whose scores sum to score[i]."""
        return np.asarray((np.outer(_SLOPES, score) - np.outer(self._ln_totals, n)) / math.log(2))


def log2_mixture(terms: Floats) -> Floats:
    """log2 of the sum of 2^terms in each column."""
    top = np.clip(terms.max(axis=0), -1e300, 1e300)
    with np.errstate(divide="ignore"):
        return np.asarray(top + np.log2(np.exp2(terms - top).sum(axis=0)))
