"""The search for PDFAs and ε-machines.

The kernel finds graphs by red-blue state merging and local moves, and their code lengths under the
family's own code decide among them.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pyident import _core
from pyident.base.search import Budget, Candidate, SearchResult, Structure, ranked
from pyident.data.kinds import Run
from pyident.data.outcomes import Outcome
from pyident.families.automata.fit import Fit, Rows
from pyident.support.information import logdiffexp, logsumexp
from pyident.support.progress import report

_GRAPHS, _ROUNDS, _SWAPS = 8, 16, 3
_MANY_ROWS = 3
_UNSEEN = object()
_FAR = 16  # bits; graphs that trail by more are not weighed


def search_graphs(
    events: _core.Events,
    alphabet: Sequence[Outcome],
    run: Run | None,
    budget: Budget,
    *,
    unseen: bool,
) -> SearchResult:
    """The best automata. Costs are the bits of graph and data, with no entropy subtracted.

    ``unseen`` also weighs the first graph with edges for one more token, whichever that may be.
    """
    report("searching for automata")
    found = events.search(budget.effort, _GRAPHS)
    share = max(min(1, _MANY_ROWS / len(found[0].tables[0])), 1 / 64)
    rows = Rows(alphabet, replace(budget, effort=budget.effort * share, keep=min(budget.keep, 3)))

    report("fitting the rows of automata")
    fits: dict[bytes, Fit] = {}
    centre = found[0]
    for _ in range(_ROUNDS):
        for graph in found:
            if (key := graph.tables[0].tobytes()) not in fits:
                fits[key] = Fit(graph, rows, run)
        order = sorted(fits.values(), key=lambda fit: (fit.cost, len(fit.counts)))
        if order[0].found is centre:
            break
        found = events.around(centre := order[0].found, budget.effort, _GRAPHS)

    if (first := order[0].best) is None:
        return SearchResult()
    # One run says nothing of how a machine starts, so those that lead into the first count as it.
    alike = [fit for fit in order[1:] if fit.leads_into(first.model)]
    order = [fit for fit in order if fit not in alike]
    gain = logsumexp(dict([*filter(None, (f.best for f in alike)), first]).values()) - first.cost
    members = [fit.best for fit in order[: budget.keep] if fit.best]
    # A machine's rows are fitted to one start, so the best may well be on the second graph.
    for fit in order[: 1 if run is None else 2]:
        members += fit.others(_SWAPS)
    candidates = ranked(
        Candidate(model, cost, cost + gain * (model == first.model), "Automata")
        for model, cost in dict(members).items()
    )
    whole = SearchResult(candidates[: budget.keep])
    if not budget.weigh:
        return whole
    examined, own, others = _weigh([f for f in order if f.cost < order[0].cost + _FAR], gain)
    if unseen:
        wider = order[0].widened(Rows([_UNSEEN, *alphabet], rows.budget))
        examined, others = logsumexp([examined, wider]), logsumexp([others, wider])
    return replace(
        whole,
        examined=min(examined, logsumexp(candidate.marginal for candidate in candidates)),
        structure=Structure(f"the graph has {first.model._size}", own, others),
    )


def _weigh(fits: Sequence[Fit], gain: float) -> tuple[float, float, float]:
    """Marginal costs: a lower bound for all these graphs, then the first graph's and the others'.

    The last two are for comparing with each other. A row that two graphs share adds the same to
    both, so its bounds drop out of the comparison. ``gain`` is added to the first graph's costs.
    """
    best, *rivals = fits
    savings = best.savings()
    costs = [best.cost + gain - math.fsum(saving.most for saving in savings)]
    own = best.cost + gain - math.fsum(saving.own for saving in savings)
    widened = math.fsum(logsumexp([0, saving.own - saving.wider]) for saving in savings)
    others = [logdiffexp(own + widened, own)]
    known = dict(zip(best.counts, savings, strict=True))
    for rival in rivals:
        shared = Counter(best.counts)
        costs.append(rival.cost)
        others.append(rival.cost)
        for counts, saving in zip(rival.counts, rival.savings(), strict=True):
            costs[-1] -= saving.most
            others[-1] -= known[counts].own if shared[counts] > 0 else saving.most
            shared[counts] -= 1
        if rival.best and len(rival.best.model._graph) < len(rival.counts):
            # With its best rows the graph is not minimal, and so is no member.
            costs[-1], others[-1] = (logdiffexp(cost[-1], rival.cost) for cost in (costs, others))
    return logsumexp(costs), own, logsumexp(others)
