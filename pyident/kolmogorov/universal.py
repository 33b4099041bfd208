"""The decoder that makes the machine universal, and the dovetailed search through it.

A program gets as n the number of the binary string read so far, and as x the length of y. The value
0 asks for one more bit, and v > 0 halts with the string numbered v - 1. Any prefix machine can be
written so, and then this one needs only a constant number of bits more.
"""

from functools import lru_cache

import numpy as np

from pyident import _core
from pyident.coding import strings
from pyident.kolmogorov.alphabets import require_output
from pyident.programs.bits import Tape
from pyident.programs.evaluation import Inputs, evaluate
from pyident.programs.language import read_node
from pyident.programs.program import Program, all_programs
from pyident.programs.tables import NOTHING
from pyident.support import limits
from pyident.support.arrays import Codes
from pyident.support.progress import report
from pyident.support.steps import attempt

OPCODE = "1110"
_LONGEST = 100_000  # bits of a value that is turned into a string
_DONE, _OVERFLOW = 0, 2


def decode(tape: Tape, size: int, given: Codes) -> Codes:
    program, y = Program._of(read_node(tape)), given.tolist()
    number, left = 0, limits.PROGRAM_STEPS
    while True:
        taken, result = attempt(evaluate(program._node, Inputs(number, len(y), (), y)), left)
        if not result:
            raise program._too_slow(limits.PROGRAM_STEPS)
        if value := result[0]:
            limits.require(value.bit_length(), _LONGEST, "bits in the number of a string")
            return _string_of(value - 1, size)
        number, left = 2 * number + 1 + tape.fixed(1), left - taken - (number.bit_length() >> 9)


def _string_of(number: int, size: int) -> Codes:
    if size == 1:
        require_output(number)
        return np.zeros(number, np.int32)
    return np.array(strings.unrank(number, range(size)), np.int32)


def dovetail(given: Codes, work: int) -> dict[int, str]:
    """The shortest payload found for each string's number. Lengths and steps grow without bound."""
    level = max(work, 1).bit_length()
    return _halting(given.tobytes(), level * 2 // 3, 1 << level // 3)


@lru_cache(maxsize=64)
def _halting(given: bytes, longest: int, steps: int) -> dict[int, str]:
    y = np.frombuffer(given, np.int32)
    scene, found, listed = _core.Scene(NOTHING, 1, y), dict[int, str](), y.tolist()
    for count, program in enumerate(all_programs()):
        if program.bits > longest:
            break
        if count % 4096 == 4095:
            report(f"running all programs: {program.bits} of {longest} bits")
        tapes = [0]
        for number in tapes:
            inputs = [(number, 0, len(y))]
            ((value, status),) = _core.evaluate(program._tokens, scene, inputs, steps)
            values = [value] * (status == _DONE)
            if status == _OVERFLOW:
                call = Inputs(number, len(y), (), listed)
                values = attempt(evaluate(program._node, call), steps + 1)[1]
            payload = program.code + format(number + 1, "b")[1:]
            if values == [0] and len(payload) < longest:
                tapes += 2 * number + 1, 2 * number + 2
            elif any(values) and values[0].bit_length() <= _LONGEST:
                found[values[0] - 1] = min(found.get(values[0] - 1, payload), payload, key=len)
    return found
