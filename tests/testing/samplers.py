"""NumPy's samplers, and some that are known to be wrong."""

import itertools
import random

import numpy as np

from pyident import (
    Binomial,
    Categorical,
    Geometric,
    NegativeBinomial,
    Poisson,
    Uniform,
    Zipf,
)

DIE = Uniform(0, 5)
SHUFFLES = Categorical(dict.fromkeys(itertools.permutations(range(4)), 1))


def numpy(method, *arguments):
    return lambda n, seed: getattr(np.random.default_rng(seed), method)(*arguments, size=n)


def permutations(n, seed):
    return np.random.default_rng(seed).permuted(np.tile(np.arange(4), (n, 1)), axis=1)


NUMPY = {
    "integers": (numpy("integers", 0, 6), DIE),
    "binomial": (numpy("binomial", 12, 1 / 3), Binomial(12, "1/3")),
    "poisson": (numpy("poisson", 3.5), Poisson("7/2")),
    "geometric": (numpy("geometric", 0.2), Geometric("1/5", start=1)),
    "negative_binomial": (numpy("negative_binomial", 3, 0.4), NegativeBinomial(3, "2/5")),
    "zipf": (numpy("zipf", 2), Zipf(2)),
    "permuted": (permutations, SHUFFLES),
}


def modulo(n, seed):
    return numpy("integers", 0, 256)(n, seed) % 6


def naive_shuffle(n, seed):
    chance = random.Random(seed)
    for _ in range(n):
        cards = list(range(4))
        for i in range(4):
            j = chance.randrange(4)
            cards[i], cards[j] = cards[j], cards[i]
        yield cards


def redrawn(sampler, keeps):
    """The sampler, drawing again whenever ``keeps`` says no."""

    def redraw(n, seed):
        drawn = np.asarray(sampler(2 * n + 64, seed))
        return drawn[keeps(drawn)][:n]

    return redraw


def sticky(size):
    def sampler(n, seed):
        chance = np.random.default_rng(seed)
        fresh = np.where(chance.random(n) < 1 / 20, 0, np.arange(n))
        return chance.integers(0, size, n)[np.maximum.accumulate(fresh)]

    return sampler
