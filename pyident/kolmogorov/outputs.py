"""The decoder that writes a program's values."""

from dataclasses import dataclass
from enum import IntEnum

from pyident import _core
from pyident.kolmogorov.alphabets import Alphabet, Text
from pyident.kolmogorov.decoder import (
    Coded,
    Decoder,
    listing,
    read_symbols,
    require_steps,
    spell,
    steps_for,
)
from pyident.programs.bits import Tape, gamma
from pyident.programs.language import read_node
from pyident.programs.program import Program
from pyident.support import limits
from pyident.support.arrays import Codes


class Mode(IntEnum):
    """How a program's values become symbols, as in ``cpp/machine/outputs.hpp``."""

    VALUES, DIGITS, STRINGS, RUNS = 0, 1, 2, 3


_MODES = {"0": Mode.VALUES, "10": Mode.DIGITS, "110": Mode.STRINGS, "111": Mode.RUNS}
_CODES = {mode: code for code, mode in _MODES.items()}
_MEANINGS = {
    Mode.VALUES: "s[n] = {f}, modulo {size}",
    Mode.DIGITS: "the digits in base {size} of {f}, for each n from 0",
    Mode.STRINGS: "the string with the number {f}, for each n from 0",
    Mode.RUNS: "the symbols in turn, the n-th run of length 1 + ({f})",
}


@dataclass(frozen=True)
class Outputs(Decoder):
    """Writes a few literal symbols, and then those that a program gives."""

    opcode, name = "100", "program"
    mode: Mode
    head: tuple[int, ...]
    program: Program

    def encode(self, text: Text, prefixes: bool) -> Coded:
        head = gamma(len(self.head)) + spell(self.head, text.size)
        payload = _CODES[self.mode] + head + self.program.code
        reach = _core.matched_by(self.program._tokens, self.mode, len(self.head), text.scene)
        affordable = limits.MACHINE_STEPS // steps_for(self.program, 2)
        return Coded(payload, min(reach, affordable), len(payload))

    @classmethod
    def decode(cls, tape: Tape, n: int, size: int, given: Codes) -> Codes:
        mode = tape.choice(_MODES)
        limits.require(count := tape.gamma(), limits.PROGRAM_BITS, "literal symbols")
        head, program = read_symbols(tape, count, size), Program._of(read_node(tape))
        require_steps(steps_for(program, 2 * n))  # every other string may be empty
        return _core.write_outputs(program._tokens, mode, head, n, size, given)[:n]

    def describe(self, alphabet: Alphabet) -> str:
        start = f"{listing(self.head, alphabet)}, and then " * bool(self.head)
        return start + _MEANINGS[self.mode].format(f=self.program, size=len(alphabet))
