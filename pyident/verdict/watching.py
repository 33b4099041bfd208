"""The e-process against one model, after every observation of a stream."""

import math
from collections import Counter
from contextlib import suppress

import numpy as np

from pyident import _core
from pyident.base.family import Family
from pyident.base.form import Form
from pyident.base.measure import Measure
from pyident.base.model import Model
from pyident.data.bins import require_apart
from pyident.data.encoding import Symbols, used
from pyident.data.kinds import Data, Draws, Run
from pyident.data.outcomes import Outcome
from pyident.data.transitions import Transitions, context_of
from pyident.learners.tape import Tape
from pyident.support import limits
from pyident.support.arrays import Codes, Floats
from pyident.support.errors import InputError
from pyident.support.information import rounding_bits
from pyident.verdict import mismatch
from pyident.verdict.cells import Cells, Gap, furthest
from pyident.verdict.checked import Check
from pyident.verdict.eprocess import LOG2_TOKENWISE, EProcess, log2_mixture
from pyident.verdict.forms import least_evidence, nearest
from pyident.verdict.tokenwise import StateUrns

_PIECE = 2048
_GROWTH = 50  # a form is tested again when the stream has grown by one part in so many
_TINY = -900  # log2 of the least probability that a count can be divided by


class ModelWatch:
    def __init__(self, model: Model, bar: float, ordered: bool, symbols: Symbols) -> None:
        self._code = EProcess(model, ordered or isinstance(model, Measure))
        self._bar, self._symbols = bar, symbols
        self._depths = [_Depth(self._code, depth) for depth in self._code.depths]
        self._score = 0.0
        self.deficiency = 0.0
        self.refuted_at: int | None = None
        self._states = StateUrns(model) if model._by_state or not self._code.has_rows else None

    @property
    def n(self) -> int:
        return self._depths[0].tally.n

    @property
    def worst(self) -> tuple[Gap, ...]:
        if self._states and self._code.model._by_state and self.deficiency < math.inf:
            return furthest(self._states.follower.visited())
        own = self._depths[0]
        depth = max(self._depths, key=lambda depth: depth.terms.max() + 3 * (depth is own))
        rows = Transitions.from_tally(depth.tally, self._symbols.outcomes).rows
        return Cells(self._code, rows).worst()

    @property
    def mismatch(self) -> str | None:
        if self.refuted_at is None:
            return None
        table = Transitions.from_tally(self._depths[0].tally, self._symbols.outcomes).table
        counts = sum(map(Counter, table.values()), Counter[Outcome]())
        return mismatch.of_model(self._code.model, Draws(counts), self.deficiency)

    def restart(self) -> None:
        if self._states:
            self._states.follower.restart()
        for depth in self._depths:
            depth.tally.restart()

    def feed(self, codes: Codes) -> None:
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
        self.deficiency = float(bits[-1])
        if self.refuted_at is None and (bits >= self._bar).any():
            self.refuted_at = int(ns[np.argmax(bits >= self._bar)])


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


class FormWatch:
    """The e-process against a form. A look takes a minimisation, so it looks whenever the stream
    has grown by a fixed share, and whenever it is asked."""

    def __init__(self, family: Family, alpha: float, symbols: Symbols) -> None:
        self._family, self._alpha, self._symbols = family, alpha, symbols
        self._tally = _core.Tally(0, limits.STATES)
        self._tape = Tape() if family._traits().ordered else None
        self._next, self._looked = 1, 0
        self._refuted_at: int | None = None
        self._latest: Check | None = None

    @property
    def n(self) -> int:
        return self._tally.n

    def restart(self) -> None:
        if self._tape:
            self._tape.starts.append(self.n)

    def feed(self, codes: Codes) -> None:
        while len(codes):
            batch = codes[: max(self._next - self.n, 1)]
            if self._tape:
                self._tape.write(self.n, batch)
            self._tally.extend(batch)
            codes = codes[len(batch) :]
            if self.n >= self._next:
                self._next = self.n + 1 + self.n // _GROWTH
                # A few observations may not yet say what the outcomes mean. Reading looks again.
                with suppress(InputError):
                    self._look()

    def _data(self) -> Data:
        outcomes = self._symbols.outcomes
        if self._tape:
            return Run._of(used(outcomes, run) for run in self._tape.runs(self.n))
        return Draws(Transitions.from_tally(self._tally, outcomes).table[()])

    def _forms(self, data: Data) -> list[Form] | None:
        """None while a lone outcome does not tell the family what the outcomes mean."""
        try:
            return list(self._family._forms(data))
        except InputError:
            if len(data.counts) > 1:
                raise
            return None

    def _look(self) -> None:
        if self._refuted_at is None and self._looked < self.n:
            bar = -math.log2(self._alpha)
            # A family has no form for data that is too short, or that no member can give.
            if (forms := self._forms(data := self._data())) == []:
                require_apart(data.counts)
            foreign = forms == [] and self._family.likelihood_bound(data) == -math.inf
            if foreign or least_evidence(forms or (), bar) >= bar:
                self._refuted_at = self.n
            self._looked = self.n

    @property
    def refuted_at(self) -> int | None:
        self._look()
        return self._refuted_at

    @property
    def latest(self) -> Check | None:
        """The check of the stream so far, or None while it is too short to have a form."""
        if self.n and (self._latest is None or self._latest.n < self.n):
            self._look()
            self._latest = nearest(self._forms(self._data()) or (), self._alpha)
        return self._latest

    @property
    def mismatch(self) -> str | None:
        fits = self.deficiency < math.inf
        return mismatch.of_family(self._family, self._data(), fits=fits) if self.n else None

    @property
    def deficiency(self) -> float:
        return self.latest.deficiency if self.latest else math.inf if self._refuted_at else 0.0

    @property
    def worst(self) -> tuple[Gap, ...]:
        return self.latest.worst if self.latest else ()
