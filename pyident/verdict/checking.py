"""Testing one model on data."""

import math
from dataclasses import replace
from typing import Any

from pyident.base.family import Family
from pyident.base.measure import Measure, as_run
from pyident.base.model import Model, as_model
from pyident.data.bins import require_apart
from pyident.data.kinds import as_data
from pyident.data.outcomes import show
from pyident.support.errors import InputError
from pyident.support.words import quote, shorten
from pyident.verdict import mismatch
from pyident.verdict.cells import furthest
from pyident.verdict.checked import Check
from pyident.verdict.deficiency import deficiency
from pyident.verdict.forms import nearest


def check(model: Model | Family, data: Any, *, alpha: float = 0.05) -> Check:
    """Test whether the model, or any model of a form, can have produced the data.

    A true model or form is refuted with probability at most ``alpha``, however often you look. On a
    ``Run`` the test of a model also looks for dependence, and for a short program. It does not test
    where a chain starts.

    >>> from pyident import Categorical
    >>> peas = {"round": 5474, "wrinkled": 1850}
    >>> check(Categorical({"round": 3, "wrinkled": 1}), peas).refuted
    False
    >>> check(Categorical({"round": 2, "wrinkled": 1}), peas).worst[0].outcome
    'wrinkled'

    A form is a family whose structure is fixed and whose probabilities are free. Of a family with
    several forms, the simplest that is not refuted is given, or else the nearest.

    >>> from pyident.families import MarkovChains
    >>> check(MarkovChains(), "aab" * 40).form
    'A Markov chain of order 2'
    """
    if isinstance(model, Family):
        data, alpha = model._data(data), as_alpha(alpha)
        found = nearest(model._forms(data), alpha)
        fits = found is not None and found.deficiency < math.inf
        misplaced = mismatch.of_family(model, data, fits=fits)
        if found:
            return replace(found, mismatch=misplaced)
        require_apart(data.counts)
        outcomes = shorten(", ".join(map(show, data.counts)), 40)
        advice = misplaced or "use identify, or one model"
        raise InputError(f"{model._name} has no form to test on {data} ({outcomes}): {advice}")
    ordered = isinstance(as_model(model), Measure)
    data = as_run(data) if ordered else as_data(data, ordered=False)
    alpha = as_alpha(alpha)
    bits, cells, program = deficiency(model, data)
    worst = furthest(model._visits(data)) if model._by_state and bits < math.inf else cells.worst()
    refuted = bits >= -math.log2(alpha)
    misplaced = mismatch.of_model(model, data, bits) if refuted else None
    return Check(
        model, data.n, alpha, bits, refuted, worst, program, mismatch=misplaced, _data=data
    )


def as_alpha(alpha: Any) -> float:
    if not hasattr(alpha, "__float__") or not 0 < alpha < 1:
        raise InputError(f"alpha must lie strictly between 0 and 1, not {quote(alpha)}")
    return float(alpha)
