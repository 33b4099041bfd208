"""Learners that a researcher might write: one that is right, and the usual mistakes."""

import itertools
import math
import random
from collections import Counter

from pyident import Categorical


class Threshold:
    """Theorem 1 in plain Python, on the first members."""

    def __init__(self, family):
        self.members = list(itertools.islice(family, 60))
        self.rows = [[float(q.prob(x)) for x in family.alphabet] for q in self.members]
        self.counts, self.n, self.guess = dict.fromkeys(family.alphabet, 0), 0, None

    def threshold(self):
        return math.sqrt(math.log(self.n) / self.n)

    def observe(self, x):
        self.counts[x] += 1
        self.n += 1
        shares, bar = [count / self.n for count in self.counts.values()], self.threshold()
        self.guess = None
        for member, row in zip(self.members, self.rows, strict=True):
            if all(abs(p - share) < bar for p, share in zip(row, shares, strict=True)):
                self.guess = member
                break


class Fixed(Threshold):
    def __init__(self, family, width):
        super().__init__(family)
        self.width = width

    def threshold(self):
        return self.width


class Wavering(Threshold):
    def threshold(self):
        return 1 / math.sqrt(self.n)


class Bytes(Threshold):
    def observe(self, x):
        self.counts[x] %= 256
        super().observe(x)


class Multiplying(Threshold):
    """A posterior as a product of probabilities."""

    def __init__(self, family):
        super().__init__(family)
        self.weights = [4.0**-place for place in range(8)]

    def observe(self, x):
        column = list(self.counts).index(x)
        self.weights = [w * row[column] for w, row in zip(self.weights, self.rows, strict=False)]
        self.guess = self.members[self.weights.index(max(self.weights))]


class Likeliest:
    """Right on a finite list."""

    def __init__(self, family):
        self.fits = dict.fromkeys(family, 0.0)
        self.logs = {x: {q: math.log(q.prob(x)) for q in self.fits} for x in (0, 1)}

    def observe(self, x):
        self.fits = {q: fit + self.logs[x][q] for q, fit in self.fits.items()}

    def guess(self):
        return max(self.fits, key=self.fits.get)


class Stubborn:
    def __init__(self, family):
        self.guess = next(iter(family))

    def observe(self, x):
        pass


class Frequencies:
    def __init__(self, family):
        self.counts = Counter()

    def observe(self, x):
        self.counts[x] += 1

    def guess(self):
        return Categorical(self.counts)


class Floats(Frequencies):
    def guess(self):
        return {x: count / self.counts.total() for x, count in self.counts.items()}


class StatesOnly(Threshold):
    """Compares the stationary distribution with the frequencies of the states."""

    def __init__(self, family):
        self.members = list(itertools.islice(family, 60))
        self.rows = [[float(q.stationary().prob(x)) for x in family.alphabet] for q in self.members]
        self.counts, self.n, self.guess = dict.fromkeys(family.alphabet, 0), 0, None


class Moody(Threshold):
    """Right in the limit, but tosses a coin early on."""

    def observe(self, x):
        super().observe(x)
        if self.n < 100 and random.random() < 0.5:
            self.guess = None


class BadBatches(Threshold):
    def observe_many(self, xs):
        for x in xs[1:]:
            self.observe(x)


class Forgetful(Threshold):
    def __getstate__(self):
        return {**vars(self), "counts": dict.fromkeys(self.counts, 0), "n": 0}
