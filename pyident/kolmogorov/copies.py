"""The decoder that copies earlier stretches, and reads the rest under context trees."""

from dataclasses import dataclass, replace

import numpy as np

from pyident import _core
from pyident.kolmogorov.alphabets import Alphabet, Text
from pyident.kolmogorov.coded import Tree
from pyident.kolmogorov.decoder import Coded, Decoder
from pyident.programs.bits import Tape, delta, delta_lengths, malformed
from pyident.support.arrays import Codes
from pyident.support.words import plural


@dataclass(frozen=True)
class Copies(Decoder):
    """LZ77-style copies, each with the number of literals before it, its distance and its length.

    A copy may read y, which stands before the output, and its own output. The last is cut at n.
    """

    opcode, name = "1010", "copy"
    copies: tuple[tuple[int, int, int], ...]
    tree: Tree

    def encode(self, text: Text, prefixes: bool) -> Coded:
        gaps, _, lengths = table = np.array(self.copies, np.int64).reshape(-1, 3).T
        runs = np.append(np.column_stack([gaps, lengths]), len(text) - gaps.sum() - lengths.sum())
        literal = np.repeat(np.arange(len(runs)) % 2 == 0, runs)
        rest = self.tree.encode(replace(text, codes=text.codes[literal]), prefixes)
        if rest.reach < 0:
            return rest
        numbers = table.T - np.array([0, 1, 1], np.int64)
        payload = "".join(map(delta, [len(gaps), *numbers.ravel().tolist()])) + rest.payload
        if not prefixes:
            return Coded(payload, len(text), 0)
        begun = np.searchsorted(np.cumsum(gaps + lengths) - lengths, np.arange(len(text) + 1))
        listed = np.append(0, delta_lengths(numbers).sum(axis=1).cumsum())
        coded = np.asarray(rest.lengths)[np.append(0, np.cumsum(literal))]
        return Coded(payload, len(text), delta_lengths(begun) + listed[begun] + coded)

    @classmethod
    def decode(cls, tape: Tape, n: int, size: int, given: Codes) -> Codes:
        copies, end, literals = [], 0, 0
        for _ in range(tape.delta()):
            gap, distance, length = tape.delta(), tape.delta() + 1, tape.delta() + 1
            if end + gap >= n or distance > len(given) + end + gap:
                raise malformed("a copy reaches outside the sequence")
            copies.append((gap, distance, length := min(length, n - end - gap)))
            end, literals = end + gap + length, literals + gap
        rest = Tree.decode(tape, literals + n - end, size, given)
        out, at = np.append(given, np.empty(n, np.int32)), len(given)
        for gap, distance, length in copies:
            out[at : at + gap], rest, at = rest[:gap], rest[gap:], at + gap
            out[at : at + length] = np.resize(out[at - distance : at][:length], length)
            at += length
        out[at:] = rest
        if (codes := out[len(given) :]).max(initial=0) >= size:
            raise malformed("it copies a symbol that is outside its alphabet")
        return codes

    def describe(self, alphabet: Alphabet) -> str:
        copied = plural(sum(length for _, _, length in self.copies), "symbol")
        return (
            f"{copied} copied in {plural(len(self.copies), 'piece')},"
            f" and for the rest {self.tree.describe(alphabet)}"
        )


def find_copies(text: Text, shortest: int) -> tuple[tuple[int, int, int], ...]:
    copies, end = [], len(text.given)
    for start, distance, length in _core.find_copies(
        np.append(text.given, text.codes), end, shortest
    ):
        copies.append((start - end, distance, length))
        end = start + length
    return tuple(copies)
