"""How often the testing kit is wrong, and how long it takes: python -m tests.benchmarks.kit

Arguments leave out the checks with those names.
"""

import sys
import time
from functools import partial

from joblib import Parallel, delayed

from pyident import (
    FrequencyLearner,
    KolmogorovSmirnovLearner,
    MarkovLearner,
    MdlLearner,
    TypicalityLearner,
    Uniform,
    Zipf,
)
from pyident.families import MarkovChains, RationalPmfs
from pyident.testing import assert_samples_from, check_learner
from tests.testing import faulty, samplers

COINS, CHAINS = RationalPmfs("HT"), MarkovChains("ab", order=1, ergodic=True)


def attempt(check, seed):
    start = time.process_time()
    try:
        check(seed=seed)
    except AssertionError:
        return True, time.process_time() - start
    return False, time.process_time() - start


def report(name, seeds, check, *arguments):
    if name in sys.argv[1:]:
        return
    calls = (delayed(attempt)(partial(check, *arguments), seed) for seed in range(seeds))
    failed, seconds = zip(*Parallel(-1)(calls), strict=True)
    print(f"  {name:32} {sum(failed):3} of {seeds} fail, {sum(seconds) / seeds:.2f} s", flush=True)


def main():
    print("Correct")
    for learner in FrequencyLearner, MdlLearner, KolmogorovSmirnovLearner, TypicalityLearner:
        report(learner.__name__, 200, check_learner, learner, COINS)
    report("MarkovLearner", 200, check_learner, MarkovLearner, CHAINS)
    for name, (sampler, model) in samplers.NUMPY.items():
        report(f"NumPy's {name}", 200, assert_samples_from, sampler, model)
    print("Faulty")
    for learner in faulty.Stubborn, faulty.Frequencies, faulty.Wavering:
        report(learner.__name__, 50, check_learner, learner, COINS)
    report("Fixed", 50, check_learner, partial(faulty.Fixed, width=0.05), COINS)
    report("StatesOnly", 50, check_learner, faulty.StatesOnly, CHAINS)
    report("modulo bias", 50, assert_samples_from, samplers.modulo, Uniform(0, 5))
    report("naive shuffle", 50, assert_samples_from, samplers.naive_shuffle, samplers.SHUFFLES)
    cut = samplers.redrawn(samplers.numpy("zipf", 2), lambda x: x <= 3000)
    report("missing tail", 50, assert_samples_from, cut, Zipf(2))
    report("repeats", 50, assert_samples_from, samplers.sticky(6), Uniform(0, 5))


if __name__ == "__main__":
    main()
