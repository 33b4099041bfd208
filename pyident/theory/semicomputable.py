"""Example 5: a coin whose bias can be approached from below, and not computed."""

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TypeAlias

from pyident.families.listed import Source, _Restartable
from pyident.support import limits
from pyident.support.rationals import as_whole
from pyident.support.steps import Steps, attempt

# At 2 * state + symbol: what to write, the move and the next state, or None to halt.
_Table: TypeAlias = Sequence[tuple[int, int, int] | None]


class SemicomputableCoin:
    """A coin whose bias is the sum of 2^-i over a c.e. set of positive integers.

    ``members`` is a sequence, or a function that starts a generator, with ``None`` for "not yet".
    By default i is a member if the i-th Turing machine halts on a blank tape. The digits of that
    bias solve the halting problem, so it can have no ``approx``, and the coin is no ``Pmf``.

    >>> coin = SemicomputableCoin([2, None, 5, 2, 1])
    >>> [str(bound) for bound in itertools.islice(coin.lower_bounds(), 6)]
    ['1/4', '1/4', '9/32', '9/32', '25/32', '25/32']
    """

    def __init__(self, members: Source[int] | None = None) -> None:
        self._members = _Restartable(_halting if members is None else members, "the set")

    def lower_bounds(self) -> Iterator[Fraction]:
        """Endless bounds that never fall and tend to the bias. None says how near it is."""
        found, bound = set(), Fraction(0)
        for given in itertools.chain(self._members, itertools.repeat(None)):
            if given is not None:
                member = as_whole(given, "a member of the set", 1, limits.EXACT_BITS)
                if member not in found:
                    found.add(member)
                    bound += Fraction(1, 2**member)
            yield bound


def _halting() -> Iterator[int | None]:
    """Lists the machines that halt. Each round starts one more, and gives all of them a step."""
    running: dict[int, Steps[None]] = {}
    for newest, table in enumerate(_tables(), 1):
        running[newest] = _run(table)
        for number, machine in list(running.items()):
            if attempt(machine, 1)[1]:
                del running[number]
                yield number
        yield None


def _tables() -> Iterator[_Table]:
    for states in itertools.count(1):
        transitions = [None, *itertools.product((0, 1), (-1, 1), range(states))]
        # Each table is reversed, so that the transition taken first changes fastest.
        yield from (table[::-1] for table in itertools.product(transitions, repeat=2 * states))


def _run(table: _Table) -> Steps[None]:
    tape: dict[int, int] = {}
    head = state = 0
    while transition := table[2 * state + tape.get(head, 0)]:
        tape[head], move, state = transition
        head += move
        yield
