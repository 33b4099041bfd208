"""Change points: speed, power and error rates.

python -m tests.benchmarks.segments [speed] [power] [errors] [doubts]. Speed needs ruptures.
"""

import math
import sys
import time

import numpy as np
from scipy import special, stats

from pyident import MarkovChain, Run, check, identify
from pyident.families import CountLaws, MarkovChains, RationalPmfs, Segments
from pyident.forms.stationarity import doubts
from tests.verdict.simulation import looks

POISSON, BAR = CountLaws("poisson"), math.log2(20)
ROOT, LEVEL = math.sqrt(2), 0.05


def timed(job, *arguments):
    start = time.process_time()
    return job(*arguments), time.process_time() - start


def counts(rates, sizes, seed):
    return np.random.default_rng(seed).poisson(np.repeat(rates, sizes))


def flips(chances, sizes, seed):
    return (np.random.default_rng(seed).random(sum(sizes)) < np.repeat(chances, sizes)).astype(int)


def chain(chances, sizes, seed):
    """A binary chain that switches with these probabilities."""
    return flips(chances, sizes, seed).cumsum() % 2


def speed():
    import ruptures

    def stream(n, draw=counts, levels=(2, 2.6, 2, 3)):
        return draw(levels, [n // 5 + 3, 3 * n // 10, n // 4 + 11, n // 4 - 14], 1)

    def pelt(method):
        """With the BIC penalty for a change in the mean, at the data's variance."""
        short = stream(10**4).astype(float)
        return method.fit(short).predict(pen=2 * short.var() * math.log(len(short)))[:-1]

    def search(values, family=None):
        return Segments(family).search(Run(values))[0].changes

    long, levels = stream(10**6), (0.3, 0.35, 0.3, 0.4)
    search(long[:1000])
    jobs = {
        "ruptures.Pelt, 10^4 counts": (pelt, ruptures.Pelt(model="l2")),
        "ruptures.KernelCPD, 10^4 counts": (pelt, ruptures.KernelCPD(kernel="linear")),
        "search, 10^6 counts": (search, long),
        "search, 10^6 categories": (search, stream(10**6, flips, levels)),
        "search, a chain of 10^6": (search, stream(10**6, chain, levels), MarkovChains(order=1)),
        "identify, 10^6 counts": (lambda: identify(Run(long), Segments()).model.changes,),
        "check with intervals, 10^6 counts": (
            lambda: check(Segments(), Run(long)).estimates["change_1"],
        ),
    }
    first = None
    for name, job in jobs.items():
        found, seconds = timed(*job)
        first = first or seconds
        print(f"  {name:36} {seconds:6.2f} s   ratio {seconds / first:.3f}   {found}", flush=True)


def is_refuted(family, values):
    return family._forms(Run(values))[0].evidence(BAR).low >= BAR


def maximal_ratios(values):
    sums, n = values.cumsum(axis=1), values.shape[1]
    before, total, sizes = sums[:, :-1], sums[:, -1:], np.arange(1, n)
    parts = special.rel_entr(before, sizes) + special.rel_entr(total - before, n - sizes)
    return (parts - special.rel_entr(total, n)).max(axis=1)


def needed(power, sizes):
    """The size with 80% power, from a line through the probits against the roots of the sizes."""
    powers = [power(n) for n in sizes]
    slope, start = np.polyfit(np.sqrt(sizes), stats.norm.ppf(powers), 1)
    print("  power", dict(zip(sizes, np.round(powers, 3).tolist(), strict=True)), flush=True)
    return ((stats.norm.ppf(0.8) - start) / slope) ** 2


def power():
    random, family = np.random.default_rng(1), Segments(POISSON, changes=0)

    def changed(n, streams):
        return random.poisson(np.repeat([2, 2.6], n // 2), (streams, n))

    def classical(n):
        bar = np.quantile(maximal_ratios(random.poisson(2.3, (8000, n))), 1 - LEVEL)
        return np.mean(maximal_ratios(changed(n, 8000)) > bar)

    theirs = needed(classical, [280, 330, 380])
    ours = needed(
        lambda n: np.mean([is_refuted(family, x) for x in changed(n, 2000)]), [700, 780, 860]
    )
    print(f"  80% power at {ours:.0f} against {theirs:.0f}: ratio {ours / theirs:.2f}")


def errors():
    cases = {
        "counts": (POISSON, counts, [ROOT, math.pi], "mean_{}"),
        "counts, no family": (None, counts, [ROOT, math.pi], "mean_{}"),
        "categories": (RationalPmfs(), flips, [1 / math.pi, 1 / ROOT], "P_{}(1)"),
        "chain": (MarkovChains(order=1), chain, [1 / math.pi, 1 / ROOT], "P_{}(1 | 0)"),
    }
    for name, (family, draw, levels, label) in cases.items():
        none, one = Segments(family, changes=0), Segments(family, changes=1)
        streams = (draw(levels[:1], [1000], seed) for seed in range(100))
        alarms = sum(any(is_refuted(none, x[:n]) for n in looks(1000, 0.1)) for x in streams)
        truths = {"change_1": 100, label.format(1): levels[0], label.format(2): levels[1]}

        def errs(values, one=one, truths=truths):
            (form,) = one._forms(Run(values))
            found = form.estimates(LEVEL)
            missed = (
                not found[k].low <= x <= found[k].high for k, x in truths.items() if k in found
            )
            return form.evidence(BAR).low >= BAR or any(missed)

        streams = (draw(levels, [100, 100], seed) for seed in range(40))
        misses = sum(any(errs(x[:n]) for n in range(25, 201, 25)) for x in streams)
        print(f"  {name:18} no change: {alarms} of 100; one change: {misses} of 40", flush=True)


def stationarity():
    run = Run(chain([1 / math.pi], [10**6], 1))
    verdict, whole = timed(identify, run)
    print(f"  doubts {timed(doubts, verdict.model, run, LEVEL)[1]:.3f} s, identify {whole:.2f} s")
    guess = MarkovChain({0: {0: 2, 1: 1}, 1: {0: 1, 1: 2}})
    for name, chances in {"alike": [1 / math.pi] * 6, "unlike": np.linspace(0.3, 0.6, 6)}.items():
        samples = (
            Run([chain([p], [200], [seed, i]) for i, p in enumerate(chances)])
            for seed in range(200)
        )
        print(f"  {name}: doubts in {sum(bool(doubts(guess, x, LEVEL)) for x in samples)} of 200")


if __name__ == "__main__":
    parts = {"speed": speed, "power": power, "errors": errors, "doubts": stationarity}
    for part in sys.argv[1:] or parts:
        print(part)
        print(f"  ({timed(parts[part])[1]:.0f} s of processor time)")
