"""Bugs written after the kit was finished, without sight of its code or of the other bugs.

Each makes its learner fail in the limit on some member of its family. Do not tune the kit on them.
"""

import math
from fractions import Fraction

import numpy as np

from pyident.families import MarkovChains, RationalPmfs
from tests.benchmarks.plain_learners import Batched, Corollary1, Mdl, Theorem1

COINS, DICE = RationalPmfs("HT"), RationalPmfs("abc")
CHAINS = MarkovChains("ab", order=1, ergodic=True)


class TwoDecimals(Batched):
    def probabilities(self, model):
        return [round(p, 2) for p in super().probabilities(model)]


class HalvedCounts(Theorem1):
    """Rescales its counts as an arithmetic coder does."""

    def observe(self, x):
        super().observe(x)
        if self.n >= 2**15:
            self.counts = {y: count // 2 for y, count in self.counts.items()}
            self.n = sum(self.counts.values())


class StopsEarly(Theorem1):
    """Declares convergence once a guess has lasted through three doublings of the data."""

    held, checks, due = None, 0, 64

    def observe(self, x):
        super().observe(x)
        if self.n == self.due and self.checks < 3:
            found = self.choose()
            self.held, self.checks = found, self.checks + 1 if found == self.held else 0
            self.due *= 2

    def guess(self):
        return self.held


class NeverReturns(Theorem1):
    """Strikes a candidate out for good when it fails, and looks at each square n."""

    def __init__(self, family):
        super().__init__(family)
        self.place = 0

    def observe(self, x):
        super().observe(x)
        if self.n > 1 and math.isqrt(self.n) ** 2 == self.n:
            listed = list(self.first(self.place + 50))
            while self.place < len(listed) - 1 and not self.passes(
                listed[self.place][1], self.frequencies(), self.threshold()
            ):
                self.place += 1

    def choose(self):
        return list(self.first(self.place + 1))[-1][0]


class Nearest(Batched):
    """Takes the nearest candidate. That is sound, since its list grows slowly enough."""

    def choose(self):
        share = self.frequencies()[0]
        listed = self.first(4 + math.isqrt(self.n))
        return min(listed, key=lambda each: abs(each[1][0] - share))[0]


class NoLastOutcome(Batched):
    """Compares only the first outcome's frequency, which is enough for a coin but not for a die."""

    def frequencies(self):
        return super().frequencies()[:1]


class LogOfCandidates(Batched):
    """Corrects for 100 comparisons, and not for looking again."""

    def threshold(self):
        return math.sqrt(math.log(2 * 100 / 0.05) / (2 * self.n))


class SmallDenominators(Batched):
    def probabilities(self, model):
        return [float(Fraction(p).limit_denominator(16)) for p in super().probabilities(model)]


class HalfPrecisionMean(Theorem1):
    """Keeps a running mean in float16."""

    mean = np.float16(0)

    def observe(self, x):
        super().observe(x)
        self.mean = np.float16(float(self.mean) + ((x == "H") - float(self.mean)) / self.n)

    def frequencies(self):
        return [float(self.mean), 1 - float(self.mean)]


class ClippedProbabilities(Mdl):
    """Avoids log(0) by clipping every probability at 0.05."""

    def probabilities(self, model):
        return [min(bits, -math.log2(0.05)) for bits in super().probabilities(model)]


class PenaltyPerDraw(Mdl):
    """Adds its charge to the mean loss of batches of 2,000, so that the charge grows with n."""

    def charge(self, place):
        return super().charge(place) * max(1, self.n / 2000)


class WholeBitCosts(Mdl):
    """Stores each outcome's cost in fixed point, with six binary places."""

    def probabilities(self, model):
        return [x if x == math.inf else round(64 * x) / 64 for x in super().probabilities(model)]


class Debounced(Theorem1):
    """Ignores what follows the tenth equal draw in a row."""

    last, streak = None, 0

    def observe(self, x):
        self.last, self.streak = x, self.streak + 1 if x == self.last else 1
        if self.streak <= 10:
            super().observe(x)


class Cached(Batched):
    def __init__(self, family):
        super().__init__(family)
        self.cache = {}

    def choose(self):
        if (key := round(self.frequencies()[0], 3)) not in self.cache:
            self.cache[key] = super().choose()
        return self.cache[key]


class RowsByTotal(Corollary1):
    """Takes a row's threshold from the length of the run, and not from the row's visits."""

    def threshold(self, visits):
        return math.sqrt(2 / self.n)


class RareRowsUntested(Corollary1):
    """Tests only the rows that have a fifth of the visits."""

    def tested(self, state, visits):
        return 5 * visits >= self.n


BUGS = {
    "probabilities rounded to two places": (TwoDecimals, COINS),
    "counts halved at 2^15": (HalvedCounts, COINS),
    "stops once a guess has lasted": (StopsEarly, COINS),
    "never returns to a candidate": (NeverReturns, COINS),
    "compares one outcome of three": (NoLastOutcome, DICE),
    "a Bonferroni threshold with no ln n": (LogOfCandidates, COINS),
    "denominators limited to 16": (SmallDenominators, COINS),
    "a running mean in float16": (HalfPrecisionMean, COINS),
    "probabilities clipped at 0.05": (ClippedProbabilities, COINS),
    "a charge that grows with n": (PenaltyPerDraw, COINS),
    "costs in fixed point": (WholeBitCosts, COINS),
    "a row's threshold of sqrt(2/n)": (RowsByTotal, CHAINS),
    "rare rows untested": (RareRowsUntested, CHAINS),
    "long streaks dropped as glitches": (Debounced, COINS),
    "guesses cached by a rounded frequency": (Cached, COINS),
}
SOUND = {"Nearest": (Nearest, COINS)}
