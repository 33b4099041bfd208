"""The ideal lengths of the machine's arithmetic codes, and its outputs, in plain Python."""

import itertools
import math
from collections import defaultdict

from pyident.coding import strings
from tests.reference.programs import value


def choices(symbol, size):
    """Each halving of the alphabet: its ends and middle, and whether the symbol is above that."""
    low, high = 0, size
    while high - low > 1:
        middle = (low + high) // 2
        yield low, middle, high, symbol >= middle
        low, high = (middle, high) if symbol >= middle else (low, middle)


def kt(counts, bit):
    return (counts[bit] + 1 / 2) / (sum(counts) + 1)


def tree_bits(x, size, depth, memory):
    """Context-tree weighting, in which a path grows by one node a visit."""
    counts, weights, bits = {}, defaultdict(lambda: 1 / 2), 0
    for n, symbol in enumerate(x):
        past = [*reversed(x[:n]), *[0] * depth][:depth]
        for _, middle, _, bit in choices(symbol, size):
            path = [(middle,)]
            counts.setdefault(path[0], [0, 0])
            for before in past:
                path.append((*path[-1], before))
                if path[-1] not in counts:
                    counts[path[-1]] = [0, 0]
                    break
            mixed = kt(counts[path[-1]], bit)
            for node in reversed(path[:-1]):
                own = weights[node] * kt(counts[node], bit)
                mixed = own + (1 - weights[node]) * mixed
                weights[node] = min(max(own / mixed, 2**-22), 1 - 2**-22)
            bits -= math.log2(mixed)
            for node in path:
                counts[node][bit] += 1
                if sum(counts[node]) == memory:
                    counts[node] = [count // 2 for count in counts[node]]
    return bits


def context_bits(x, size, node):
    counts, bits = defaultdict(lambda: [0, 0]), 0
    for n, symbol in enumerate(x):
        for _, middle, _, bit in choices(symbol, size):
            own = counts[value(node, n, s=x[:n]) % 256, middle]
            bits -= math.log2(kt(own, bit))
            own[bit] += 1
    return bits


def weighted_bits(x, row):
    """``row(prefix)`` gives positive weights."""
    return -sum(math.log2(row(x[:n])[a] / sum(row(x[:n]))) for n, a in enumerate(x))


def outputs(node, mode, head, size, n):
    """None if a value gets stuck, or two strings running are empty."""
    s, turn, before = list(head), head[-1] + 1 if head else 0, None
    for i in itertools.count():
        if mode == "runs":
            s.append((turn + i) % size)
        if len(s) >= n:
            return s[:n]
        reads = s if mode in ("values", "runs") else ()
        f = value(node, len(s) if mode == "values" else i, s=reads, steps=1024)
        if f is None or (mode == "strings" and f == before == 0):
            return None
        if mode == "values":
            s.append(f % size)
        elif mode == "runs":
            s += s[-1:] * min(f, n)
        elif mode == "strings":
            s += strings.unrank(before := f, range(size))
        else:
            s += reversed([f // size**k % size for k in range(64) if size**k <= f] or [0])
    return None
