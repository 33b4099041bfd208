"""The samplers of NumPy, SciPy and PyTorch, under ``assert_samples_from`` with its defaults."""

import time
from fractions import Fraction

import numpy as np
import scipy
import torch
from scipy import stats
from torch import distributions

from pyident import (
    BetaBinomial,
    Binomial,
    Categorical,
    Geometric,
    LogSeries,
    NegativeBinomial,
    Poisson,
    Uniform,
    Zipf,
)
from pyident.testing import assert_samples_from
from tests.testing.samplers import NUMPY, SHUFFLES, numpy

WIDE = 3 * 2**30
WEIGHTS = [2**i for i in range(16)]
HALVING = Categorical(dict(enumerate(WEIGHTS)))


def legacy(method, *arguments):
    return lambda n, seed: getattr(np.random.RandomState(seed), method)(*arguments, size=n)


def of_scipy(law):
    return lambda n, seed: law.rvs(n, random_state=np.random.default_rng(seed))


def of_torch(draw):
    def sampler(n, seed):
        torch.manual_seed(seed)
        return draw(n).long().numpy()

    return sampler


def torch_law(kind, *arguments, dtype=torch.float32):
    law = kind(*(torch.tensor(x, dtype=dtype) for x in arguments))
    return of_torch(lambda n: law.sample((n,)))


CASES = {
    f"NumPy {np.__version__}": NUMPY
    | {
        "integers below 3 * 2^30": (numpy("integers", 0, WIDE), Uniform(0, WIDE - 1)),
        "binomial(10^6, 1/4)": (numpy("binomial", 10**6, 0.25), Binomial(10**6, "1/4")),
        "poisson(50)": (numpy("poisson", 50), Poisson(50)),
        "poisson(10^8)": (numpy("poisson", 1e8), Poisson(10**8)),
        "geometric(10^-6)": (numpy("geometric", 1e-6), Geometric(Fraction(1, 10**6), start=1)),
        "logseries(0.99)": (numpy("logseries", 0.99), LogSeries("99/100")),
        "zipf(1.5)": (numpy("zipf", 1.5), Zipf("3/2")),
        "zipf(1.2)": (numpy("zipf", 1.2), Zipf("6/5")),
        "RandomState.binomial(1000, 1/4)": (legacy("binomial", 1000, 0.25), Binomial(1000, "1/4")),
        "RandomState.zipf(2)": (legacy("zipf", 2), Zipf(2)),
    },
    f"SciPy {scipy.__version__}": {
        "randint(0, 6)": (of_scipy(stats.randint(0, 6)), Uniform(0, 5)),
        "binom(100, 1/4)": (of_scipy(stats.binom(100, 0.25)), Binomial(100, "1/4")),
        "poisson(50)": (of_scipy(stats.poisson(50)), Poisson(50)),
        "geom(1/5)": (of_scipy(stats.geom(0.2)), Geometric("1/5", start=1)),
        "nbinom(3, 2/5)": (of_scipy(stats.nbinom(3, 0.4)), NegativeBinomial(3, "2/5")),
        "betabinom(20, 2, 3)": (of_scipy(stats.betabinom(20, 2, 3)), BetaBinomial(20, 2, 3)),
        "logser(0.9)": (of_scipy(stats.logser(0.9)), LogSeries("9/10")),
        "zipf(2)": (of_scipy(stats.zipf(2)), Zipf(2)),
    },
    f"PyTorch {torch.__version__}": {
        "randint(6)": (of_torch(lambda n: torch.randint(6, (n,))), Uniform(0, 5)),
        "randint(3 * 2^26)": (
            of_torch(lambda n: torch.randint(3 * 2**26, (n,))),
            Uniform(0, 3 * 2**26 - 1),
        ),
        "randint(3 * 2^30)": (of_torch(lambda n: torch.randint(WIDE, (n,))), Uniform(0, WIDE - 1)),
        "randperm(4)": (
            of_torch(lambda n: torch.stack([torch.randperm(4) for _ in range(n)])),
            SHUFFLES,
        ),
        "Categorical": (torch_law(distributions.Categorical, WEIGHTS), HALVING),
        "Binomial(12, 1/4)": (torch_law(distributions.Binomial, 12, 0.25), Binomial(12, "1/4")),
        "Binomial(1000, 1/4)": (
            torch_law(distributions.Binomial, 1000, 0.25),
            Binomial(1000, "1/4"),
        ),
        "Poisson(7/2)": (torch_law(distributions.Poisson, 3.5), Poisson("7/2")),
        "Poisson(50)": (torch_law(distributions.Poisson, 50), Poisson(50)),
        "Poisson(10^8)": (torch_law(distributions.Poisson, 1e8), Poisson(10**8)),
        "Poisson(10^8), float64": (
            torch_law(distributions.Poisson, 1e8, dtype=torch.float64),
            Poisson(10**8),
        ),
        "Geometric(1/4)": (torch_law(distributions.Geometric, 0.25), Geometric("1/4", start=0)),
        "NegativeBinomial(3, 1/2)": (
            torch_law(distributions.NegativeBinomial, 3, 0.5),
            NegativeBinomial(3, "1/2"),
        ),
        "rand < 1/64, bfloat16": (
            of_torch(lambda n: torch.rand(n, dtype=torch.bfloat16) < 1 / 64),
            Binomial(1, "1/64"),
        ),
    },
}


def main():
    for library, cases in CASES.items():
        print(library)
        for name, (sampler, model) in cases.items():
            start, found = time.process_time(), "passes"
            try:
                assert_samples_from(sampler, model)
            except AssertionError as error:
                found = " ".join(str(error).split())[:400]
            print(f"  {name:32} {time.process_time() - start:5.1f} s  {found}", flush=True)


if __name__ == "__main__":
    main()
