"""The code for an open alphabet: a prior on outcomes, and on finite sets of them.

A set is spelled out label by label, with one bit for each "one more", in any order. A set of
consecutive natural numbers may instead be named by its first number and its size.
"""

import itertools
import math
from collections.abc import Collection, Sequence

import numpy as np

from pyident.data.outcomes import Outcome, is_integer, is_natural
from pyident.support.information import logsumexp

_LN2 = math.log(2)


def _natural_bits(number: int) -> float:
    return math.log2((number + 1) * (number + 2))


def label_bits(outcome: Outcome) -> float:
    """The code length of one outcome.

    Half the prior is on natural numbers, a quarter on text, and an eighth each on negative integers
    and on the rest.
    """
    if is_integer(outcome):
        return 1 + _natural_bits(outcome) if outcome >= 0 else 3 + _natural_bits(-outcome - 1)
    kind, text = (2, outcome) if isinstance(outcome, str) else (3, repr(outcome))
    length = len(text.encode("utf-8", "surrogatepass"))
    return kind + _natural_bits(length) + 8 * length


def _spelled_bits(size: int, labels: float) -> float:
    return 1 + size - math.lgamma(size + 1) / _LN2 + labels


def _interval_bits(first: int, size: int) -> float:
    return 1 + _natural_bits(first) + _natural_bits(size - 1)


def set_codes(support: Sequence[Outcome]) -> list[float]:
    """The code length of each way to name this sorted set."""
    codes = [_spelled_bits(len(support), math.fsum(map(label_bits, support)))]
    numbers = [outcome for outcome in support if is_natural(outcome)]
    if len(numbers) == len(support) and numbers[-1] - numbers[0] == len(numbers) - 1:
        codes.append(_interval_bits(numbers[0], len(numbers)))
    return codes


def alphabet_bits(alphabet: Collection[Outcome]) -> float:
    """The code length of a chain's alphabet, which holds each label independently.

    All larger alphabets together then have less than twice the prior of a given one.
    """
    return math.log2(3) + math.fsum(map(label_bits, alphabet))


class OpenSupports:
    """The sets that hold the seen outcomes, by how many unseen ones they add: 0, 1, 2, ...

    In bits: ``best`` is at most any one set's length, ``total`` at most that of all together, and
    ``beyond`` at most that of all that add more than are listed.
    """

    def __init__(self, seen: Sequence[Outcome]) -> None:
        size = len(seen)
        most = min(4 * size, 2048) + 48
        added = np.arange(most + 1)
        log_added = np.log2(np.maximum(added, 1))
        orders = np.cumsum(np.log2((size + added) / 2)) - math.log2(size / 2)
        spelled = _spelled_bits(size, math.fsum(map(label_bits, seen))) - orders
        # No label takes less than 2 bits, and the k-th shortest no less than log2 k.
        self.best = spelled + np.cumsum(np.maximum(log_added, 2)) - 2
        self.total = spelled + np.cumsum(log_added)
        # These are the terms of a negative binomial series, whose sum is 2^(size + 1).
        ratio = (size + most + 1) / (2 * (most + 1))
        tail = self.total[-1] + math.log2(1 / ratio - 1) if ratio < 1 else -math.inf
        self.beyond: float = max(tail, self.total[0] - size - 1)

        self._numbers = [outcome for outcome in seen if is_natural(outcome)]
        self.named = most if len(self._numbers) == size else 0
        if self.named:
            self._add_intervals(most)

    def _add_intervals(self, most: int) -> None:
        size, low = len(self._numbers), self._numbers[0]
        span = self._numbers[-1] - low + 1
        for length in range(span, size + most + 1):
            first, added = max(low - (length - span), 0), length - size
            self.best[added] = min(self.best[added], _interval_bits(first, length))
            firsts = math.log2((first + 1) * (low + 2)) - math.log2(low - first + 1)
            self.total[added] = logsumexp(
                [self.total[added], 1 + firsts + _natural_bits(length - 1)]
            )
        self.beyond = logsumexp([self.beyond, 1 + math.log2(max(span, size + most + 1))])

    def extras(self, count: int) -> list[Outcome]:
        """Likely unseen outcomes: those that complete an interval, if there are enough."""
        if not count:
            return []
        first = max(min(self._numbers[-1] + 1 - len(self._numbers) - count, self._numbers[0]), 0)
        taken = set(self._numbers)
        return list(itertools.islice((x for x in itertools.count(first) if x not in taken), count))
