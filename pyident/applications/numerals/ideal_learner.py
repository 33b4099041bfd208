"""How many numerals an ideal learner must hear: one that takes the shortest automaton."""

import math
import statistics
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyident.applications.numerals.agents import Agent
from pyident.applications.numerals.measures import MinimalDfa
from pyident.applications.numerals.populations import as_seed
from pyident.applications.numerals.settings import Settings, shares
from pyident.applications.numerals.store import Stream
from pyident.applications.numerals.system import NumeralSystem, as_system
from pyident.applications.numerals.training import as_repeats
from pyident.base.search import Budget
from pyident.data.kinds import Corpus
from pyident.families.automata import Automata, Automaton
from pyident.support.parallel import in_parallel
from pyident.support.progress import report
from pyident.support.rationals import added_up, as_whole
from pyident.support.words import columns, plural

HORIZON, REPEATS = 100_000, 5
_FIRST = 10  # draws


@dataclass(frozen=True)
class Ideal:
    """What the learner made of a system, with one entry in each list for each repeat.

    ``locked_on`` is the number of uniform draws from which on its guess was the minimal automaton,
    or None if it was not at the horizon. For each of the ``sizes`` of a power-law sample,
    ``accepted`` is the share of the numerals that its guess allows, and ``wrong`` the probability
    that the guess gives to other strings.
    """

    sizes: list[int]
    locked_on: list[int | None]
    accepted: list[list[float]]
    wrong: list[list[float]]

    @classmethod
    def _of(cls, streams: Sequence[Stream], horizon: int) -> "Ideal":
        return cls(power_sizes(horizon), *map(list, zip(*streams, strict=True)))

    @property
    def _draws(self) -> list[float]:
        """``locked_on`` in rising order, with infinity where the learner did not lock on."""
        return sorted(math.inf if n is None else n for n in self.locked_on)

    def __str__(self) -> str:
        never = f"over {self.sizes[-1]:,}"
        low, middle, high = (
            f"{n:,}" if n < math.inf else never
            for n in (self._draws[0], statistics.median_high(self._draws), self._draws[-1])
        )
        means = np.mean([self.accepted, self.wrong], axis=1).tolist()
        table = [
            [f"{n:,}", f"{a:.1%}", f"{w:.2%}"] for n, a, w in zip(self.sizes, *means, strict=True)
        ]
        return "\n".join(
            [
                f"Uniform draws until the guess is the minimal automaton: {middle}"
                f" (the median of {plural(len(self._draws), 'stream')}, from {low} to {high}).",
                "Only sizes that are 1.4 times apart are tried.",
                "",
                "Under power-law draws, on average:",
                *("  " + line for line in columns([_HEADER, *table], left=0)),
            ]
        )


_HEADER = ["draws", "numerals accepted", "probability of wrong strings"]


def ideal(
    system: NumeralSystem,
    *,
    repeats: int = REPEATS,
    horizon: int = HORIZON,
    seed: int = 0,
    jobs: int = 1,
) -> Ideal:
    """Let ``Automata`` learn the system from its numerals alone, with no numbers attached.

    >>> from pyident.applications.numerals import human
    >>> ideal(human("mandarin"), repeats=1, horizon=1000).locked_on
    [62]
    """
    plan = as_horizon(horizon), as_seed(seed)
    calls = [(as_system(system), repeat, *plan) for repeat in range(as_repeats(repeats))]
    found = dict(each_stream(calls, jobs))
    return Ideal._of([found[place] for place in sorted(found)], plan[0])


def as_horizon(horizon: Any) -> int:
    return as_whole(horizon, "the horizon", _FIRST, 10**9)


def each_stream(calls: Sequence[tuple[Any, ...]], jobs: int) -> Iterator[tuple[int, Stream]]:
    with closing(in_parallel(_stream, calls, jobs, None)) as results:
        for done, result in enumerate(results, 1):
            yield result
            report(f"{done:,} of {len(calls):,} streams")


def power_sizes(horizon: int) -> list[int]:
    return _sizes(horizon, math.sqrt(10))


def _sizes(horizon: int, ratio: float) -> list[int]:
    steps = math.floor(math.log(horizon / _FIRST, ratio) + 1e-9)
    return sorted({round(horizon / ratio**step) for step in range(steps + 1)})


def _stream(system: NumeralSystem, repeat: int, horizon: int, seed: int) -> Stream:
    random = np.random.RandomState(Agent(system, Settings(), seed, repeat).key)
    numerals = list(map(system.tokens, system))
    oracle, distinct = MinimalDfa(numerals), list(dict.fromkeys(numerals))

    def samples(need: str, sizes: list[int]) -> list[Corpus]:
        added = [random.multinomial(n, shares(need, system)) for n in np.diff(sizes, prepend=0)]
        heard = np.cumsum(added, axis=0).tolist()
        return [Corpus(added_up(zip(numerals, counts, strict=True))) for counts in heard]

    # The last change of mind is the first that shows from the horizon backward.
    locked_on = None
    for corpus in reversed(samples("uniform", _sizes(horizon, math.sqrt(2)))):
        if not _is_minimal(_guess(corpus), oracle, homonyms=len(distinct) < len(numerals)):
            break
        locked_on = corpus.n
    masses = [
        np.exp2(-_guess(c).surprisal(distinct)) for c in samples("power", power_sizes(horizon))
    ]
    accepted = [float(np.mean(mass > 0)) for mass in masses]
    return Stream(locked_on, accepted, [max(round(1 - math.fsum(mass), 12), 0) for mass in masses])


def _guess(corpus: Corpus) -> Automaton:
    """The automaton that ``identify`` would guess, without weighing the evidence for it."""
    model = Automata()._search(corpus, Budget(weigh=False)).candidates[0].model
    assert isinstance(model, Automaton)
    return model


def _is_minimal(guess: Automaton, oracle: MinimalDfa, *, homonyms: bool) -> bool:
    """Whether the guess has the graph of the minimal DFA.

    With ``homonyms`` it may have more states: a numeral for two numbers is twice as likely, so its
    path may need states of its own.
    """
    twins, pending = {0: 0}, [0]
    for state in pending:
        moves: Mapping[str, int] = oracle.moves[twins[state]]
        ends = twins[state] in oracle.accepting
        if guess._moves[state].keys() != moves.keys() or bool(guess._graph[state].stop) != ends:
            return False
        for token, target in guess._moves[state].items():
            pending += [target] * (target not in twins)
            if twins.setdefault(target, moves[token]) != moves[token]:
                return False
    return homonyms or len(twins) == len(oracle.moves)
