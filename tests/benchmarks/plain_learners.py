"""Sound learners in plain Python, as a researcher might write them. Bugs are planted in these.

Most work out their guess only when it is asked for. ``Eager`` does so on every observation.
"""

import math
from collections import Counter


class Candidates:
    """The family's list, read as far as it is needed, with each member's probabilities."""

    def __init__(self, family):
        self.family, self.coming, self.read = family, iter(family), []

    def probabilities(self, model):
        return [float(model.prob(x)) for x in self.family.alphabet]

    def first(self, count):
        for i in range(count):
            if i == len(self.read):
                if (model := next(self.coming, None)) is None:
                    return
                self.read.append((model, self.probabilities(model)))
            yield self.read[i]


class Theorem1(Candidates):
    """The first of the first n members whose probabilities are near the frequencies."""

    def __init__(self, family):
        super().__init__(family)
        self.counts, self.n = dict.fromkeys(family.alphabet, 0), 0

    def observe(self, x):
        self.counts[x] += 1
        self.n += 1

    def candidates(self):
        return self.first(self.n)

    def frequencies(self):
        return [count / self.n for count in self.counts.values()]

    def threshold(self):
        return math.sqrt(math.log(self.n) / self.n)

    def passes(self, ps, frequencies, threshold):
        for p, frequency in zip(ps, frequencies, strict=False):
            if abs(p - frequency) >= threshold:
                return False
        return True

    def choose(self):
        frequencies, threshold = self.frequencies(), self.threshold()
        for model, ps in self.candidates():
            if self.passes(ps, frequencies, threshold):
                return model
        return None

    def guess(self):
        return self.choose() if self.n > 1 else None


class Batched(Theorem1):
    def observe_many(self, xs):
        for x in self.counts:
            self.counts[x] += xs.count(x)
        self.n += len(xs)


class Eager(Theorem1):
    guess = None

    def observe(self, x):
        super().observe(x)
        self.guess = self.choose()


class Wide(Batched):
    def threshold(self):
        return 3 * super().threshold()


class FourthRoot(Batched):
    def threshold(self):
        return self.n**-0.25


class IteratedLogarithm(Batched):
    """Little more than the narrowest threshold that identifies."""

    def threshold(self):
        return math.sqrt(0.6 * math.log(math.log(self.n + 16)) / self.n)


class Bernstein(Batched):
    """In standard deviations, its threshold falls before it rises."""

    def threshold(self):
        level = 5 + 2 * math.log(math.log(self.n + 2))
        return math.sqrt(level / (2 * self.n)) + 3 * level / self.n


class FewCandidates(Batched):
    def candidates(self):
        return self.first(20 + self.n.bit_length())


class Epochs(Theorem1):
    """Starts its counts afresh whenever they reach twice the last lot, and guesses only then."""

    guess, due = None, 16

    def observe(self, x):
        super().observe(x)
        if self.n == self.due:
            self.guess, self.due = self.choose(), 2 * self.due
            self.counts, self.n = dict.fromkeys(self.counts, 0), 0


class EveryOther(Theorem1):
    """Skips half of the draws, so the order of a stream matters to it."""

    skip = False

    def observe(self, x):
        self.skip = not self.skip
        if not self.skip:
            super().observe(x)


class Mdl(Batched):
    """The shortest two-part code, among the first n members."""

    def probabilities(self, model):
        return [-math.log2(p) if p else math.inf for p in super().probabilities(model)]

    def charge(self, place):
        return 2 * math.log2(place)

    def length(self, place, bits):
        data = zip(self.counts.values(), bits, strict=True)
        return self.charge(place) + sum(count * each for count, each in data if count)

    def choose(self):
        floor = sum(count * math.log2(self.n / count) for count in self.counts.values() if count)
        best, least = None, math.inf
        for place, (model, bits) in enumerate(self.candidates(), 1):
            if floor + self.charge(place) >= least:
                break
            if (length := self.length(place, bits)) < least:
                best, least = model, length
        return best


class Bayes(Mdl):
    """The member with over half of the posterior, under the prior 2^-place on sqrt(n) members."""

    def candidates(self):
        return self.first(4 + math.isqrt(self.n))

    def charge(self, place):
        return place

    def choose(self):
        listed = list(self.candidates())
        lengths = [self.length(place, bits) for place, (_, bits) in enumerate(listed, 1)]
        if (least := min(lengths)) == math.inf:
            return None
        total = sum(2 ** (least - length) for length in lengths)
        return listed[lengths.index(least)][0] if total < 2 else None


class Corollary1(Candidates):
    """Theorem 1's test on each row of a chain that has had sqrt(n) visits."""

    def __init__(self, family):
        super().__init__(family)
        self.rows = {state: Counter() for state in family.alphabet}
        self.last, self.n = None, 0

    def probabilities(self, model):
        states = [state for state in self.family.alphabet if model.prob([state])]
        rows = {state: model.next([state]) for state in states}
        return {s: {x: float(row.prob(x)) for x in self.family.alphabet} for s, row in rows.items()}

    def observe(self, x):
        if self.last is not None:
            self.rows[self.last][x] += 1
        self.last = x
        self.n += 1

    def candidates(self):
        return self.first(self.n)

    def tested(self, state, visits):
        return visits**2 >= self.n

    def threshold(self, visits):
        return math.sqrt(math.log(self.n) / visits)

    def passes(self, rows):
        for state, counts in self.rows.items():
            if (visits := counts.total()) and state not in rows:
                return False
            if visits and self.tested(state, visits):
                gap = max(abs(p - counts[x] / visits) for x, p in rows[state].items())
                if gap >= self.threshold(visits):
                    return False
        return True

    def guess(self):
        return next((model for model, rows in self.candidates() if self.passes(rows)), None)
