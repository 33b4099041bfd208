"""The rows of a nondeterministic automaton, with its states numbered."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from pyident.base.categorical import Categorical
from pyident.base.slips import warn_of_slip
from pyident.data.outcomes import Outcome, as_outcome, in_order
from pyident.families.hidden.tables import read_choice, read_states, renumbered
from pyident.support import limits
from pyident.support.errors import InputError, naming
from pyident.support.rationals import as_weight, require_digits
from pyident.support.reach import backward, closure
from pyident.support.words import quote


class Graph(NamedTuple):
    """A state writes a token, or None for the end, and then moves by that token's row."""

    start: Categorical
    emissions: tuple[Categorical, ...]
    moves: tuple[Mapping[Outcome, Categorical], ...]

    def stop(self, state: int) -> Fraction:
        row = self.emissions[state]
        return Fraction(row._weights.get(None, 0), row._denominator)

    def edges(self, state: int) -> dict[Outcome, dict[int, Fraction]]:
        written = self.emissions[state]
        return {
            x: {
                j: Fraction(written._weights[x] * w, written._denominator * row._denominator)
                for j, w in row._weights.items()
            }
            for x, row in self.moves[state].items()
        }

    def successors(self) -> dict[int, set[int]]:
        return {
            i: {j for row in own.values() for j in row._weights} for i, own in enumerate(self.moves)
        }

    def reached(self) -> list[int]:
        return sorted(closure(self.start._weights, self.successors().__getitem__))

    def endless(self) -> list[int]:
        """The states from which no string ends."""
        states = range(len(self.moves))
        ending = closure(filter(self.stop, states), backward(self.successors()).__getitem__)
        return sorted(set(states).difference(ending))

    def only(self, states: Sequence[int]) -> "Graph":
        """The graph of these states, numbered in this order. No other may be reachable."""
        numbers = {state: i for i, state in enumerate(states)}
        return Graph(
            renumbered(self.start, numbers),
            tuple(self.emissions[i] for i in states),
            tuple(
                {x: renumbered(row, numbers) for x, row in self.moves[i].items()} for i in states
            ),
        )


def read_graph(rows: Any, initial: Any) -> tuple[tuple[Any, ...], Graph]:
    """The names and the graph of the states that can be reached."""
    numbers = read_states(rows, "an automaton", limits.NONDETERMINISTIC_STATES)
    names, states = list(numbers), []
    for name, row in rows.items():
        states.append(_read_state(row, numbers, f"the row of {quote(name)}"))
    emissions, moves = zip(*states, strict=True)
    tokens = len({x for own in moves for x in own})
    limits.require(len(names) * tokens, limits.HIDDEN_EDGES, "states times tokens")
    start = read_choice({names[0]: 1} if initial is None else initial, numbers, "initial")
    graph = (whole := Graph(start, emissions, moves)).only(kept := whole.reached())
    for state in graph.endless():
        raise InputError(
            f"no string can end once it is in state {quote(names[kept[state]])}:"
            " give None a weight there or after it"
        )
    return tuple(names[i] for i in kept), graph


def _read_state(
    row: Any, numbers: Mapping[Outcome, int], what: str
) -> tuple[Categorical, dict[Outcome, Categorical]]:
    if not isinstance(row, Mapping):
        raise InputError(f"{what} must map tokens to the weights of next states, not {quote(row)}")
    masses, moves, given = {}, {}, [row.get(None, 0)]
    for token, targets in row.items():
        if token is None:
            continue
        if not isinstance(targets, Mapping):
            raise InputError(
                f"{what} must map {quote(token)} to weights of next states, not {quote(targets)}"
            )
        with naming(what):
            weights = {name: as_weight(weight, quote(name)) for name, weight in targets.items()}
        given += targets.values()
        if mass := sum(weights.values(), Fraction(0)):
            masses[as_outcome(token)] = mass
            moves[as_outcome(token)] = read_choice(weights, numbers, what)
    masses = {x: masses[x] for x in in_order(masses)}
    with naming(what):
        masses |= {None: stop} if (stop := as_weight(given[0], "the end")) else {}
    if not masses:
        raise InputError(f"{what} is no distribution: no weight is positive")
    warn_of_slip(given, f"the probabilities in {what}")
    require_digits((written := Categorical._scaled(masses))._denominator, "a common denominator")
    return written, {x: moves[x] for x in masses if x is not None}
