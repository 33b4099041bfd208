"""A graph for prediction, with probabilities from its counts and a way out of every state."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from pyident.base.categorical import Categorical
from pyident.base.deterministic import State, minimal
from pyident.data.kinds import Data
from pyident.data.outcomes import Outcome
from pyident.data.transitions import Counts
from pyident.families.automata.automaton import Automaton
from pyident.families.automata.machine import UnifilarMachine
from pyident.families.automata.model import GraphModel


def with_escape(model: GraphModel, data: Data, tokens: Sequence[Outcome]) -> GraphModel:
    """Each edge weighs its count and a half, and the tokens that a state lacks share another half.

    Those lead to one more state, which knows only how frequent each token is. A string stays
    there. A run goes on to where each symbol most often leads.
    """
    visits, escape = model._visits(data), len(model._graph)
    endless = isinstance(model, UnifilarMachine)
    alphabet = [*tokens] if endless else [*tokens, None]

    def state(counts: Counts, targets: dict[Outcome, int]) -> State:
        lacking = max(len(alphabet) - len(counts), 1)
        weights = {
            x: Fraction((2 * counts[x] + 1) * lacking if x in counts else 1) for x in alphabet
        }
        moves = {token: (weights[token], targets.get(token, escape)) for token in tokens}
        return State.of(weights.get(None, Fraction(0)), moves)

    totals, leads = Counter[Outcome](), Counter[tuple[Outcome, int]]()
    for counts, moves in zip(visits, model._moves, strict=True):
        totals.update(counts)
        for token, target in moves.items():
            leads[token, target] += counts[token]
    usual = dict(move for move, _ in reversed(leads.most_common())) if endless else {}
    graph = (*map(state, visits, model._moves), state(totals, usual))
    if not endless:
        return Automaton._of(minimal(graph))
    return UnifilarMachine._of(graph, Categorical._even(model.states))
