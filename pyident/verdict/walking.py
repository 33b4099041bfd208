"""Following an automaton or a machine on a stream, with the urns for its states."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from pyident.data.outcomes import Outcome
from pyident.families.automata import Automaton
from pyident.families.automata.model import GraphModel
from pyident.support.arrays import Floats
from pyident.support.information import logsumexp
from pyident.verdict.results import Gap
from pyident.verdict.tokenwise import WIDTHS


class Walk:
    """While a machine may be in several states, the urns leave each symbol to the model."""

    def __init__(self, model: GraphModel) -> None:
        self._model = model
        self._edges = {
            (edge.state, edge.token): (-log2, edge.target)
            for edge, log2 in zip(model._edges, model._log2_edges.tolist(), strict=False)
        }
        self._counts, self._visits = Counter[tuple[int, Outcome]](), Counter[int]()
        self._terms = np.full(len(WIDTHS), -math.log2(len(WIDTHS)))
        self.restart()

    def restart(self) -> None:
        starts = self._model._starts._log2(self._model.states).tolist()
        self._costs = {state: -log2 for state, log2 in enumerate(starts) if log2 > -math.inf}

    def advance(self, observations: Sequence[Outcome]) -> tuple[Floats, Floats]:
        """log2 of each one's probability, and [urn, i] of the urns' priors times their ratios."""
        bets: list[tuple[float, int]] = []
        steps, ends = [], []
        for x in observations:
            if not isinstance(self._model, Automaton):
                steps.append(self._step(x, bets))
            else:
                self._costs = {0: 0.0}
                steps.append(
                    sum(self._step(t, bets) for t in (*(self._model._tokenised(x) or ()), None))
                )
            ends.append(len(bets))
        scaled, visits = np.reshape(bets, (-1, 2)).T
        balls = (len(self._model.tokens) + 1) * WIDTHS[:, None]
        ratios = np.log2((balls + scaled) / (balls + visits))
        terms = np.cumsum(np.column_stack([self._terms, ratios]), axis=1)
        self._terms = terms[:, -1].copy()
        return np.array(steps), terms[:, ends]

    def gaps(self) -> Iterator[Gap]:
        for state, token, probability, _ in self._model._edges:
            if visits := self._visits[state]:
                yield Gap(token, (state,), self._counts[state, token], float(visits * probability))

    def _step(self, token: Outcome, bets: list[tuple[float, int]]) -> float:
        """A bet is the edge's count over its probability, and the state's visits."""
        following: dict[int, float] = {}
        for state, cost in self._costs.items():
            if (state, token) in self._edges:
                bits, target = self._edges[state, token]
                following[target] = logsumexp([following.get(target, math.inf), cost + bits])
                if len(self._costs) == 1:
                    bets.append(
                        (self._counts[state, token] * 2 ** min(bits, 900), self._visits[state])
                    )
                    self._counts[state, token] += 1
                    self._visits[state] += 1
        total = logsumexp(following.values())
        self._costs = {state: cost - total for state, cost in following.items()}
        return -total
