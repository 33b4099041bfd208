"""The power, width, error rates and speed of the tests on forms: see docs/benchmarks.md.

python -m tests.benchmarks.forms [power] [width] [errors] [coins] [speed]
"""

import math
import sys
import time
from collections import Counter

import mpmath
import numpy as np
from scipy import stats

from pyident import Run, check, identify
from pyident.families import CountLaws, MarkovChains
from pyident.forms.homogeneity import Homogeneity
from tests.forms import streams

BAR = math.log2(20)
STREAMS = 300


def size_for_power(power_at, low, high):
    """Where the probit of the power crosses 80%, from a line through five sizes."""
    ns = np.geomspace(low, high, 5).astype(int)
    probits = stats.norm.ppf(np.clip([power_at(n) for n in ns], 0.01, 0.99))
    return float(np.polyval(np.polyfit(probits, np.sqrt(ns), 1), stats.norm.ppf(0.8)) ** 2)


def size_when_watching(refutes, draw, low, high):
    """The 80th percentile of the first refutation, with looks 4% apart."""
    ns, firsts = np.geomspace(low, high, int(math.log(high / low, 1.04))).astype(int), []
    for seed in range(STREAMS):
        stream = draw(np.random.default_rng(seed), high)
        firsts.append(next((n for n in ns if refutes(stream[:n])), math.inf))
    return float(np.quantile(firsts, 0.8, method="nearest"))


def law_test(family, fitted):
    def ours(x):
        (form,) = family._forms(family._data(Counter(x.tolist())))
        return form.evidence(BAR).low >= BAR

    def classical(x):
        """Pearson's, with both tails pooled until they expect 5."""
        law, values = fitted(x.mean()), np.arange(x.max() + 2)
        low = values[len(x) * law.cdf(values) >= 5][0]
        high = values[len(x) * law.sf(values - 1) >= 5][-1]
        expected = len(x) * np.diff([0, *law.cdf(np.arange(low, high)), 1])
        observed = np.bincount(np.clip(x, low, high) - low, minlength=len(expected))
        return stats.chisquare(observed, expected, ddof=1).pvalue < 0.05

    return ours, classical


def table_test(joint):
    joint = np.array(joint) / np.sum(joint)

    def table(x):
        return np.bincount(x, minlength=joint.size).reshape(joint.shape)

    def ours(x):
        cells = ((0, *place, int(count)) for place, count in np.ndenumerate(table(x)))
        return Homogeneity(cells).evidence().low >= BAR

    def classical(x):
        return stats.chi2_contingency(table(x), correction=False).pvalue < 0.05

    return lambda random, n: random.choice(joint.size, n, p=joint.ravel()), ours, classical


def order_test():
    def ours(x):
        (form,) = MarkovChains(order=1)._forms(Run(x))
        return form.evidence(BAR).low >= BAR

    def classical(x):
        tables = np.bincount(4 * x[1:-1] + 2 * x[:-2] + x[2:]).reshape(2, 2, 2)
        return sum(stats.chi2_contingency(t, False).statistic for t in tables) > stats.chi2.isf(
            0.05, 2
        )

    return lambda random, n: streams.chain(random, n, [0.45, 0.45, 0.55, 0.55]), ours, classical


def power():
    print("Data for 80% power: chi-squared's; ours over that, looking once and watching")
    wobble = 1 + 0.2 * np.array([[1, -1, 1, -1], [-1, 1, 0, 0], [0, 0, -1, 1]])
    cases = {
        "Poisson; mean 2, variance 3": (
            200,
            lambda r, n: r.negative_binomial(4, 2 / 3, n),
            *law_test(CountLaws("poisson"), stats.poisson),
        ),
        "binomial of 12; beta-binomial(25, 25)": (
            650,
            lambda r, n: r.binomial(12, r.beta(25, 25, n)),
            *law_test(CountLaws("binomial", trials=12), lambda m: stats.binom(12, m / 12)),
        ),
        "2 groups; 0.3 and 0.4": (700, *table_test([[0.3, 0.7], [0.4, 0.6]])),
        "5 groups; 0.25 to 0.45": (
            520,
            *table_test([[p, 1 - p] for p in np.linspace(0.25, 0.45, 5)]),
        ),
        "3 by 4; cells off by 20%": (520, *table_test(wobble)),
        "order 1; order 2, 0.05 off": (970, *order_test()),
    }
    for name, (about, draw, ours, classical) in cases.items():

        def power_at(test, n, draw=draw):
            return np.mean(
                [test(draw(np.random.default_rng([seed, n]), n)) for seed in range(STREAMS)]
            )

        base = size_for_power(lambda n, test=classical: power_at(test, n), 0.7 * about, 1.3 * about)
        guess = about * (1.2 if "binomial" in name or "Poisson" in name else 2.6)
        once = size_for_power(lambda n, test=ours: power_at(test, n), 0.75 * guess, 1.25 * guess)
        watching = size_when_watching(ours, draw, about // 4, int(1.5 * guess))
        print(f"  {name:40} {base:6.0f} {once / base:5.2f} {watching / base:5.2f}", flush=True)


def zipf_information(s):
    return float(mpmath.diff(lambda t: mpmath.log(mpmath.zeta(t)), s, 2))


def width():
    print("An interval's width over Wald's, at n = 100, 1,000, 10,000 and 1,000,000")
    cases = {
        "proportion 0.3": (stats.bernoulli(0.3), CountLaws("binomial", trials=1), "p", 0.21),
        "Poisson mean 2": (stats.poisson(2), CountLaws("poisson"), "mean", 2),
        "Poisson mean 50": (stats.poisson(50), CountLaws("poisson"), "mean", 50),
        "binomial of 12, p = 1/3": (
            stats.binom(12, 1 / 3),
            CountLaws("binomial", trials=12),
            "p",
            2 / 9 / 12,
        ),
        "geometric, p = 0.3": (stats.geom(0.3), CountLaws("geometric"), "p", 0.09 * 0.7),
        "Zipf, exponent 2.5": (
            stats.zipf(2.5),
            CountLaws("zipf"),
            "exponent",
            1 / zipf_information(2.5),
        ),
    }
    for name, (law, family, parameter, variance) in cases.items():
        ratios = []
        for n in 100, 1000, 10_000, 10**6:
            samples = (law.rvs(n, random_state=seed) for seed in range(21 if n < 10**6 else 1))
            found = (check(family, x).estimates[parameter] for x in samples)
            ratios.append(
                np.median([high - low for _, low, high in found]) / (3.92 * math.sqrt(variance / n))
            )
        print(f"  {name:28}", *(f"{ratio:5.2f}" for ratio in ratios), flush=True)


def errors(count=100):
    print(
        f"Of {count} streams: ever refuted, with looks 10% apart to 2,000; and the most that ever"
    )
    print("miss a parameter, with looks 10% apart for one parameter, and fourfold apart for more")
    for name, case in streams.CASES.items():
        ns = list(streams.looks(2000, 0.1))
        refuted = sum(streams.errors(case, ns, seed, intervals=False)[0] for seed in range(count))
        ns = ns if len(case.truth) == 1 else [8, 32, 128, 512, 2000]
        missed = Counter(x for seed in range(count) for x in streams.errors(case, ns, seed)[1])
        print(f"  {name:28} {refuted:3} {max(missed.values(), default=0):3}", flush=True)


def coins():
    print("Of 1,000 coins with a random whole-percent bias, at n = 100: supported; of those, with")
    print("the wrong fraction; and with the true bias outside the interval")
    random, supported, wrong, missed = np.random.default_rng(0), 0, 0, 0
    for percent in random.integers(1, 100, 1000).tolist():
        heads = int(random.binomial(100, percent / 100))
        verdict = identify({"H": heads, "T": 100 - heads})
        if verdict.status == "supported":
            supported, wrong = supported + 1, wrong + (100 * verdict.model.prob("H") != percent)
            truth = {"P(H)": percent / 100, "P(T)": 1 - percent / 100}
            missed += bool(streams.misses(verdict.form.estimates, truth))
    print(f"  {supported} {wrong} {missed}")


def speed():
    print("CPU milliseconds at n = 10^3, 10^6 and 10^12: check; with its whole report; identify")
    for name, case in streams.LAWS.items():
        shares, figures = Counter(case.draw(np.random.default_rng(0), 200_000).tolist()), []
        member = check(case.family, shares).model
        values = list(shares)
        p = np.exp2(member._log2(values))
        for n in 10**3, 10**6, 10**12:
            drawn = np.random.default_rng(0).multinomial(n, p / p.sum())
            counts = {x: c for x, c in zip(values, drawn.tolist(), strict=True) if c}
            jobs = check, lambda *given: str(check(*given)), lambda _, data: identify(data)
            figures.append(" /".join(f"{least_ms(job, case.family, counts):4.0f}" for job in jobs))
        print(f"  {name:26}", *figures, sep="  ", flush=True)


def least_ms(job, *arguments):
    times = []
    for _ in range(3):
        start = time.process_time()
        job(*arguments)
        times.append(1000 * (time.process_time() - start))
    return min(times)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["power", "width", "errors", "coins", "speed"]:
        globals()[part]()
