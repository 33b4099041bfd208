"""Members of every form with irrational parameters, for the tests and the benchmark."""

import math
from typing import Any, NamedTuple

import numpy as np

from pyident import Draws, Monitor, Run, check, compare
from pyident.families import CountLaws, MarkovChains

E, PI, ROOT = math.e, math.pi, math.sqrt(2)


class Case(NamedTuple):
    family: Any
    draw: Any  # from a generator and a size
    truth: dict


def _either(random, n, weight, first, second):
    return np.where(random.random(n) < weight, first, second)


def _within(drawn, low, high, n):
    return drawn[(drawn >= low) & (drawn <= high)][:n]


def chain(random, n, chances):
    """Binary symbols; ``chances`` has the probability of a 1 after each context, as a number."""
    state, symbols = 0, []
    for point in random.random(n).tolist():
        symbols.append(int(point < chances[state]))
        state = (2 * state + symbols[-1]) % len(chances)
    return np.array(symbols)


LAWS = {
    "Poisson": Case(CountLaws("poisson"), lambda r, n: r.poisson(PI, n), {"mean": PI}),
    "binomial": Case(
        CountLaws("binomial", trials=12), lambda r, n: r.binomial(12, 1 / E, n), {"p": 1 / E}
    ),
    "binomial, any trials": Case(
        CountLaws("binomial"), lambda r, n: r.binomial(9, 1 / E, n), {"mean": 9 / E, "trials": 9}
    ),
    "geometric": Case(
        CountLaws("geometric", start=1), lambda r, n: r.geometric(1 / PI, n), {"p": 1 / PI}
    ),
    "log-series": Case(CountLaws("log_series"), lambda r, n: r.logseries(E / PI, n), {"p": E / PI}),
    "Zipf": Case(CountLaws("zipf"), lambda r, n: r.zipf(E, n), {"exponent": E}),
    "negative binomial": Case(
        CountLaws("negative_binomial"),
        lambda r, n: r.negative_binomial(ROOT, ROOT / (ROOT + E), n),
        {"mean": E, "shape": ROOT},
    ),
    "beta-binomial": Case(
        CountLaws("beta_binomial", trials=12),
        lambda r, n: r.binomial(12, r.beta(E, PI, n)),
        {"p": E / (E + PI), "concentration": E + PI},
    ),
    "zero-inflated": Case(
        CountLaws("zero_inflated_poisson"),
        lambda r, n: _either(r, n, 1 / PI, 0, r.poisson(E, n)),
        {"rate": E, "share_of_extra_zeros": 1 / PI},
    ),
    "hurdle": Case(
        CountLaws("hurdle_poisson"),
        lambda r, n: _either(r, n, 1 / PI, 0, _within(r.poisson(E, 3 * n + 50), 1, 99, n)),
        {"rate": E, "share_of_zeros": 1 / PI},
    ),
    "two Poisson laws": Case(
        CountLaws("poisson_mixture"),
        lambda r, n: r.poisson(_either(r, n, 1 / E, ROOT, 2 * PI)),
        {"rate1": ROOT, "rate2": 2 * PI, "weight": 1 / E},
    ),
    "two binomials": Case(
        CountLaws("binomial_mixture", trials=12),
        lambda r, n: r.binomial(12, _either(r, n, 1 / E, 1 / PI, E / PI)),
        {"p1": 1 / PI, "p2": E / PI, "weight": 1 / E},
    ),
    "Poisson on 2 to 6": Case(
        CountLaws("poisson", low=2, high=6),
        lambda r, n: _within(r.poisson(PI, 3 * n + 50), 2, 6, n),
        {"rate": PI},
    ),
    "Poisson, 5 or more binned": Case(
        CountLaws("poisson"),
        lambda r, n: np.array([str(x) if x < 5 else "5+" for x in r.poisson(PI, n)]),
        {"mean": PI},
    ),
    "power-law tail": Case(
        CountLaws("power_law_tail", start=3),
        lambda r, n: _either(
            r,
            n,
            0.5,
            r.integers(0, 3, n),
            _within(r.zipf(2.1 + 1 / PI, 20 * n + 400), 3, 10**15, n),
        ),
        {"exponent": 2.1 + 1 / PI},
    ),
}
CHAINS = {
    "order 0": Case(MarkovChains(order=0), lambda r, n: chain(r, n, [1 / E]), {"P(1)": 1 / E}),
    "order 1": Case(
        MarkovChains(order=1), lambda r, n: chain(r, n, [1 / PI, 1 / ROOT]), {"P(1 | 0)": 1 / PI}
    ),
}
CASES = LAWS | CHAINS


def looks(horizon, growth):
    n = 2
    while n <= horizon:
        yield n
        n += max(1, int(n * growth))


def ever_refuted(case, horizon, seed):
    monitor = Monitor(case.family)
    monitor.observe_many(case.draw(np.random.default_rng(seed), horizon))
    return monitor.refuted


def misses(estimates, truth):
    return {
        name
        for name, x in truth.items()
        if name in estimates and not estimates[name].low <= x <= estimates[name].high
    }


def errors(case, ns, seed, intervals=True):
    """Whether the form is refuted at any of these sizes, and which intervals ever miss."""
    stream, refuted, missed = case.draw(np.random.default_rng(seed), max(ns)), False, set()
    for n in ns:
        data = Run(stream[:n]) if case in CHAINS.values() else Draws(stream[:n].tolist())
        if not any(True for _ in case.family._forms(data)):
            continue  # too few draws, such as none in the tail yet
        found = check(case.family, data)
        refuted |= found.refuted
        missed |= misses(found.estimates, case.truth) if intervals else set()
    return refuted, missed


def two_groups(chances, ns, seed):
    """The comparisons of growing groups of coin flips."""
    hits = (np.random.default_rng(seed).random((len(chances), max(ns))) < np.c_[chances]).cumsum(
        axis=1
    )
    for n in ns:
        yield compare(
            {i: {1: int(own[n - 1]), 0: n - int(own[n - 1])} for i, own in enumerate(hits)}
        )
