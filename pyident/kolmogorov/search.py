"""Proposing decoders for a sequence. More effort proposes all the same ones, and then more."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from pyident import _core
from pyident.coding.rows import best_weights
from pyident.kolmogorov.alphabets import Text
from pyident.kolmogorov.coded import WIDEST, Arithmetic, Context, Table, Tree, Weighted
from pyident.kolmogorov.copies import Copies, find_copies
from pyident.kolmogorov.decoder import Decoder, Literal, width
from pyident.kolmogorov.outputs import Mode, Outputs
from pyident.kolmogorov.substitutions import find_substitutions
from pyident.programs.language import Tokens, from_tokens
from pyident.programs.program import Program
from pyident.programs.tables import threads_for
from pyident.support.progress import report

PILOT = 2**15  # symbols
_WORK, _WORK_A_SYMBOL = 1_000_000, 2000  # programs to try
_DEPTHS, _DEEPER, _FORGETTING = (0, 1, 2, 3, 4, 6, 10, 14), (22, 30, 46, 62), (1, 2, 3, 5)
_THOROUGH = 10  # the effort from which every tree gets the whole sequence
_CELLS, _WEIGHED = 64, 16


def work_for(n: int, effort: float) -> int:
    return math.ceil(effort * min(_WORK_A_SYMBOL * n, _WORK))


def proposals(text: Text, effort: float) -> Iterator[tuple[Decoder, Text]]:
    """Decoders to try, each with the text or with the beginning of it that it is meant for."""
    yield Literal(), text
    if not len(text):
        return
    work = work_for(len(text), effort)
    report("looking for a program")
    yield from ((decoder, text) for decoder in find_substitutions(text))
    yield from ((decoder, text) for decoder in writers(text, work))
    report("trying context trees")
    pilot = text.head(PILOT)
    trees = _trees(pilot)
    # What the pilot is too short to show, a longer look may.
    wanted = {Tree(0), trees[0], Tree(max(14 // max(width(text.size), 1), 2))}
    for tree in dict.fromkeys([*trees, *sorted(wanted, key=Tree.parameters)]):
        yield tree, text if tree in wanted or effort >= _THOROUGH else pilot
    report("looking for repeats")
    for bits in 24, 48, 96:
        shortest = (bits + len(text).bit_length()) // max(width(text.size), 1) + 1
        if not (copies := find_copies(text, shortest)):
            break
        yield Copies(copies, trees[0]), text
        yield Copies(copies, Tree(0)), text
    report("looking for a model")
    yield from ((decoder, text) for decoder in _tables(text))
    yield from ((Context(program), text) for program in contexts(text, work))
    yield from ((Weighted(program), text) for program in weighers(text, work))


def _program(tokens: Tokens) -> Program:
    return Program._of(from_tokens(tokens))


def writers(text: Text, work: int, modes: tuple[Mode, ...] = tuple(Mode)) -> Iterator[Outputs]:
    longest = min(len(text) * width(text.size), 1000)  # or the literal decoder is shorter
    for mode in modes if text.size > 1 else ():
        own = work if mode == Mode.VALUES else work // 8
        found = _core.find_writers(text.scene, mode, own, longest, threads_for(own))
        for tokens, head, _ in found:
            yield Outputs(mode, tuple(text.codes[:head].tolist()), _program(tokens))


def contexts(text: Text, work: int) -> list[Program]:
    """Programs whose value tells something about the next symbol, the best last."""
    share = 256 * max(text.size // 8, 1)
    return _found(_core.find_contexts, text, 4096, work // share) if text.size <= WIDEST else []


def weighers(text: Text, work: int) -> list[Program]:
    """Programs that, as weights, describe the beginning briefly, the best last."""
    share = 32 * text.size
    return _found(_core.find_weighers, text, 512, work // share) if text.size <= _WEIGHED else []


def _found(
    search: Callable[..., list[Tokens]], text: Text, window: int, work: int
) -> list[Program]:
    found = search(text.scene, window, work, threads_for(64 * work)) if text.size > 1 else []
    return list(map(_program, found))


def _trees(pilot: Text) -> list[Tree]:
    """The context-tree decoders that were tried on the pilot, the best first."""
    bits: dict[Tree, int] = {}

    def best_after(*trees: Tree) -> Tree:
        bits.update({tree: len(tree.encode(pilot, False).payload) for tree in trees})
        return min(bits, key=bits.__getitem__)

    for depth in _DEPTHS + _DEEPER:
        # Depth goes on while the last two have paid, and on a long pilot well beyond that.
        if best_after(Tree(depth)) not in list(bits)[-3:] and 2**depth * 8 >= len(pilot) ** 0.5:
            break
    depths = sorted({0, best_after().depth})
    best_after(*(Tree(d, f) for d in depths for f in _FORGETTING if 4 ** (f + 1) < len(pilot)))
    if len(pilot.given) > pilot.size:
        best_after(*(Tree(depth, 0, True) for depth in {*_DEPTHS, best_after().depth}))
    return sorted(bits, key=bits.__getitem__)


def _tables(text: Text) -> Iterator[Arithmetic]:
    """The best table of rational rows at a low order."""
    size, best, least = text.size, None, math.inf
    cells, order = text.codes.astype(np.int16), 0
    while size > 1 and size ** (order + 1) <= _CELLS and order < min(3, len(text)):
        counts = np.bincount(cells, minlength=size ** (order + 1)).reshape(-1, size)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        fit = -float(counts[counts > 0] @ np.log2(shares[counts > 0]))
        if fit + counts.size < least:
            weights = np.array([best_weights(row) for row in counts.tolist()])
            table = Table(order, tuple(weights.ravel().tolist()))
            chances = (weights / np.maximum(weights.sum(axis=1, keepdims=True), 1))[counts > 0]
            cost = len(table.parameters()) - float(counts[counts > 0] @ np.log2(chances))
            best, least = (table, cost) if cost < least else (best, least)
        order += 1
        cells = cells[:-1] * size + text.codes[order:].astype(np.int16)
    yield from filter(None, [best])
