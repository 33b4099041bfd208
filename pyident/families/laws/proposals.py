"""A heuristic search for members whose parameters are simple fractions near a fit."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pyident.base.model import Model
from pyident.coding.codes import bits
from pyident.data.kinds import Draws
from pyident.families.laws.kinds import unbound
from pyident.families.laws.members import Members, Values
from pyident.support.errors import LimitError

_ROUNDS, _RUNGS = 4, 6
_FAR = 12  # bits behind the best, beyond which a member is no rival


def proposals(members: Members, fits: Iterable[Model], data: Draws) -> Iterator[Model]:
    """The members that describe the data briefly, near any of the maximum-likelihood fits."""
    scored: dict[Values, tuple[float, Model | None]] = {}
    best = math.inf

    def cost(values: Values) -> float:
        nonlocal best
        if values not in scored:
            length = bits(members.prior(values))
            model = members.build(values) if length + misfit < best + _FAR else None
            scored[values] = (math.inf if model is None else length + _kl_bits(model, data)), model
            best = min(best, scored[values][0])
        return scored[values][0]

    for fit in fits:
        misfit = _kl_bits(fit, data)
        for fitted in members.readings(unbound(fit)):
            parts = zip(members.domains.values(), fitted, strict=True)
            _descend([domain.near(value, data.n) for domain, value in parts], cost)
    return (model for total, model in scored.values() if model and total < best + _FAR)


def _kl_bits(model: Model, data: Draws) -> float:
    try:
        return model._kl_bits(data)
    except LimitError:  # a tail that is too long to add up
        return math.inf


def _descend(ladders: list[list[Any]], cost: Callable[[Values], float]) -> None:
    """Block coordinate descent. Each ladder has one parameter's values, the closest last."""
    # Parameters trade off, so all are first rounded alike, and then moved in pairs.
    depths = range(1, max(map(len, ladders)) + 1)
    at = min((tuple(rungs[-min(i, len(rungs))] for rungs in ladders) for i in depths), key=cost)

    def best_rungs(i: int) -> list[Any]:
        moves = ((*at[:i], value, *at[i + 1 :]) for value in dict.fromkeys(ladders[i]))
        return [move[i] for move in sorted(moves, key=cost)[:_RUNGS]]

    for _ in range(_ROUNDS):
        before = at
        for pair in itertools.combinations(range(len(at)), min(len(at), 2)):
            axes = [best_rungs(i) if i in pair else [x] for i, x in enumerate(at)]
            at = min(at, *itertools.product(*axes), key=cost)
        if at == before:
            return
