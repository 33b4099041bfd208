"""Testing one model on a stream, with a look after every observation."""

import math

import numpy as np

from pyident import _core
from pyident.base.measure import Measure
from pyident.base.model import Model, as_model
from pyident.data.outcomes import Outcome
from pyident.data.stream import Observer
from pyident.data.transitions import Transitions, context_of
from pyident.support import limits
from pyident.support.arrays import Codes, Floats
from pyident.support.information import rounding_bits
from pyident.verdict.cells import Cells, Gap, furthest
from pyident.verdict.checking import as_alpha
from pyident.verdict.eprocess import LOG2_TOKENWISE, EProcess, log2_mixture
from pyident.verdict.tokenwise import StateUrns

_PIECE = 2048
_TINY = -900  # log2 of the least probability that a count can be divided by


class Monitor(Observer):
    """``check`` after every observation. Once it has refuted the model, it stays so.

    A true model is ever refuted with probability at most ``alpha``. ``ordered=True`` also tests a
    pmf for dependence between the draws, as ``check`` does on a ``Run``. It seeks no program.

    >>> from pyident import Categorical
    >>> monitor = Monitor(Categorical({"H": 1, "T": 1}))
    >>> monitor.observe_many("H" * 20)
    >>> monitor.refuted, monitor.refuted_at
    (True, 8)
    """

    def __init__(self, model: Model, *, alpha: float = 0.05, ordered: bool = False) -> None:
        super().__init__(None)
        self._code = EProcess(as_model(model), ordered or isinstance(model, Measure))
        self._bar = -math.log2(as_alpha(alpha))
        self._depths = [_Depth(self._code, depth) for depth in self._code.depths]
        self._score = 0.0
        self._deficiency = 0.0
        self._refuted_at: int | None = None
        self._states = StateUrns(model) if model._by_state or not self._code.has_rows else None

    @property
    def n(self) -> int:
        return self._depths[0].tally.n

    @property
    def deficiency(self) -> float:
        """log2 of the present e-value: the bits by which the general code beats the model."""
        return self._deficiency

    @property
    def refuted(self) -> bool:
        return self._refuted_at is not None

    @property
    def refuted_at(self) -> int | None:
        """The number of observations at which the model was first refuted."""
        return self._refuted_at

    @property
    def worst(self) -> tuple[Gap, ...]:
        """The counts furthest from what the model expects, as in ``Check``."""
        if self._states and self._code.model._by_state and self._deficiency < math.inf:
            return furthest(self._states.follower.visited())
        own = self._depths[0]
        depth = max(self._depths, key=lambda depth: depth.terms.max() + 3 * (depth is own))
        rows = Transitions.from_tally(depth.tally, self._symbols.outcomes).rows
        return Cells(self._code, rows).worst()

    def _restart(self) -> None:
        if self._states:
            self._states.follower.restart()
        for depth in self._depths:
            depth.tally.restart()

    def _feed(self, codes: Codes) -> None:
        for start in range(0, len(codes), _PIECE):
            self._advance(codes[start : start + _PIECE])

    def _advance(self, codes: Codes) -> None:
        code, symbols = self._code, self._symbols.outcomes
        terms, steps = [], None
        if self._states:
            walked, ratios = self._states.advance([symbols[c] for c in codes.tolist()])
            terms += [LOG2_TOKENWISE + ratios] * code.model._by_state
            steps = None if code.has_rows else walked
        terms.append(self._depths[0].advance(codes, symbols, steps))
        for depth in self._depths[1:]:
            try:
                terms.append(depth.advance(codes, symbols, steps))
            except _core.TooManyStates:  # leaving a depth out only lowers the ratio
                self._depths.remove(depth)
        ns = np.arange(self.n - len(codes) + 1, self.n + 1, dtype=np.float64)
        if code.tilts:
            scores = self._score + np.cumsum(
                code.tilts.scores([symbols[c] for c in codes.tolist()])
            )
            terms.append(code.tilts.log2_priors[:, None] + code.tilts.log2_ratios(scores, ns))
            self._score = float(scores[-1])
        bits = log2_mixture(np.concatenate(terms)) - rounding_bits(self.n)
        self._deficiency = float(bits[-1])
        if self._refuted_at is None and (bits >= self._bar).any():
            self._refuted_at = int(ns[np.argmax(bits >= self._bar)])


class _Depth:
    """The urns for contexts of one length."""

    def __init__(self, code: EProcess, depth: int) -> None:
        self._code = code
        self.tally = _core.Tally(depth, limits.STATES)
        self.terms = code.log2_priors(depth)  # each urn's prior times its likelihood ratio
        self._model, self._flat = np.empty(0), np.empty(0)  # log2 probabilities, by cell

    def advance(self, codes: Codes, symbols: list[Outcome], steps: Floats | None) -> Floats:
        """The terms after each symbol. ``steps`` are the model's log2 probabilities, if no rows."""
        code = self._code
        cells, counts, visits = self.tally.trace(codes)
        if (known := len(self._flat)) < self.tally.size[1]:
            states = self.tally.cell_states[known:].tolist()
            new = [symbols[symbol] for symbol in self.tally.cell_symbols[known:].tolist()]
            contexts = [context_of(self.tally, state, symbols) for state in states]
            model = [code.log2_model(c, [x]) for c, x in zip(contexts, new, strict=True)]
            self._model = np.concatenate([self._model, *model])
            self._flat = np.append(self._flat, code.log2_flat(new))
        tested = visits >= 0  # the beginning of a run is left to the model
        log2_model = (self._model[cells] if steps is None else steps)[tested]
        counts, visits = counts[tested], visits[tested]

        flat = np.log2(code.flat_weight) + self._flat[cells[tested]]
        flat = np.where(counts > 0, np.log2(np.maximum(counts, 1) + np.exp2(flat)), flat)
        balls = code.centred_weights[:, None]
        excess = counts * np.exp2(-np.maximum(log2_model, _TINY)) - visits
        ratios = np.zeros((len(self.terms), len(codes)))
        ratios[0, tested] = flat - np.log2(visits + code.flat_weight) - log2_model
        ratios[1:, tested] = np.log1p(excess / (visits + balls)) / math.log(2)
        ratios[:, 0] += self.terms
        terms: Floats = np.cumsum(ratios, axis=1)
        self.terms = terms[:, -1].copy()
        return terms
