"""The bugs that the kit was built and tuned on."""

import math
from collections import deque

from pyident.families import MarkovChains, RationalPmfs
from tests.benchmarks.plain_learners import Corollary1, Eager, Mdl, Theorem1

COINS, DICE = RationalPmfs("HT"), RationalPmfs("abc")
CHAINS = MarkovChains("ab", order=1, ergodic=True)


class Capped(Eager):
    def candidates(self):
        return self.first(min(self.n, 20))


class CappedLate(Theorem1):
    def candidates(self):
        return self.first(min(self.n, 1000))


class Window(Eager):
    def __init__(self, family):
        super().__init__(family)
        self.window = deque()

    def observe(self, x):
        self.window.append(x)
        if len(self.window) > 5000:
            self.counts[self.window.popleft()] -= 1
            self.n -= 1
        super().observe(x)


class Counters16(Eager):
    def observe(self, x):
        self.counts[x] = (self.counts[x] + 1) % 2**16
        self.n += 1
        self.guess = self.choose()


class FixedZ(Eager):
    z = 3.29

    def passes(self, ps, frequencies, threshold):
        pairs = zip(ps, frequencies, strict=True)
        return all(abs(p - f) <= self.z * math.sqrt(p * (1 - p) / self.n) for p, f in pairs)


class Floor(Eager):
    def threshold(self):
        return max(super().threshold(), 0.02)


class FixedThreshold(Eager):
    def threshold(self):
        return 0.05


class Narrow(Eager):
    def threshold(self):
        return 1 / math.sqrt(self.n)


class Underflow(Theorem1):
    def choose(self):
        def posterior(each):
            place, (_, ps) = each
            return math.prod(map(pow, ps, self.counts.values())) / place**2

        return max(enumerate(self.first(4 + math.isqrt(self.n)), 1), key=posterior)[1][0]


class FixedLevel(Theorem1):
    def threshold(self):
        return math.sqrt(math.log(2 / 1e-9) / (2 * self.n))


class LevelStopsGrowing(Theorem1):
    def threshold(self):
        return math.sqrt(math.log(min(self.n, 10_000)) / self.n)


class Slack(Theorem1):
    def threshold(self):
        return super().threshold() + 0.01


class Rounded(Theorem1):
    def frequencies(self):
        return [round(frequency, 2) for frequency in super().frequencies()]


class StopsListening(Theorem1):
    def observe(self, x):
        if self.n < 100_000:
            super().observe(x)


class Restarts(Theorem1):
    def observe(self, x):
        if self.n == 1_000_000:
            self.counts, self.n = dict.fromkeys(self.counts, 0), 0
        super().observe(x)


class Float32Counts(Theorem1):
    def frequencies(self):
        return [min(count, 2**24) / self.n for count in self.counts.values()]


class Eliminates(Eager):
    place = 0

    def choose(self):
        frequencies, threshold = self.frequencies(), self.threshold()
        while self.n > 10:
            while self.place >= len(self.read):
                self.read.append((model := next(self.coming), self.probabilities(model)))
            model, ps = self.read[self.place]
            if self.passes(ps, frequencies, threshold) or self.place >= self.n:
                return model
            self.place += 1
        return None


class Freezes(Eager):
    stood = 0

    def observe(self, x):
        if self.stood < 20_000:
            before = self.guess
            super().observe(x)
            self.stood = self.stood + 1 if self.guess is before else 0


class SmallDenominators(Theorem1):
    def candidates(self):
        return (each for each in self.first(self.n) if each[0].prob("H").denominator <= 16)


class FirstOutcomeOnly(Theorem1):
    def frequencies(self):
        return super().frequencies()[:1]


class NoCharge(Mdl):
    def charge(self, place):
        return 0


class BoundedCharge(Mdl):
    def charge(self, place):
        return min(super().charge(place), 10)


class Discounted(Mdl):
    observe_many = property()  # it has none

    def observe(self, x):
        super().observe(x)
        if self.n % 20_000 == 0:
            self.counts = {y: count / 2 for y, count in self.counts.items()}


class ChainCapped(Corollary1):
    def candidates(self):
        return self.first(min(self.n, 100))


class ChainFixedZ(Corollary1):
    def threshold(self, visits):
        return 2 / math.sqrt(visits)


class ChainFloor(Corollary1):
    def threshold(self, visits):
        return max(super().threshold(visits), 0.02)


class SkipsRareStates(Corollary1):
    def tested(self, state, visits):
        return visits >= 0.05 * self.n


class ChainSaturates(Corollary1):
    def observe(self, x):
        if self.last is not None and self.rows[self.last][x] == 2**16 - 1:
            self.rows[self.last][x] -= 1
        super().observe(x)


BUGS = {
    "a cap of 20 candidates": (Capped, COINS),
    "a window of 5,000 draws": (Window, COINS),
    "16-bit counters": (Counters16, COINS),
    "a fixed 3.29 sigma": (FixedZ, COINS),
    "a floor of 0.02": (Floor, COINS),
    "a fixed threshold of 0.05": (FixedThreshold, COINS),
    "a threshold of 1/sqrt(n)": (Narrow, COINS),
    "likelihoods that underflow": (Underflow, COINS),
    "a cap of 1,000 candidates": (CappedLate, COINS),
    "Hoeffding at a fixed 1e-9": (FixedLevel, COINS),
    "ln n stops at n = 10,000": (LevelStopsGrowing, COINS),
    "0.01 added to the threshold": (Slack, COINS),
    "frequencies to two decimals": (Rounded, COINS),
    "deaf after 100,000 draws": (StopsListening, COINS),
    "a restart every million draws": (Restarts, COINS),
    "32-bit floats as counters": (Float32Counts, COINS),
    "rejects for good": (Eliminates, COINS),
    "freezes a guess that stood": (Freezes, COINS),
    "denominators up to 16": (SmallDenominators, COINS),
    "tests one outcome of three": (FirstOutcomeOnly, DICE),
    "maximum likelihood": (NoCharge, COINS),
    "MDL with a bounded charge": (BoundedCharge, COINS),
    "MDL that halves its counts": (Discounted, COINS),
    "chains: a cap of 100": (ChainCapped, CHAINS),
    "chains: a fixed 4 sigma": (ChainFixedZ, CHAINS),
    "chains: a floor of 0.02": (ChainFloor, CHAINS),
    "chains: skips rare states": (SkipsRareStates, CHAINS),
    "chains: counters stick at 65,535": (ChainSaturates, CHAINS),
}
