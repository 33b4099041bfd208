"""Hypothesis strategies. Each shrinks toward few outcomes, small weights and short lists."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeVar

from automata.fa.dfa import DFA

from pyident.base.categorical import Categorical
from pyident.base.measure import Measure
from pyident.base.model import Model, as_model, is_like
from pyident.base.pmf import Pmf
from pyident.data.outcomes import Outcome, as_alphabet
from pyident.families.chains import MarkovChain, graph
from pyident.families.listed import CoListed, Listed
from pyident.gold.languages import Language, as_language, as_letters, canonical, partial_dfa
from pyident.gold.presentations import informant, text
from pyident.support.errors import InputError
from pyident.support.rationals import as_whole
from pyident.support.steps import Steps

try:
    from hypothesis import strategies as st
except ModuleNotFoundError as error:
    error.add_note(
        'The strategies need Hypothesis. In a clone of pyident: pip install ".[testing]"'
    )
    raise

Alphabet = Iterable[Any] | None
T = TypeVar("T")


def _alphabets(alphabet: Alphabet, most: int) -> st.SearchStrategy[tuple[Outcome, ...]]:
    if alphabet is not None:
        return st.just(as_alphabet(alphabet))
    return st.integers(2, most).map(lambda size: tuple(range(size)))


def _rows(alphabet: Sequence[Outcome], most: int, least: int = 0) -> st.SearchStrategy[Categorical]:
    """Rows on the alphabet. All weights 0 mean the first outcome, so that none is filtered out."""
    weights = st.tuples(*[st.integers(least, most)] * len(alphabet))
    return weights.map(
        lambda row: Categorical(
            dict(zip(alphabet, row, strict=True)) if any(row) else {alphabet[0]: 1}
        )
    )


def _weight(most: int) -> int:
    return as_whole(most, "max_weight", 1, 10**9)


def pmfs(alphabet: Alphabet = None, *, max_weight: int = 6) -> st.SearchStrategy[Categorical]:
    """Rational pmfs on the alphabet, or on the first two to five natural numbers.

    >>> from hypothesis import find
    >>> find(pmfs("HT"), lambda coin: 0 < coin.prob("H") < coin.prob("T"))
    Categorical({'H': 1, 'T': 2})
    """
    most = _weight(max_weight)
    return _alphabets(alphabet, 5).flatmap(lambda symbols: _rows(symbols, most))


def ergodic_chains(
    alphabet: Alphabet = None, *, order: int = 1, max_weight: int = 4
) -> st.SearchStrategy[MarkovChain]:
    """Irreducible, aperiodic chains. A state that cannot come back is left out."""
    most, order = _weight(max_weight), as_whole(order, "a chain's order", 0, 8)

    @st.composite
    def chains(draw: st.DrawFn) -> MarkovChain:
        symbols = draw(_alphabets(alphabet, 3))
        table = {s: draw(_rows(symbols, most)) for s in itertools.product(symbols, repeat=order)}
        # If every state can give the first symbol, the chain has one closed class, with a loop.
        if not (closed := graph.sink(table)) or not graph.is_ergodic({s: table[s] for s in closed}):
            table = {s: Categorical({symbols[0]: 1, **row._weights}) for s, row in table.items()}
        closed = graph.sink(table)
        return MarkovChain._of({state: row for state, row in table.items() if state in closed})

    return chains()


@dataclass(frozen=True)
class Urn(Measure):
    """A Pólya urn: each ball that is drawn goes back with another of its kind."""

    balls: tuple[tuple[Outcome, int], ...]

    def outcomes(self) -> Iterator[Outcome]:
        return (symbol for symbol, _ in self.balls)

    def prob(self, x: Any) -> Fraction:
        counts = [(tuple(x).count(s), k) for s, k in self.balls]
        total = sum(dict(self.balls).values())
        ways = math.prod(math.perm(k + count - 1, count) for count, k in counts)
        foreign = sum(count for count, _ in counts) < len(x)
        return Fraction(0 if foreign else ways, math.perm(total + len(x) - 1, len(x)))

    def approx(self, x: Any, eps: Fraction) -> Fraction:
        return self.prob(x)


@dataclass(frozen=True)
class Rota(Measure):
    """A measure whose pmfs take turns, so the bias depends on the position."""

    rows: tuple[Categorical, ...]

    def outcomes(self) -> Iterator[Outcome]:
        return iter(as_alphabet({x for row in self.rows for x in row.outcomes()}))

    def prob(self, x: Any) -> Fraction:
        pairs = list(zip(itertools.cycle(self.rows), x))
        above = math.prod(row._weights.get(symbol, 0) for row, symbol in pairs)
        return Fraction(above, math.prod(row._denominator for row, _ in pairs))

    def approx(self, x: Any, eps: Fraction) -> Fraction:
        return self.prob(x)


def measures(alphabet: Alphabet = None, *, max_weight: int = 4) -> st.SearchStrategy[Measure]:
    """Chains of order up to 2, pmfs that take turns, and Pólya urns."""
    most = _weight(max_weight)

    def on(symbols: tuple[Outcome, ...]) -> st.SearchStrategy[Measure]:
        orders = st.integers(0, 2 if len(symbols) <= 4 else 1)
        chains = orders.flatmap(lambda k: ergodic_chains(symbols, order=k, max_weight=most))
        rotas = st.lists(_rows(symbols, most), min_size=2, max_size=4).map(tuple).map(Rota)
        balls = st.tuples(*(st.tuples(st.just(x), st.integers(1, most)) for x in symbols))
        return st.one_of(chains, rotas, balls.map(Urn))

    return _alphabets(alphabet, 3).flatmap(on)


def _as_strategy(models: Model | st.SearchStrategy[Model]) -> st.SearchStrategy[Model]:
    return models if isinstance(models, st.SearchStrategy) else st.just(as_model(models))


def streams(
    models: Model | st.SearchStrategy[Model], *, min_size: int = 1, max_size: int = 200
) -> st.SearchStrategy[list[Any]]:
    """Samples of a model, or of one that a strategy draws."""
    sizes, seeds = st.integers(min_size, max_size), st.integers(0, 2**32)
    return st.builds(lambda m, n, seed: m.sample(n, seed=seed), _as_strategy(models), sizes, seeds)


@dataclass(frozen=True)
class Hanging(Pmf):
    """A candidate that never halts."""

    def approx_steps(self, x: Any, eps: Fraction) -> Steps[Fraction]:
        while True:
            yield

    def approx(self, x: Any, eps: Fraction) -> Fraction:
        return self._approx_by_steps(x, eps)


class _Listed(Listed):
    """A list that shows its steps, so that a failing example can be read."""

    def __repr__(self) -> str:
        return f"Listed({list(self._models)})"


class _CoListed(CoListed):
    def __repr__(self) -> str:
        return f"CoListed({list(self._models)}, {list(self._struck)})"


def _delayed(draw: st.DrawFn, items: Iterable[Any], most: int) -> list[Any]:
    delays = st.integers(0, as_whole(most, "max_delay", 0, 10**6))
    return [step for item in items for step in [*[None] * draw(delays), item]]


def _with_repeats(
    draw: st.DrawFn, models: st.SearchStrategy[Model], truth: Model | None, most: int
) -> list[Model]:
    if not isinstance(models, st.SearchStrategy):
        raise InputError("a list draws its models from a strategy, such as pmfs()")
    listed = draw(st.lists(models, min_size=truth is None, max_size=most - (truth is not None)))
    if truth is not None:
        listed.insert(draw(st.integers(0, len(listed))), as_model(truth))
    for repeated in draw(st.lists(st.sampled_from(listed), max_size=most - len(listed))):
        listed.insert(draw(st.integers(0, len(listed))), repeated)
    return listed


def ce_lists(
    models: st.SearchStrategy[Model],
    *,
    containing: Model | None = None,
    max_size: int = 8,
    max_delay: int = 20,
) -> st.SearchStrategy[Listed]:
    """Lists with repeats and delays. ``containing`` is a truth that each of them holds."""

    @st.composite
    def lists(draw: st.DrawFn) -> Listed:
        return _Listed(_delayed(draw, _with_repeats(draw, models, containing, max_size), max_delay))

    return lists()


def coce_lists(
    models: st.SearchStrategy[Model],
    *,
    containing: Model | None = None,
    max_size: int = 8,
    max_delay: int = 200,
) -> st.SearchStrategy[CoListed]:
    """Lists whose bad positions are struck out late, in any order.

    Among pmfs, a bad candidate may never halt. One position that holds ``containing`` stays.
    """

    @st.composite
    def lists(draw: st.DrawFn) -> CoListed:
        listed = _with_repeats(draw, models, containing, max_size)
        truth = containing or listed[0]
        kept = draw(st.sampled_from([i for i, m in enumerate(listed) if is_like(m, truth)]))
        others = [i for i in range(len(listed)) if i != kept]
        bad = draw(st.lists(st.sampled_from(others), unique=True)) if others else []
        for i in bad:
            if isinstance(listed[i], Pmf) and draw(st.booleans()):
                listed[i] = Hanging()
        struck = _delayed(draw, [i + 1 for i in bad], max_delay)
        return _CoListed(_delayed(draw, listed, min(max_delay, 20)), struck)

    return lists()


def regular_languages(
    alphabet: Iterable[str] = "ab", *, max_states: int = 3
) -> st.SearchStrategy[DFA]:
    """Regular languages that are not empty, as minimal DFAs without a dead state.

    >>> from hypothesis import find
    >>> dfa = find(regular_languages("a"), lambda dfa: "a" in dfa and "aa" not in dfa)
    >>> len(dfa.states)
    2
    """
    letters, most = sorted(as_letters(alphabet)), as_whole(max_states, "max_states", 1, 100)

    @st.composite
    def languages(draw: st.DrawFn) -> DFA:
        rows: dict[int, dict[str, int]] = {0: {}}
        for state in itertools.takewhile(rows.__contains__, itertools.count()):
            for letter in letters:
                # 0 is no edge. A new state is made by an edge into it, so that all are reached.
                if choice := draw(st.integers(0, min(len(rows) + 2, most))):
                    rows[state][letter] = min(choice - 1, len(rows))
                    rows.setdefault(rows[state][letter], {})
        finals = {state for state in rows if draw(st.booleans())} or {len(rows) - 1}
        return canonical(partial_dfa(set(letters), rows, finals))

    return languages()


def _beginnings(
    present: Callable[[DFA, int], Iterator[T]],
    languages: Language | st.SearchStrategy[Language],
    covering: int,
    max_size: int,
) -> st.SearchStrategy[list[T]]:
    most = as_whole(max_size, "max_size", 1, 1000)
    least = as_whole(covering, "covering", 0, most)
    if not isinstance(languages, st.SearchStrategy):
        languages = st.just(as_language(languages))

    def of(language: DFA) -> st.SearchStrategy[list[T]]:
        first = list(dict.fromkeys(present(language, 2 * most)))
        more = st.lists(st.sampled_from(first), min_size=not least, max_size=most - least)
        return more.flatmap(lambda drawn: st.permutations(first[:least] + drawn))

    return languages.map(as_language).flatmap(of)


def texts(
    languages: Language | st.SearchStrategy[Language], *, covering: int = 0, max_size: int = 50
) -> st.SearchStrategy[list[str]]:
    """Beginnings of texts for a language, or for one that a strategy draws.

    Each holds the language's first ``covering`` words, in any order and among others.

    >>> from hypothesis import find
    >>> find(texts({"a", "b", "c"}), lambda words: len(set(words)) > 1)
    ['a', 'b']
    """
    return _beginnings(text, languages, covering, max_size)


def informants(
    languages: Language | st.SearchStrategy[Language], *, covering: int = 0, max_size: int = 50
) -> st.SearchStrategy[list[tuple[str, bool]]]:
    """Beginnings of informants, each of which labels the first ``covering`` words of all."""
    return _beginnings(informant, languages, covering, max_size)
