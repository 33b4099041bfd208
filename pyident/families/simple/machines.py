"""The unifilar machine of a program that plainly has finitely many states."""

import math
from collections.abc import Sequence
from fractions import Fraction

from pyident.base.categorical import Categorical
from pyident.base.deterministic import State
from pyident.data.outcomes import Outcome
from pyident.families.automata.machine import UnifilarMachine
from pyident.programs.evaluation import Inputs
from pyident.programs.language import Node, Op
from pyident.programs.weights import Weights

_CELLS = 512  # states times symbols


def _multiple(node: Node) -> int:
    """A common multiple of the node's positive values. 0 if no small one is plain."""
    if node.op == Op.MOD and node.parts[1].op == Op.NUMBER and 0 < node.parts[1].value < _CELLS:
        return math.lcm(*range(1, node.parts[1].value))
    return node.value if node.op == Op.NUMBER else 0


def _period(node: Node, modulus: int = 0) -> int:
    """A period in n of the node's value, or of its remainder by ``modulus``. 0 if none is plain."""
    if node.op == Op.N:
        return modulus
    if node.op in (Op.EARLIER, Op.COUNT):
        return 0
    if node.op == Op.MOD and node.parts[1].op == Op.NUMBER:
        return _period(node.parts[0], node.parts[1].value)
    if node.op == Op.DIV:
        dividend, divisor = node.parts
        return math.lcm(_period(dividend, modulus * _multiple(divisor)), _period(divisor))
    kept = modulus if node.op in (Op.ADD, Op.MUL) else 0
    return math.lcm(*(_period(part, kept) for part in node.parts))


def as_machine(weights: Weights, alphabet: Sequence[Outcome]) -> UnifilarMachine | None:
    """The machine that makes the program's moves, once its memory is full. None if it has none.

    A state is the place in the period, with the symbols that the program reads.
    """
    period, memory = _period(weights.program._node), weights.program._memory
    if not period or weights.may_be_slow or weights.bound is not None:
        return None
    numbers: dict[tuple[int, tuple[int, ...]], int] = {(0, ()): 0}
    queue, graph = list(numbers), []
    for place, recent in queue:
        if len(queue) * len(alphabet) > _CELLS:
            return None
        row = weights.row([Inputs(place, x, recent) for x in range(len(alphabet))])
        moves = {}
        for x in (x for x, weight in enumerate(row) if weight):
            after = (place + 1) % period, (*recent, x)[len(recent) == memory :]
            if after not in numbers:
                numbers[after] = len(queue)
                queue.append(after)
            moves[alphabet[x]] = Fraction(row[x]), numbers[after]
        graph.append(State.of(Fraction(0), moves))
    full = [i for i, (_, recent) in enumerate(queue) if len(recent) == memory]
    return UnifilarMachine._of(tuple(graph), Categorical._even(full))
