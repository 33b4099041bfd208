"""Streams on which the verdict's promises are tried. The tests run a few; the benchmark, many."""

import math
from collections import Counter

import numpy as np
from scipy import stats

from pyident import Categorical, Measure, Monitor, Run, identify


def assert_rare(events):
    """Holds independent events, one for each stream, to a rate of 5%.

    It fails at most one time in a hundred at that rate. At 15% it fails at least four times in
    five, and at 20% at least 98 times in a hundred. That takes 100 streams.
    """
    events = list(events)
    hits, n = sum(events), len(events)
    if n < 100:
        raise ValueError(f"{n} streams are too few to tell 5% from 15%: it takes 100")
    most = int(stats.binom.ppf(0.99, n, 0.05))
    assert hits <= most, f"{hits} of {n} streams, where a rate of 5% explains at most {most}"


def _heavy_tailed(random):
    """r with probability 1 / (r (r + 1))."""
    return int(1 / (1 - random.random()))


def _denominator(size, random):
    kind = random.random()
    if kind < 15 / 16:
        return size - 1 + _heavy_tailed(random)
    if kind < 31 / 32:
        return 2 ** min(_heavy_tailed(random), 60)
    places = min(int(random.geometric(1 / 2)), 18)
    other = int(random.integers(-places, places + 1))
    return 2 ** (places + min(other, 0)) * 5 ** (places - max(other, 0))


def _weights(size, random):
    """None where the prior's mass goes to no row."""
    if size == 1:
        return [1]
    denominator = _denominator(size, random)
    if denominator < size:
        return None
    cuts = np.sort(random.choice(denominator - 1, size - 1, replace=False)) + 1
    weights = np.diff([0, *cuts.tolist(), denominator]).tolist()
    return weights if math.gcd(*weights) == 1 else None


def _closed_support(alphabet, random):
    size = alphabet if random.random() < 1 / 2 else random.integers(1, alphabet)
    return random.choice(alphabet, size, replace=False).tolist()


def _open_support(random):
    """Of natural numbers: the open prior, given that the outcomes are of that kind."""
    if random.random() < 1 / 2:
        first = _heavy_tailed(random) - 1
        return range(first, first + _heavy_tailed(random))
    labels = [_heavy_tailed(random) - 1 for _ in range(random.geometric(1 / 2))]
    natural = random.random() < 2.0 ** -len(labels)
    return labels if natural and len(set(labels)) == len(labels) else None


def row_from_prior(alphabet, random):
    """A member of RationalPmfs(range(alphabet)); with None, of the open family, up to 256 wide."""
    while True:
        support = _closed_support(alphabet, random) if alphabet else _open_support(random)
        if support and len(support) <= 256 and (weights := _weights(len(support), random)):
            return Categorical(dict(zip(support, weights, strict=True)))


def looks(horizon, growth):
    """Every n, until steps of ``growth`` times n are longer."""
    n = 1
    while n <= horizon:
        yield n
        n += max(1, int(n * growth))


def verdicts(truth, family, horizon, growth, seed):
    stream, counts, counted = truth.sample(horizon, seed=seed), Counter(), 0
    for n in looks(horizon, growth):
        counts.update(stream[counted:n])
        counted = n
        yield identify(Run(stream[:n]) if isinstance(truth, Measure) else counts, family)


def model_is_ever_refuted(truth, horizon, seed, ordered=False):
    monitor = Monitor(truth, ordered=ordered)
    monitor.observe_many(truth.sample(horizon, seed=seed))
    return monitor.refuted


def family_is_ever_refuted(truth, family, horizon, growth, seed):
    return any(v.status == "refuted" for v in verdicts(truth, family, horizon, growth, seed))


def first_support(truth, family, horizon, growth, seed):
    """Whether the first supported guess is right; None if there is none."""
    found = (v for v in verdicts(truth, family, horizon, growth, seed) if v.status == "supported")
    verdict = next(found, None)
    return verdict and verdict.model == truth
