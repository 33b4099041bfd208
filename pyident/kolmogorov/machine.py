"""The prefix machine. ``docs/complexity.md`` has the layout of its programs."""

from collections.abc import Iterable
from typing import Any

from pyident import _core
from pyident.data.outcomes import Outcome
from pyident.kolmogorov import universal
from pyident.kolmogorov.alphabets import (
    Encoded,
    as_given,
    read_alphabet,
    recoded,
    require_given,
    require_output,
)
from pyident.kolmogorov.coded import Context, Table, Tree, Weighted
from pyident.kolmogorov.copies import Copies
from pyident.kolmogorov.decoder import Decoder, Literal
from pyident.kolmogorov.outputs import Outputs
from pyident.kolmogorov.substitutions import Substitution
from pyident.programs.bits import Tape, malformed
from pyident.support.errors import InputError

VERSION = "0"  # a later machine begins with 1
ECHO = "1111"
_DECODERS: dict[str, type[Decoder]] = {
    kind.opcode: kind
    for kind in (Literal, Tree, Outputs, Copies, Substitution, Context, Table, Weighted)
}
_OPCODES = {opcode: opcode for opcode in (*_DECODERS, universal.OPCODE, ECHO)}


def run(program: str, *, given: Iterable[Any] | None = None) -> list[Outcome]:
    """The sequence that a program writes. The machine must read all of the program, and no more.

    >>> run("000" "01" "01100" "110")
    ['1', '1', '0']
    """
    tape = Tape(program)
    try:
        alphabet, codes = _execute(tape, as_given(given))
    except _core.BadProgram as error:
        raise malformed(str(error)) from None
    tape.close()
    return list(map(alphabet.__getitem__, codes.tolist()))


def _execute(tape: Tape, y: Encoded) -> Encoded:
    if tape.take(1) != VERSION:
        raise InputError("the program is for a later version of the machine")
    if (opcode := tape.choice(_OPCODES)) == ECHO:
        return require_given(y)
    alphabet = read_alphabet(tape, y)
    size, given = len(alphabet), recoded(y, alphabet)
    if opcode == universal.OPCODE:
        return alphabet, universal.decode(tape, size, given)
    require_output(n := tape.delta())
    return alphabet, _DECODERS[opcode].decode(tape, n, size, given)
