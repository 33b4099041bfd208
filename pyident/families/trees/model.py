"""A context tree with rational probabilities."""

import math
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np

from pyident.base import contrasts
from pyident.base.categorical import Categorical, as_row
from pyident.base.chain import Markovian
from pyident.base.measure import as_run
from pyident.base.model import Canonical, Model
from pyident.base.saving import Document, outcome_to_json, pairs_from_json
from pyident.base.showing import Rows
from pyident.base.views import Visited
from pyident.data.kinds import Data
from pyident.data.outcomes import Outcome, as_outcome, in_order, show, sort_key
from pyident.data.tokens import are_characters
from pyident.data.transitions import Context, suffix, transitions
from pyident.drawing.diagram import Arrow, Diagram, Node
from pyident.drawing.pictures import Picture
from pyident.families.chains import graph
from pyident.families.chains.showing import latex_rows, show_row, show_table
from pyident.families.trees import moves
from pyident.families.trees.moves import inner_contexts
from pyident.support import limits
from pyident.support.arrays import Floats, Rng
from pyident.support.errors import InputError
from pyident.support.words import quote

_COMPARED_STATES = 4096


class ContextTree(Markovian, Canonical):
    """A mapping from contexts to the weights of the next symbol. The longest that matches applies.

    A context is a tuple of symbols, the oldest first; text of its characters; or one symbol. At the
    beginning of a run, where no context matches yet, all symbols are equally likely.

    >>> tree = ContextTree({"b": {"a": 1}, "aa": {"a": 1, "b": 3}, "ba": {"a": 1, "b": 1}})
    >>> tree.next("baa").prob("b")
    Fraction(3, 4)
    >>> tree.states
    (('a', 'a'), ('b',), ('b', 'a'))
    """

    _kind = "context_tree"

    def __init__(self, rows: Mapping[Any, Any]) -> None:
        if not isinstance(rows, Mapping) or not rows:
            raise InputError(f"expected a mapping from contexts to rows, not {quote(rows)}")
        limits.require(len(rows), limits.STATES, "leaves in a context tree")
        named = {key: as_row(row, f"the row of {quote(key)}") for key, row in rows.items()}
        symbols = {symbol for row in named.values() for symbol in row.outcomes()}
        given = {as_context(key, symbols): row for key, row in named.items()}
        if len(given) < len(rows):
            raise InputError("a context is given twice")
        limits.require(max(map(len, given)), limits.ORDER, "symbols in a context")
        self._grow(given, in_order(symbols.union(*given)))

    def _grow(self, given: Mapping[Context, Categorical], alphabet: tuple[Outcome, ...]) -> None:
        """Makes the least tree in which a context that splits has a child for every symbol."""
        splits = inner_contexts(given)
        limits.require(len(splits) * (len(alphabet) - 1), limits.STATES, "leaves in a context tree")
        uniform = Categorical._even(alphabet)
        leaves: dict[Context, Categorical] = {}
        beginnings: dict[Context, Categorical] = {}

        def visit(context: Context, row: Categorical | None) -> None:
            row = given.get(context, row)
            if context not in splits:
                if row is None:
                    raise InputError(f"no context matches after {quote(context)}")
                leaves[context] = row
                return
            children = [(x, *context) for x in alphabet]
            for child in children:
                visit(child, row)
            row = row or uniform
            if all(leaves.get(child) == row for child in children):
                leaves[context] = row
                for child in children:
                    del leaves[child]
            else:
                beginnings[context] = row

        visit((), None)
        self._leaves, self._beginnings = leaves, beginnings

    @classmethod
    def _of(
        cls,
        leaves: Mapping[Context, Categorical],
        beginnings: Mapping[Context, Categorical] | None = None,
    ) -> Self:
        """The tree of leaves that are complete and minimal. By default a run begins uniformly."""
        tree = cls.__new__(cls)
        tree._leaves = dict(leaves)
        uniform = Categorical._even(tree._alphabet)
        tree._beginnings = {**dict.fromkeys(inner_contexts(leaves), uniform), **(beginnings or {})}
        return tree

    @cached_property
    def _alphabet(self) -> tuple[Outcome, ...]:
        if () in self._leaves:
            return tuple(self._leaves[()].outcomes())
        return in_order({context[-1] for context in self._leaves})

    @cached_property
    def _order(self) -> int:
        return max(map(len, self._leaves))

    @property
    def order(self) -> int:
        """The length of the longest context."""
        return self._order

    @cached_property
    def states(self) -> tuple[Context, ...]:
        """The contexts at the leaves, in sorted order."""
        return tuple(sorted(self._leaves, key=sort_key))

    def row(self, context: Any) -> Categorical:
        """The distribution of the symbol after these symbols."""
        row = self._row(as_context(context, self._alphabet))
        if row is None:
            raise InputError(f"no context matches after {quote(context)}")
        return row

    def outcomes(self) -> Iterator[Outcome]:
        return iter(self._alphabet)

    def is_ergodic(self) -> bool:
        """Whether the chain with the same moves is irreducible and aperiodic."""
        if (table := moves.reached(self, limits.STATES)) is None:
            raise limits.past(limits.STATES, "too many states in a chain")
        return graph.is_ergodic(moves.lasting(self._leaves, self._match, table))

    def to_dot(self) -> str:
        """The tree as a Graphviz graph. Each edge goes one symbol further back."""
        return self._diagram().to_dot()

    def _diagram(self) -> Diagram:
        contexts = sorted([*self._beginnings, *self._leaves], key=lambda c: sort_key(c[::-1]))
        names = {context: f"n{i}" for i, context in enumerate(contexts)}
        nodes = [
            Node(name, show_row(self._leaves, c), "box")
            if c in self._leaves
            else Node(name, shape="point")
            for c, name in names.items()
        ]
        arrows = [Arrow(names[c[1:]], name, show(c[0])) for c, name in names.items() if c]
        return Diagram(nodes, arrows, "each arrow goes one symbol further back")

    def _shown_rows(self) -> Rows:
        return {context: self._leaves[context]._chances() for context in self.states}

    def _picture(self) -> Picture:
        return self._diagram() if self.order else super()._picture()

    def _match(self, history: Context) -> Context:
        """The leaf that the history ends in, unless it is too short or has a foreign symbol."""
        length = 0
        while length < len(history) and suffix(history, length) in self._beginnings:
            length += 1
        return suffix(history, length)

    def _row(self, context: Context) -> Categorical | None:
        match = self._match(context)
        return self._leaves.get(match) or self._beginnings.get(match)

    def log2prob(self, data: Any) -> float:
        return 0 - float(self.surprisal(data).sum())

    def surprisal(self, data: Any) -> Floats:
        """The bits that each symbol takes, given the symbols before it."""
        # They are found leaf by leaf, as a deep tree meets far too many full-length contexts.
        run = as_run(data)
        codes, size = run._codes, len(run._symbols)
        past = np.arange(run.n) - np.repeat([0, *run._ends[:-1]], np.diff(run._ends, prepend=0))
        bits = np.full(run.n, math.inf)
        waiting: list[tuple[Context, Any]] = [((), np.arange(run.n))]
        while waiting:
            context, places = waiting.pop()
            if context in self._beginnings:
                deeper = past[places] > len(context)
                rest, places = places[deeper], places[~deeper]
                before = codes[rest - len(context) - 1].astype(np.min_scalar_type(size))
                present, counts = np.unique(before, return_counts=True)
                parts = np.split(rest[np.argsort(before, kind="stable")], counts.cumsum()[:-1])
                children = ((run._symbols[code], *context) for code in present.tolist())
                waiting += zip(children, parts, strict=False)
            if len(places) and (row := self._row(context)):
                bits[places] = 0 - row._log2(run._symbols)[codes[places]]
        return bits

    def _sample(self, n: int, random: Rng) -> list[Any]:
        # A node is a stream of symbols and, unless it is a leaf, a node for each symbol before it.
        rows = {**self._beginnings, **self._leaves}
        nodes: dict[Context, Any] = {
            context: (r._stream(random), {}) for context, r in rows.items()
        }
        for context, node in nodes.items():
            if context:
                nodes[context[1:]][1][context[0]] = node
        sequence: list[Any] = []
        for end in range(n):
            stream, children = nodes[()]
            while children and end:
                stream, children = children[sequence[end := end - 1]]
            sequence.append(next(stream))
        return sequence

    @cached_property
    def _chain_rows(self) -> graph.Table | None:
        return moves.reached(self, _COMPARED_STATES)

    def _finite_rows(self) -> graph.Table | None:
        return self._chain_rows

    @property
    def _row_count(self) -> int:
        return len(self._leaves)

    def _visits(self, data: Data) -> list[Visited]:
        """The counts by leaf, each of which stands for many contexts of the full length."""
        leaves: dict[Context, Counter[Outcome]] = {}
        for context, counts in transitions(data, self.order).rows.items():
            leaves.setdefault(self._match(context), Counter()).update(counts)
        return [Visited(leaf, self._row(leaf), counts) for leaf, counts in leaves.items()]

    @cached_property
    def _key(self) -> Hashable:
        return self._kind, frozenset(self._leaves.items()), frozenset(self._beginnings.items())

    def _identity(self) -> Hashable:
        return self._moves_key

    @cached_property
    def _moves_key(self) -> Hashable:
        if self._chain_rows is None:
            return self._kind, frozenset(self._leaves.items())
        table = graph.lowest(moves.lasting(self._leaves, self._match, self._chain_rows))
        return table.get(()) or frozenset(table.items())

    def _given(self) -> dict[Context, Categorical]:
        """Rows from which the constructor makes this tree."""
        rows = self._leaves
        if self._beginnings != ContextTree._of(rows)._beginnings:
            rows = {**self._beginnings, **rows}
        return {context: rows[context] for context in sorted(rows, key=sort_key)}

    def _fields(self) -> Document:
        rows = self._given().items()
        return {"rows": [[outcome_to_json(c), row._pairs()] for c, row in rows]}

    @classmethod
    def _from_fields(cls, fields: Document) -> Self:
        stored = pairs_from_json(fields["rows"])
        if not all(isinstance(context, tuple) for context in stored):
            raise InputError("a context is a list of symbols")
        return cls({c: Categorical._from_pairs(p) for c, p in stored.items()})

    def _contrast(self, guess: Model) -> str:
        if not isinstance(guess, ContextTree):
            return ""

        def first(contexts: set[Context]) -> str:
            least = min(contexts, key=lambda context: (len(context), sort_key(context)))
            return f"what comes before {contrasts.quoted(least)}" if least else "the last symbol"

        grown = self._beginnings.keys() - guess._beginnings.keys()
        pruned = guess._beginnings.keys() - self._beginnings.keys()
        shape = contrasts.joined(
            f"also depends on {first(grown)}" if grown else "",
            f"ignores {first(pruned)}" if pruned else "",
        )
        # Where one tree is deeper, its leaves tell the two apart.
        inner = self._beginnings.keys() | guess._beginnings.keys()
        rows = {
            c: (theirs._chances(), ours._chances())
            for c in dict.fromkeys(self.states + guess.states)
            if c not in inner and (theirs := self._row(c)) and (ours := guess._row(c))
            if theirs != ours
        }
        if not rows:
            return shape
        most = max(rows, key=lambda context: contrasts.distance(*rows[context]))
        said = f"after {contrasts.quoted(most)}, " * bool(most) + contrasts.shift(*rows[most])
        return f"{shape}: {said}" if shape else said + contrasts.elsewhere(len(rows) - 1, "context")

    def __str__(self) -> str:
        title = f"context tree of depth {self.order} with {len(self._leaves):,} leaves"
        return show_table(title, self._leaves)

    def __repr__(self) -> str:
        return f"ContextTree({ {context: row._weights for context, row in self._given().items()} })"

    def _latex(self) -> str:
        return latex_rows(self._leaves)


def as_context(key: Any, symbols: Collection[Outcome]) -> Context:
    """A key as a context. Text is split into characters if every symbol is one character."""
    context = as_outcome(key)
    if isinstance(context, tuple):
        return context
    if isinstance(context, str) and are_characters(symbols):
        return tuple(context)
    return (context,)
