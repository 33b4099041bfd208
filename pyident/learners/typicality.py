"""Theorem 2 of Vitányi and Chater (2017): identifying a measure for which the data is typical."""

import heapq
import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any, Literal

import numpy as np

from pyident.base.family import Family, as_family, first_models
from pyident.base.measure import Measure
from pyident.base.model import Model
from pyident.base.search import as_effort
from pyident.base.string_pmf import StringPmf
from pyident.base.walk import Entry
from pyident.data.encoding import encode, used
from pyident.data.kinds import Run
from pyident.data.outcomes import Outcome
from pyident.kolmogorov.alphabets import Encoded, require_output
from pyident.kolmogorov.bounds import bounds
from pyident.kolmogorov.coded import WIDEST
from pyident.learners.learner import Learner
from pyident.learners.tape import Tape
from pyident.programs.program import Program
from pyident.support.arrays import Codes, Ints
from pyident.support.errors import InputError
from pyident.support.progress import report
from pyident.support.words import quote

SLACKS: dict[str, Callable[[int], float]] = {
    "linear": lambda i: i,
    "log": lambda i: math.log2(i * (i + 1)),
}
STEPS = 16  # a slow candidate gets so many steps for each observation
_GLANCE = 64
_END = ()  # the token that ends a string


class TypicalityLearner(Learner):
    """Guesses the measure at the least position i <= n for which

        log2(1 / mu_i(x_1 ... x_j)) - K(x_1 ... x_j) < slack(i)    for every j <= n,

    or at position 1 if there is none. The family's m-th member stands at every position
    (2m - 1) 2^r, and K is the shortest program found so far. If the stream is typical for a member,
    the guesses settle on a member for which it is. A pmf counts as independent symbols,
    and the programs write strings a token at a time.

    The slack is i, as in the paper, or with ``slack="log"`` log2(i (i + 1)), which needs far less
    data. It guesses anew whenever the stream has grown by a quarter, and keeps the stream.

    >>> from pyident import SimpleMeasure, families
    >>> learner = TypicalityLearner(families.SimpleMeasures("ab"), slack="log")
    >>> learner.observe_many(SimpleMeasure("n % 3 + x", "ab").sample(4000, seed=0))
    >>> learner.changes[-1]
    Change(n=2711, model=SimpleMeasure('x + n % 3', ['a', 'b']))
    """

    def __init__(
        self, family: Family, *, slack: Literal["linear", "log"] = "linear", effort: float = 1
    ) -> None:
        as_family(family)._entries()  # an open family refuses here
        if not isinstance(slack, str) or slack not in SLACKS:
            raise InputError(f"the slack is 'linear' or 'log', not {quote(slack)}")
        super().__init__(family.alphabet, 0)
        self._family, self._slack, self._effort = family, slack, as_effort(effort)
        first = first_models(family, 4)
        self._speller = next((model for model in first if isinstance(model, StringPmf)), None)
        spelled = (
            [*(family._traits().tokens or self._speller.tokens), _END] if self._speller else []
        )
        self._alphabet = encode(spelled or family.alphabet or _first_symbols(first))
        self._tape, self._stage = Tape(), 1
        self._complexities: Ints = np.empty(0, np.int64)  # a bound on K of each prefix
        self._deficiencies: dict[int, float] = {}  # by member; they only rise
        self._list: _List | None = None
        # A chain's run can be typical for another measure too, such as a mixture that holds it.
        self.identifies = not family._traits().general

    def _restart(self) -> None:
        raise InputError("this learner follows one sequence, and the data has several runs")

    def _feed(self, codes: Codes) -> None:
        while True:
            if (n := self.n) == self._stage:
                self._guess_anew()
                self._stage = n + 1 + n // 4
            if not len(codes):
                return
            batch, codes = codes[: self._stage - n], codes[self._stage - n :]
            require_output(n + len(batch))
            self._tape.write(n, batch)
            self._tally.extend(batch)

    def _guess_anew(self) -> None:
        n, (listed, self._list) = self.n, (self._list or _List(self._family), None)
        report(f"{n:,} observations")
        x = used(self._symbols.outcomes, self._tape.read(n))
        self._lower_complexities(x, listed)
        guess = self._least_typical(x, listed)
        self._guess(guess or next((e.model for _, e in listed.standing(n, 1)), None))
        self.identifies &= all(entry.model._memory is not None for entry in listed._listed)
        self._list = listed  # a generator does not survive an exception

    def _lower_complexities(self, x: Encoded, listed: "_List") -> None:
        """Searches for shorter programs for every prefix, the old ones included."""
        n = self.n
        early = (entry.model for _, entry in listed.standing(n, 2 * n.bit_length()))
        hints = [getattr(model, "program", None) for model in early if isinstance(model, Measure)]
        programs = [hint for hint in hints if isinstance(hint, Program)]
        text, ends = _spelled(x, self._speller) if self._speller else (x, slice(1, None))
        found = bounds(text, self._alphabet, effort_at(n, self._effort), programs)[ends]
        old = len(self._complexities)
        found[:old] = np.minimum(found[:old], self._complexities)
        self._complexities = found

    def _least_typical(self, x: Encoded, listed: "_List") -> Model | None:
        """The member at the least position for which the stream is typical, if there is one.

        A deficiency on a prefix bounds the position, so only the least is looked at further.
        """
        n, runs = self.n, dict[int, Run]()
        members, queue = listed.standing(n, (n + 1) // 2), list[tuple[int, int, int, Model]]()
        waiting = next(members, None)
        while waiting or queue:
            if waiting and (not queue or 2 * waiting[0] - 1 < queue[0][0]):
                (m, entry), waiting, read = waiting, next(members, None), 0
                model = entry.model
            else:
                _, m, read, model = heapq.heappop(queue)
                if read == n:
                    return model
                read = min(max(4 * read, _GLANCE), n)
                if read not in runs:
                    runs[read] = Run._of([used(x[0], x[1][:read])])
                bits = np.cumsum(model._surprisal_within(runs[read], STEPS * n))
                deficiency = (bits - self._complexities[: len(bits)]).max(initial=-math.inf)
                self._deficiencies[m] = max(self._deficiencies.get(m, -math.inf), deficiency)
            position, deficiency = 2 * m - 1, self._deficiencies.get(m, -math.inf)
            while position <= n and deficiency >= SLACKS[self._slack](position):
                position *= 2
            if position <= n:
                heapq.heappush(queue, (position, m, read, model))
        return None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_list": None}


def effort_at(n: int, effort: float) -> float:
    """The effort of the search for programs after n observations: small, but unbounded in n."""
    return effort * math.sqrt(n) / 4096


class _List:
    """The members that a list has given within n steps."""

    def __init__(self, family: Family) -> None:
        self._entries, self._steps, self._listed = family._entries(), 0, list[Entry]()

    def standing(self, n: int, most: int) -> Iterator[tuple[int, Entry]]:
        """The first ``most`` members, less those struck out, each with its number from 1."""
        for m in range(1, most + 1):
            while len(self._listed) < m and self._steps < n:
                self._listed += filter(None, [next(self._entries, None)])
                self._steps += 1
            if len(self._listed) < m:
                return
            if self._listed[m - 1].struck_at(n) > n:
                yield m, self._listed[m - 1]


def _spelled(x: Encoded, speller: StringPmf) -> tuple[Encoded, Ints]:
    """Strings as one sequence of tokens, and where each ends. A program for either is one for the
    other, but the machine's search cannot look inside a symbol."""
    strings = [(*string, _END) for string in speller._split(x[0])[0]]
    stream = list(map(strings.__getitem__, x[1].tolist()))
    return encode(itertools.chain.from_iterable(stream)), np.cumsum(list(map(len, stream)))


def _first_symbols(models: list[Model]) -> list[Outcome]:
    """The models' symbols, which programs may take as given and need not spell."""
    listed = (list(itertools.islice(m.outcomes(), WIDEST + 1)) for m in models)
    return list({symbol: None for own in listed if len(own) <= WIDEST for symbol in own})
