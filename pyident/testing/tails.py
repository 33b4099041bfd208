"""Whether a sample has as many extreme outcomes as a pmf gives.

A test of all the frequencies at once barely sees a missing tail, whose evidence is spread over
thousands of rare outcomes. These tests count the tail as a whole, at a ladder of depths.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from pyident.base.pmf import Pmf
from pyident.data.outcomes import Outcome, show
from pyident.families.laws.law import CountLaw
from pyident.support.errors import InputError
from pyident.support.words import shorten

_STEP = 4  # from one depth to the next


class Finding(NamedTuple):
    nats: float  # minus the log of a bound on the p-value
    what: str


def fault_in_tails(counts: Mapping[Any, int], model: Pmf, alpha: float, seed: int) -> str | None:
    """What is wrong with the tails. The model's own samples get None with probability 1 - alpha."""
    n = sum(counts.values())
    depths = [_STEP**i for i in range(n.bit_length()) if _STEP ** (i + 1) <= n]
    if isinstance(model, CountLaw):
        findings, tests = list(_by_value(counts, model, depths)), 4 * len(depths)
    else:
        findings, tests = list(_by_rarity(counts, model, depths, seed)), 2 * len(depths)
    worst = max(findings, default=None)
    return worst.what if worst and worst.nats > math.log(tests / alpha) else None


def _chernoff(k: int, n: int, q: float) -> float:
    """Minus the log of Chernoff's bound on k successes of n, or any count further from nq."""
    terms = (k, n * q), (n - k, n * (1 - q))
    return sum(x * math.log(x / max(mean, 1e-300)) for x, mean in terms if x)


def _by_value(counts: Mapping[int, int], law: CountLaw, depths: list[int]) -> Iterator[Finding]:
    """Tests the k-th highest and the k-th lowest value against the law's own tail masses.

    The mass beyond the k-th highest is q or more only if fewer than k draws fell in a fixed tail of
    at least that mass, so a binomial bound holds although the data picks the value.
    """
    n = sum(counts.values())
    for sign, side in (1, "above"), (-1, "below"):
        values = sorted(counts, reverse=sign > 0)
        reached = np.cumsum([counts[value] for value in values])
        for k in depths:
            place = int(np.searchsorted(reached, k))
            value, upto = values[place], int(reached[place])
            with suppress(InputError):  # a mass that takes too long to add up
                beyond, from_here = (_mass(law, start, sign) for start in (value + sign, value))
                if k - 1 < n * beyond:
                    seen = upto - counts[value]
                    what = f"{seen:,} are {side} {value:,}, where {n * beyond:,.1f} are expected"
                    yield Finding(_chernoff(k - 1, n, beyond), f"The tail is too thin: {what}.")
                if k > n * from_here:
                    what = (
                        f"{upto:,} are {value:,} or {side}, where {n * from_here:.3g} are expected"
                    )
                    yield Finding(_chernoff(k, n, from_here), f"The tail is too heavy: {what}.")


def _mass(law: CountLaw, start: int, sign: int) -> float:
    return math.exp(law._ln_mass(start, None) if sign > 0 else law._ln_mass(0, start))


def _by_rarity(
    counts: Mapping[Outcome, int], model: Pmf, depths: list[int], seed: int
) -> Iterator[Finding]:
    """Pools the sample with a true one as large. Each should have half of the rarest draws."""
    try:
        peers = Counter(model.sample(sum(counts.values()), seed=seed))
    except InputError:  # not every pmf of a user's can be sampled
        return
    outcomes = list({**counts, **peers})
    log2 = model._log2(outcomes)
    ours, theirs = (np.array([tally.get(x, 0) for x in outcomes]) for tally in (counts, peers))
    order = np.argsort(log2)
    reached = np.cumsum((ours + theirs)[order])
    for k in depths:
        edge = order[np.searchsorted(reached, k)]
        rare = log2 <= log2[edge]
        seen, due = int(ours[rare].sum()), int(theirs[rare].sum())
        yield Finding(
            _chernoff(seen, seen + due, 1 / 2),
            f"The tail is too {'thin' if seen < due else 'heavy'}: {seen:,} are as rare as"
            f" {shorten(show(outcomes[edge]), 40)} or rarer, and {due:,} in a true sample.",
        )
