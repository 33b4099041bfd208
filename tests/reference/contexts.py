"""The smoothed counts of contexts, from their definition: every step recounts all the data.

It is also the record of what a saved predictor means, so it must never change.
"""

import math
from collections import Counter

DEPTH, START = 64, "start"
OFFSETS = 0, 1, 33, 145, 169, 225, 265


def scale(n, most):
    return min(n - 1 if n < 4 else n.bit_length(), most)


def context_of(prefix):
    """The latest symbol first."""
    return (*reversed(prefix), START)[:DEPTH]


def events(sequences, times):
    """Each step's context, symbol, count and position. A start takes up a position too."""
    found, position = [], 0
    for sequence, count in zip(sequences, times, strict=True):
        for i, symbol in enumerate(sequence):
            found.append((context_of(sequence[:i]), symbol, count, position + 1 + i))
        position += len(sequence) + 1
    return found, position


def levels(known, context, now, width, ordered):
    """The classes and the terms of the contexts that are used: the empty one, the longest that
    has occurred, and those whose occurrences differ in the symbol before."""
    used = []
    for depth in range(len(context) + 1):
        if not (matches := [e for e in known if e[0][:depth] == context[:depth]]):
            break
        longer = {e[0][: depth + 1] for e in matches}
        if (
            not depth
            or len(longer) > 1
            or longer != {context[: depth + 1]}
            or depth == len(context)
        ):
            used.append((depth, matches, len(longer)))
    varieties = [len({e[1] for e in matches}) for _, matches, _ in used]
    for i, (depth, matches, children) in enumerate(used):
        counts = Counter()
        for _, symbol, count, _ in matches:
            counts[symbol] += count
        extensions = Counter(x for _, x in {(e[0][: depth + 1], e[1]) for e in matches})
        _, latest, _, when = matches[-1]
        distinct, sure, variety = len(counts), len(counts) == 1, scale(len(counts), 6)
        place = 3 if depth == len(context) else 1 if children > 1 or not depth else 2
        agrees = i > 0 and used[i - 1][1][-1][1] == latest
        length = depth if depth < 12 else 12 + (depth >= 16) + (depth >= 24) + (depth >= 64)
        classes = (
            0,
            sure * 16 + length,
            variety * 16 + scale(counts.total(), 15),
            place * (i == len(used) - 1) * 6 + scale(depth - used[i - 1][0] if i else 1, 5),
            (scale(varieties[i - 1], 6) if i else 7) * 7 + variety,
            (sure * 4 + scale(varieties[-1], 3)) * 5 + scale(len(used) - i, 4),
            ((sure * 2 + agrees) * 12 + min((now - when).bit_length() // 2, 11)) * ordered,
        )
        terms = [
            (1, extensions[x] - 1, counts[x] - extensions[x], ordered and x == latest)
            if x in counts
            else (0, 0, 0, 0)
            for x in range(width)
        ]
        yield [a + b for a, b in zip(OFFSETS, classes, strict=True)], terms, distinct


def row(contexts, factors, width):
    p = [1 / width] * width
    for classes, terms, distinct in contexts:
        weights = [math.prod(factors[c][t] for c in classes) for t in range(6)]
        own = [sum(w * term for w, term in zip(weights, x, strict=False)) for x in terms]
        escape = weights[4] + weights[5] * distinct
        p = [(own[x] + escape * p[x]) / (sum(own) + escape) for x in range(width)]
    return [q + 2.0**-100 for q in p]


def slopes(contexts, factors, width, symbol):
    """Of ln of the symbol's probability in ln of each factor, by a complex step."""
    found = {}
    for c in {c for classes, _, _ in contexts for c in classes}:
        for t in range(6):
            factor = factors[c][t]
            factors[c][t] *= 1 + 1e-30j
            p = row(contexts, factors, width)[symbol]
            found[c, t], factors[c][t] = p.imag / p.real * 1e30, factor
    return found


def rows(sequences, times, factors, inertia, width, ordered, new):
    """The row before each symbol of a new sequence."""
    known, position = events(sequences, times)
    factors, squares = [list(own) for own in factors], Counter()
    for i, symbol in enumerate(new):
        context, now = context_of(new[:i]), position + 1 + i
        contexts = list(levels(known, context, now, width, ordered))
        yield row(contexts, factors, width)
        if ordered:
            known.append((context, symbol, 1, now))
            for (c, t), slope in slopes(contexts, factors, width, symbol).items():
                squares[c, t] += slope**2
                half = slope / math.sqrt(inertia + squares[c, t]) / 16
                factors[c][t] = min(max(factors[c][t] * (1 + half) / (1 - half), 1e-9), 1e9)
