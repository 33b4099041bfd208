"""A graph for prediction, with probabilities from its counts and a way out of every state."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from pyident.base.deterministic import Graph, State
from pyident.base.measure import Measure
from pyident.data.kinds import Data
from pyident.data.outcomes import Outcome, in_order
from pyident.data.transitions import Counts
from pyident.families.automata.model import GraphModel

_CELLS = 500_000


def with_escape(model: GraphModel, data: Data, tokens: Sequence[Outcome]) -> Graph | None:
    """The smoothed graph, or None if it would be too large.

    Each edge weighs its count and a half, and the tokens that a state lacks share another half.
    Those lead to one more state, which knows only how frequent each token is. A string stays
    there. A run goes on to where each symbol most often leads.
    """
    tokens, escape = in_order({*model.tokens, *tokens}), len(model._graph)
    if escape * len(tokens) > _CELLS:
        return None
    visits, endless = model._edge_counts(data), isinstance(model, Measure)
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
    return (*map(state, visits, model._moves), state(totals, usual))
