"""The prior on rational rows, and costs and evidence by listing the rows one by one."""

import math
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise, product

import mpmath


def multiplicity(prime, d):
    return 1 + multiplicity(prime, d // prime) if d % prime == 0 else 0


@cache
def denominator_prior(d, size):
    if size == 1:
        return Fraction(d == 1)
    rank = d - size + 1
    prior = Fraction(15, 16 * rank * (rank + 1))
    twos, fives = multiplicity(2, d), multiplicity(5, d)
    if d == 2**twos * 5**fives:
        places = max(twos, fives)
        prior += Fraction(1, 32 * 2**places * (2 * places + 1))
    if d == 2**twos:
        prior += Fraction(1, 32 * twos * (twos + 1))
    return prior


@cache
def row_prior(d, size):
    """Of one row, given its support."""
    return denominator_prior(d, size) / math.comb(d - 1, size - 1)


def prior_past(d, size):
    """Of all the denominators above ``d``."""
    if size == 1:
        return Fraction(0)
    discounts = sum(
        denominator_prior(k, 2) - Fraction(15, 16 * (k - 1) * k) for k in range(2, d + 1)
    )
    return Fraction(15, 16 * (d - size + 2)) + Fraction(1, 16) - discounts


def closed_supports(alphabet, seen):
    """For 0, 1, ... unseen outcomes: the prior of one support, and of all that hold the seen."""
    priors = []
    for size in range(seen, alphabet + 1):
        of_size = Fraction(1, 2 * (alphabet - 1) if size < alphabet else min(alphabet, 2))
        one = of_size / math.comb(alphabet, size)
        priors.append((one, one * math.comb(alphabet - seen, size - seen)))
    return priors


@cache
def compositions(d, size):
    """Those in lowest terms, in lexicographic order."""
    cuts = combinations(range(1, d), size - 1)
    parts = (tuple(b - a for a, b in pairwise((0, *cut, d))) for cut in cuts)
    return [weights for weights in parts if math.gcd(*weights) == 1]


def rows_up_to(largest, size):
    for d in range(size, largest + 1):
        yield from compositions(d, size)


def rows_near(counts, largest):
    """The rows on the seen outcomes whose weights round the frequencies up or down."""
    n = sum(counts)
    for d in range(len(counts), largest + 1):
        for weights in product(*((c * d // n, c * d // n + 1) for c in counts)):
            if sum(weights) == d and min(weights) > 0 and math.gcd(*weights) == 1:
                yield weights


def kl_bits(counts, weights):
    """The bits lost to the observed frequencies. Whole counts keep their digits at any size."""
    n, d = sum(counts), sum(weights)
    pairs = zip(counts, weights, strict=False)
    return sum(c * math.log1p((c * d - n * a) / (n * a)) for c, a in pairs) / math.log(2)


def precise_kl_bits(counts, weights):
    with mpmath.workdps(60):
        n, d = mpmath.fsum(counts), sum(weights)
        pairs = zip(counts, weights, strict=False)
        return float(mpmath.fsum(c * mpmath.log(c / n * d / a, 2) for c, a in pairs))


@cache
def row_bits(d, size):
    prior = row_prior(d, size)
    return math.log2(prior.denominator) - math.log2(prior.numerator)


def cost(counts, weights, support_prior, kl_bits=kl_bits):
    """The weights past the counts are those of unseen outcomes."""
    bits = row_bits(sum(weights), len(weights)) - math.log2(support_prior)
    return bits + kl_bits(counts, weights)


def log2_mass(costs):
    costs = list(costs)
    least = min(costs)
    return math.log2(math.fsum(2 ** (least - each) for each in costs)) - least
