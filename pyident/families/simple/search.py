"""Proposing programs that may suit the data. The family scores them."""

from collections.abc import Iterator, Sequence

import numpy as np

from pyident import _core
from pyident.coding.rows import best_weights
from pyident.kolmogorov import search
from pyident.kolmogorov.alphabets import Text
from pyident.kolmogorov.outputs import Mode
from pyident.programs.language import Node, Op, from_tokens, number
from pyident.programs.program import Program
from pyident.programs.ranks import shorter_than
from pyident.programs.tables import LANES, NOTHING, table
from pyident.support.arrays import Codes, Floats
from pyident.support.progress import report

_N, _X = Node(Op.N), Node(Op.X)
_CHUNK, _KEPT, _STEPS = 2**14, 24, 32
_COUNTED, _CELLS, _RUNS, _EARLY = 2**17, 256, 16, 512
_PLAIN = frozenset(Op) - {Op.VARIABLE, Op.EARLIER, Op.COUNT, Op.GIVEN, Op.LOOP, Op.LEAST}


def for_counts(counts: Sequence[int], work: int) -> Iterator[Program]:
    """Programs whose values may suit the counts, as the weights of a pmf."""
    if len(counts) <= LANES:
        points = [(n, 0) for n in range(len(counts))]
        yield from _fitting(np.array([counts], float), points, work)
    if len(counts) <= _CELLS:
        yield Program._of(_select(_N, dict(enumerate(map(number, best_weights(counts))))))


def for_runs(runs: Sequence[Codes], size: int, work: int) -> Iterator[Program]:
    """Programs whose values may suit the runs, as the weights of a measure."""
    text = Text(tuple(range(size)), max(runs, key=len), NOTHING)
    report("looking for a program")
    for writer in search.writers(text, work, (Mode.VALUES,)):
        value = Node(Op.MOD, (writer.program._node, number(size)))
        cases = {**dict(enumerate(map(number, writer.head))), len(writer.head): value}
        yield Program._of(Node(Op.EQUAL, (_X, _select(_N, cases))))
    yield from search.weighers(text, work)
    if len(runs) > 1:
        yield from _across(runs[:_RUNS], size, work // (32 * size))
    for context in [Program._of(number(0)), *search.contexts(text, work)[-2:]]:
        yield from _by_context(context, runs, size, work // 8)


def _across(runs: Sequence[Codes], size: int, work: int) -> Iterator[Program]:
    """Programs for measures that show only across runs: one run of a Pólya urn looks i.i.d."""
    scenes = [_core.Scene(codes[:_EARLY], size, NOTHING) for codes in runs]
    longest = max(range(len(runs)), key=lambda i: len(runs[i]))
    inputs = [(n, n, x) for n in range(min(len(runs[longest]), LANES)) for x in range(size)]
    steps, costs = np.array([_STEPS], np.uint64), {}
    for tokens in _core.behaviours(scenes[longest], inputs[:LANES], work, 60, 1):
        if (Op.X, 0) in tokens:
            bits = (_core.program_surprisal(tokens, scene, steps, 0).sum() for scene in scenes)
            program = Program._of(from_tokens(tokens))
            costs[program] = np.nan_to_num(program.bits + sum(bits), nan=np.inf)
    yield from sorted(costs, key=costs.__getitem__)[:4]


def _by_context(context: Program, runs: Sequence[Codes], size: int, work: int) -> Iterator[Program]:
    """Programs whose row depends on the context's value: by short formulas, and as a table."""
    rows: dict[int, list[int]] = {}
    left = _COUNTED
    for codes in runs:
        scene, end = _core.Scene(codes[:left], size, NOTHING), min(len(codes), left)
        values = _core.evaluate(context._tokens, scene, [(n, n, 0) for n in range(end)], 1024)
        for (value, _), symbol in zip(values, codes[:end].tolist(), strict=True):
            rows.setdefault(value, [0] * size)[symbol] += 1
            if len(rows) * size > _CELLS:
                return
        left -= end
    if len(rows) * size <= LANES:
        points = [(value, x) for value in rows for x in range(size)]
        for formula in _fitting(np.array([*rows.values()], float), points, work):
            if formula._ops <= _PLAIN:
                yield Program._of(_substituted(formula._node, context._node))
    cases = {
        value: _select(_X, dict(enumerate(map(number, best_weights(rows[value])))))
        for value in sorted(rows)
    }
    yield Program._of(_select(context._node, cases))


def _fitting(counts: Floats, points: list[tuple[int, int]], work: int) -> list[Program]:
    """Those of the first programs whose values at the points best describe the rows of counts."""
    work = min(work, 8 * work // len(points))
    firsts = [shorter_than(bits) for bits in range(61)]
    seen, kept = counts > 0, list[tuple[float, int]]()
    for start in range(0, work, _CHUNK):
        report(f"{start:,} of {work:,} programs")
        ranks = range(start, min(start + _CHUNK, work))
        values, failed = table(ranks, points, _STEPS)
        weights = values.astype(float).reshape(-1, *counts.shape)
        weights += ~weights.any(axis=2, keepdims=True)
        with np.errstate(divide="ignore"):
            fits = np.log2(weights[:, seen]) @ counts[seen]
        costs = np.log2(weights.sum(axis=2)) @ counts.sum(axis=1) - fits
        costs += np.searchsorted(firsts, np.arange(ranks.start, ranks.stop), "right")
        costs[failed.any(axis=1)] = np.inf
        best = np.argsort(costs, kind="stable")[:_KEPT]
        kept = sorted([*kept, *zip(costs[best].tolist(), (start + best).tolist(), strict=True)])
        del kept[_KEPT:]
    return [Program.unrank(rank) for cost, rank in kept if cost < kept[0][0] + _KEPT]


def _select(key: Node, cases: dict[int, Node]) -> Node:
    """A program that picks the case of the least value at or above ``key``, or else the last."""
    values = list(cases)
    if len(set(cases.values())) == 1:
        return cases[values[0]]
    low, high = values[: len(values) // 2], values[len(values) // 2 :]
    above = Node(Op.SUB, (key, number(low[-1]))) if low[-1] else key
    parts = (_select(key, {value: cases[value] for value in side}) for side in (high, low))
    return Node(Op.IF, (above, *parts))


def _substituted(node: Node, value: Node) -> Node:
    parts = tuple(_substituted(part, value) for part in node.parts)
    return value if node.op == Op.N else node._replace(parts=parts)
