"""Arithmetic on code lengths, in bits."""

import math
from collections import Counter
from collections.abc import Iterable


def logsumexp(costs: Iterable[float]) -> float:
    """Log-sum-exp on code lengths: -log2 of the sum of 2^-cost.

    >>> logsumexp([2, 2]), logsumexp([])
    (1.0, inf)
    """
    costs = list(costs)
    least = min(costs, default=math.inf)
    if math.isinf(least):
        return least
    return least - math.log2(math.fsum(2.0 ** (least - cost) for cost in costs))


def logdiffexp(total: float, part: float) -> float:
    """The inverse of ``logsumexp``: -log2(2^-total - 2^-part), rounded toward more probability."""
    if math.isinf(total):
        return total
    return total - math.log2(max(-math.expm1(min(total - part, 0) * math.log(2)), 0) + 1e-9)


def entropy_bits(counts: Iterable[int]) -> float:
    """n times the empirical entropy of the counts. No distribution codes them in fewer bits."""
    alike = Counter(filter(None, counts)).items()
    n = sum(count * times for count, times in alike)
    return math.fsum(times * count * math.log2(n / count) for count, times in alike)


def rounding_bits(n: int) -> float:
    """The rounding error allowed for in a sum of log-probabilities over n observations."""
    return 1e-9 + n * 2.0**-48
