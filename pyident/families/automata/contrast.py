"""How one graph differs from another, told by the tokens that lead to the difference."""

from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from pyident.base import contrasts
from pyident.base.categorical import Categorical
from pyident.base.contrasts import quoted
from pyident.base.deterministic import Graph
from pyident.data.outcomes import Outcome
from pyident.data.transitions import Context
from pyident.support.rationals import added_up

_WORK = 50_000  # edges that are followed in looking for a difference
Belief: TypeAlias = dict[int, Fraction | float]  # the probability of each state


class _Meeting(NamedTuple):
    """A prefix that both graphs allow, with their rows and their states after it."""

    prefix: Context
    theirs: dict[Outcome, Any]
    ours: dict[Outcome, Any]
    states: tuple[Belief, Belief]

    @property
    def is_synchronised(self) -> bool:
        return all(len(belief) == 1 for belief in self.states)


def contrast(rival: Graph, guess: Graph, starts: tuple[Categorical, Categorical]) -> str:
    """The difference in size, and a sequence that only one allows or else the largest shift."""
    size = contrasts.more_or_fewer(len(rival) - len(guess), "state")
    meetings = list(_meetings(rival, guess, starts))
    if unshared := _only(rival, meetings, 0) + _only(guess, meetings, 1):
        return contrasts.joined(size, *unshared)
    known = [m for m in meetings if m.is_synchronised and m.theirs != m.ours]
    if not known and (said := _by_state(rival, guess)):
        return said
    if not (changed := known or [m for m in meetings if contrasts.distance(*m[1:3]) > 1e-12]):
        return size or "has other edges"
    most = max(changed, key=lambda meeting: contrasts.distance(meeting.theirs, meeting.ours))
    where = f"after {quoted(most.prefix)}" if most.prefix else "at the start"
    if len(guess) == len(rival) == 1:
        return contrasts.shift(most.theirs, most.ours)
    state = f" (state {min(most.states[1])})" * bool(known)
    others = contrasts.elsewhere(len({min(m.states[1]) for m in known}) - 1, "state")
    said = f"{where}{state}, {contrasts.shift(most.theirs, most.ours)}"
    return contrasts.joined(size, said) + others


def _by_state(rival: Graph, guess: Graph) -> str:
    """The largest shift between graphs with the same edges, where no prefix fixes the state."""
    if [(s.tokens, s.targets) for s in rival] != [(s.tokens, s.targets) for s in guess]:
        return ""
    changed = [i for i, state in enumerate(guess) if state != rival[i]]
    rows = {i: (_step(rival, {i: 1})[0], _step(guess, {i: 1})[0]) for i in changed}
    if not rows:
        return "has other chances of starting in each state"
    i = max(rows, key=lambda i: contrasts.distance(*rows[i]))
    return f"in state {i}, {contrasts.shift(*rows[i])}{contrasts.elsewhere(len(rows) - 1, 'state')}"


def _meetings(
    rival: Graph, guess: Graph, starts: tuple[Categorical, Categorical]
) -> Iterator[_Meeting]:
    """The shortest prefix for each pair of sets of states that the two graphs can be in."""
    first: Any = tuple(dict(start._chances()) for start in starts)
    queue = deque[tuple[Context, Any]]([((), first)])
    seen, work = {tuple(map(frozenset, first))}, 0
    while queue and work < _WORK:
        prefix, beliefs = queue.popleft()
        (theirs, a), (ours, b) = _step(rival, beliefs[0]), _step(guess, beliefs[1])
        yield _Meeting(prefix, theirs, ours, beliefs)
        work += (len(a) + len(b)) * (len(prefix) // 64 + max(map(len, beliefs)))
        for token in filter(a.__contains__, b):
            if (key := (frozenset(a[token]), frozenset(b[token]))) not in seen:
                seen.add(key)
                queue.append(((*prefix, token), (a[token], b[token])))


def _step(graph: Graph, belief: Belief) -> tuple[dict[Outcome, Any], dict[Outcome, Belief]]:
    """The next token's row, and the belief after each token. It is exact if the state is known."""
    flows: dict[Outcome, list[tuple[int, Fraction | float]]] = {}
    for i, mass in belief.items():
        state = graph[i]
        share, total = Fraction(1) if len(belief) == 1 else float(mass), state.denominator
        for token, weight, target in [*zip(*state[1:], strict=True), (None, state.stop, -1)]:
            if weight:
                flows.setdefault(token, []).append((target, share * Fraction(weight, total)))
    row = {token: sum(p for _, p in flow) for token, flow in flows.items()}
    flows.pop(None, None)
    return row, {x: added_up((t, p / (row[x] or 1)) for t, p in f) for x, f in flows.items()}


def _only(graph: Graph, meetings: list[_Meeting], side: int) -> list[str]:
    """A clause on a short sequence that only the rival (side 0) or the guess (side 1) allows."""
    for prefix, *rows, states in meetings:
        own, other = rows[::-1] if side else rows
        for token in (x for x in own if x not in other):
            if not any(state.stop for state in graph):
                return [f"{'never gives' if side else 'also allows'} {quoted((*prefix, token))}"]
            if token is not None:
                (target,) = _step(graph, states[side])[1][token]
                prefix = (*prefix, token, *_ending(graph, target))
            return [f"{'rejects' if side else 'also accepts'} {quoted(prefix)}"]
    return []


def _ending(graph: Graph, start: int) -> Context:
    """The fewest tokens after which a string can end."""
    ways: dict[int, Context] = {start: ()}
    queue = deque([start])
    while not graph[state := queue.popleft()].stop:
        for token, target in zip(graph[state].tokens, graph[state].targets, strict=True):
            if target not in ways:
                ways[target] = (*ways[state], token)
                queue.append(target)
    return ways[state]
