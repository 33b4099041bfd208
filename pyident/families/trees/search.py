"""The best context trees, and the marginal likelihood of all of them."""

import bisect
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from pyident import _core
from pyident.base.categorical import Categorical
from pyident.base.search import TIE, Budget, Candidate, SearchResult, Structure
from pyident.coding import rows
from pyident.coding.codes import bits
from pyident.data.encoding import Symbols
from pyident.data.kinds import Run
from pyident.data.outcomes import Outcome
from pyident.data.transitions import Context, Transitions
from pyident.families.rational_pmfs import RationalPmfs
from pyident.families.trees.code import LARGER, ROOT, Code, named_bits
from pyident.families.trees.lifts import Lifts
from pyident.families.trees.model import ContextTree
from pyident.families.trees.ranking import SPLIT, Nodes, Option, Path, cheapest
from pyident.support import limits
from pyident.support.arrays import Codes, Ints
from pyident.support.information import entropy_bits, logdiffexp, logsumexp
from pyident.support.progress import report

_NAME = "ContextTrees"
_MARGIN, _FAR = 8, 64  # bits behind the best tree: up to which others are fitted, and listed
_STEPS = 4096
_ROUNDING = 0.01  # bits
_LARGE = 2048  # contexts; a larger tree gets one rival, and no marginal cost of its own

_Tree = dict[Path, Option]


def codes_in(run: Run, alphabet: Sequence[Outcome]) -> Codes:
    return Symbols(alphabet).translate(list(run._symbols))[run._codes]


def search_trees(
    sample: Run | Transitions, declared: Sequence[Outcome] | None, depth: int, budget: Budget
) -> SearchResult:
    found = RationalPmfs(declared)._search(sample, budget).plus(ROOT)
    candidates = [
        candidate._replace(model=ContextTree._of({(): candidate.model}), family=_NAME)
        for candidate in found.candidates
        if isinstance(candidate.model, Categorical)
    ]
    flat = replace(found, candidates=candidates)
    alphabet = tuple(sample.counts) if declared is None else declared
    depth = min(depth, sample.order) if isinstance(sample, Transitions) else depth
    if not depth or (declared is not None and len(alphabet) == 1):
        return flat
    header = ROOT - entropy_bits(sample.counts.values())
    header += named_bits(alphabet) if declared is None else 0
    if len(alphabet) > limits.TREE_SYMBOLS:
        return replace(flat, floor=min(flat.floor, header), rest=logsumexp([flat.rest, header]))
    if len(alphabet) == 1:  # only a larger alphabet can split, and then the first symbol is a guess
        larger = header + LARGER + 1
        return replace(
            flat, floor=min(flat.floor, larger), examined=logsumexp([flat.examined, larger])
        )
    is_open = declared is None
    found = _Search(sample, alphabet, is_open, depth, depth, budget, header).run(flat)
    order = max(_tree_of(candidate).order for candidate in found.candidates)
    if isinstance(sample, Run) and _is_too_deep(sample, order):
        deepest = bisect.bisect_left(range(order), True, key=partial(_is_too_deep, sample)) - 1
        return _Search(sample, alphabet, is_open, depth, deepest, budget, header).run(flat)
    return found


def _is_too_deep(run: Run, order: int) -> bool:
    """Whether the run has too many contexts of this length for a verdict, which counts them."""
    if min(run.n, 2 * len(run._symbols) ** order) > limits.TREE_CONTEXTS:
        try:
            _core.Tally(order, limits.TREE_CONTEXTS).count(run._codes, run._ends)
        except _core.TooManyStates:
            return True
    return False


class _Search:
    def __init__(
        self,
        sample: Run | Transitions,
        alphabet: Sequence[Outcome],
        is_open: bool,
        depth: int,
        deepest: int,
        budget: Budget,
        header: float,
    ) -> None:
        self._sample, self._alphabet, self._depth, self._budget = sample, alphabet, depth, budget
        self._is_open = is_open
        self._code = code = Code(len(alphabet))
        self._header = header
        self._offset = header - code.split  # the kernel charges the root like any other split
        report("context trees")
        self._kernel = _core.RationalTrees(
            *self._encoded(),
            len(alphabet),
            is_open,
            depth,
            deepest,
            code.leaf,
            code.split,
            code.cheapest_row,
            code.second_row,
            budget.effort,
        )
        self._nodes = Nodes(self._kernel.nodes)
        self._rows = cache(self._named_rows)
        self._named: dict[object, list[Categorical]] = {}  # by the counts

    def _encoded(self) -> tuple[Codes, Ints, list[int]]:
        sample = self._sample
        if isinstance(sample, Run):
            return codes_in(sample, self._alphabet), sample._ends, []
        index = {symbol: code for code, symbol in enumerate(self._alphabet)}
        cells = {(*c, x): count for c, row in sample.table.items() for x, count in row.items()}
        codes = np.array([index[symbol] for cell in cells for symbol in cell], np.int32)
        return codes, np.cumsum([len(cell) for cell in cells]), list(cells.values())

    def run(self, flat: SearchResult) -> SearchResult:
        budget = self._budget
        self._kernel.refine(
            flat.cost - self._offset,
            _MARGIN,
            min(budget.keep, 3),
            math.ceil(_STEPS * budget.effort),
            rows.evidence_work(len(self._alphabet), budget.effort) if budget.weigh else 0,
        )
        *_, every, larger = self._nodes.recursion.costs(0)
        larger += self._header + LARGER - math.log2(len(self._alphabet) + 1)
        larger = larger if self._is_open else math.inf
        total = self._offset + (self._weighed(()) if budget.weigh else self._kernel.fit(0)[3])
        trees, floor = self._best_trees(flat.cost, min(flat.floor, larger))

        candidates: list[Candidate] = []
        found = [*flat.candidates, *(candidate for candidate, _ in trees)]
        least = min(candidate.cost for candidate in found)
        known = set()
        for candidate in sorted(found, key=lambda candidate: max(candidate.cost, least + TIE)):
            full = len(candidates) == budget.keep or self._is_needless(candidate.cost, least, floor)
            if full or candidate.model._identity() in known:
                floor = min(floor, candidate.cost)
            else:
                known.add(candidate.model._identity())
                candidates.append(candidate)
        rest = logsumexp([flat.rest, logdiffexp(self._offset + every, total), larger])
        whole = SearchResult(candidates, floor, logsumexp([flat.examined, total]), rest)
        if not budget.weigh:
            return whole
        first = candidates[0]
        if trees and first is trees[0][0]:
            marginal, own, counted = self._marginal(first, trees[0][1])
            others = [flat.examined, logdiffexp(total, counted)]
        else:
            lifted = self._lifted(first)
            own = marginal = logsumexp([first.marginal, lifted])
            others = [logdiffexp(total, lifted)]
        return replace(
            whole,
            candidates=[first._replace(marginal=marginal), *candidates[1:]],
            structure=Structure(_description(_tree_of(first)), own, logsumexp(others)),
        )

    def _weighed(self, path: Path) -> float:
        """A lower bound on the marginal cost of the examined trees that split this context.

        On a long run, the kernel's work ends before every context has a bound on its rows. A leaf
        without one is charged only its entropy, so a tree that has such a leaf is not examined.
        """
        node = self._nodes.find(path)
        assert node is not None
        total = self._kernel.fit(node)[3]
        for code, child in self._nodes.split(path).children.items() if total < math.inf else ():
            leaf, split = self._nodes.recursion.costs(child)[0], self._kernel.fit(child)[3]
            total -= logsumexp([leaf, split])
            entropy = entropy_bits(map(int, self._kernel.rows(child)[0].values()))
            leaf = leaf if leaf > self._code.leaf + entropy + _ROUNDING else math.inf
            total += logsumexp(
                [leaf, self._weighed((code, *path)) if split < leaf + _FAR else split]
            )
            if total == math.inf:
                break
        return total

    def _is_needless(self, cost: float, best: float, floor: float) -> bool:
        """Whether a learner can do without a rival of this cost.

        It follows its rivals only to put off a search, which the floor decides.
        """
        return isinstance(self._sample, Transitions) and cost > max(best + TIE, floor)

    def _best_trees(self, best: float, floor: float) -> tuple[list[tuple[Candidate, _Tree]], float]:
        """The cheapest trees that split, and the floor lowered to hold for all other such trees."""
        keep = self._budget.keep
        found: list[tuple[Candidate, _Tree]] = []
        floor = min(floor, self._offset + self._kernel.fit(0)[2])
        for place, (cost, tree) in enumerate(cheapest(self._options, len(self._alphabet))):
            cost += self._offset
            if len(found) == (keep if len(tree) <= _LARGE else min(keep, 2)) or place == 3 * keep:
                return found, min(floor, cost)
            if self._is_needless(cost, best := min(best, cost), floor) or cost > best + _FAR:
                return found, min(floor, cost)
            # Such a tree describes a smaller one again, and is no rival to it.
            if cost > best + TIE and self._is_padded(tree):
                floor = min(floor, cost)
            else:
                found.append((Candidate(self._model(tree), cost, cost, _NAME), tree))
        return found, floor

    def _options(self, path: Path) -> list[Option]:
        if (node := self._nodes.find(path)) is None:
            return [Option(self._code.leaf + self._code.cheapest_row, 0)]
        costs, split, *_ = self._kernel.fit(node)
        options = [Option(self._code.leaf + cost, i) for i, cost in enumerate(costs) if path]
        return options + [Option(split, SPLIT)] * (split < math.inf)

    def _is_padded(self, tree: _Tree) -> bool:
        """Whether the tree has a split whose visited children are leaves with the same row."""
        for path in (path for path, option in tree.items() if option.row == SPLIT):
            children = [(code, *path) for code in self._nodes.split(path).children]
            if all(tree[child].row != SPLIT for child in children) and (
                len({self._rows(child)[tree[child].row] for child in children}) < 2
            ):
                return True
        return False

    def _named_rows(self, path: Path) -> list[Categorical]:
        alphabet = self._alphabet
        if (node := self._nodes.find(path)) is None:
            # Of two symbols, the one that leads away: an unvisited context is likely forbidden.
            given = alphabet if self._code.cheapest_is_uniform else [alphabet[1 - path[-1]]]
            return [Categorical._even(given)]
        counts, found = self._kernel.rows(node)
        if (key := tuple(counts.items())) in self._named:
            return self._named[key]
        places = np.argsort(np.argsort(list(counts.values()), kind="stable")).tolist()
        weights = ((*(row[i] for i in places), *row[len(places) :]) for row in found)
        best = rows.Best(list(zip(weights, self._kernel.fit(node)[0], strict=True)), math.inf)
        named = {alphabet[code]: int(count) for code, count in counts.items()}
        self._named[key] = [row for row, _ in rows.fit_row(named, alphabet, best)[0]]
        return self._named[key]

    def _context(self, path: Path) -> Context:
        return tuple(map(self._alphabet.__getitem__, path))

    def _model(self, tree: _Tree) -> ContextTree:
        leaves, beginnings = {}, {}
        for path, option in tree.items():
            if option.row != SPLIT:
                leaves[self._context(path)] = self._rows(path)[option.row]
                continue
            # Several runs may show that they do not begin uniformly.
            _, counts, guesses = self._nodes.split(path)
            if sum(counts.values()) * self._code.split > guesses + 1:
                weights = rows.best_weights(list(map(int, counts.values())))
                row = dict(zip(self._context(tuple(counts)), weights, strict=True))
                beginnings[self._context(path)] = Categorical._of(row)
        return ContextTree._of(leaves, beginnings)

    def _lifts(self, candidate: Candidate) -> Lifts:
        return Lifts(_tree_of(candidate), self._sample, self._alphabet, self._nodes, self._counts)

    def _counts(self, path: Path) -> bool:
        """Whether the examined evidence includes the trees that split this context."""
        node = self._nodes.find(path)
        return len(path) < self._depth if node is None else self._kernel.fit(node)[3] < math.inf

    def _lifted(self, first: Candidate) -> float:
        """The cost of the trees that split, and have this candidate's one row at every leaf."""
        row, code = _tree_of(first)._leaves[()], self._code
        if not set(self._alphabet).issuperset(row._weights):
            return math.inf
        counts = self._sample.counts
        data = -float(row._log2(list(counts)) @ np.array(list(counts.values()), float))
        own = code.leaf + bits(rows.row_prior(row, code.size))
        return self._offset + data + own + self._lifts(first).behind((), row)

    def _marginal(self, first: Candidate, tree: _Tree) -> tuple[float, float, float]:
        """The marginal cost of the tree's descriptions, and two bounds on that of its shape.

        The first is an upper bound, for all trees with this shape. The second is the part of the
        bound on the evidence that stands for those trees.
        """
        sums = np.full(3, first.cost)
        lifts = self._lifts(first)
        for path, (cost, row) in tree.items() if len(tree) <= _LARGE else ():
            if row == SPLIT:
                continue
            if (node := self._nodes.find(path)) is None:
                sums -= 0 if lifts.is_reached(path) else cost
                continue
            least, most, *_ = self._nodes.recursion.costs(node)
            lifted = cost + lifts.behind(path, self._rows(path)[row])
            sums += [logsumexp([part, lifted]) - cost for part in (cost, most, least)]
        marginal, own, counted = sums.tolist()
        return marginal, own, counted


def _tree_of(candidate: Candidate) -> ContextTree:
    assert isinstance(candidate.model, ContextTree)
    return candidate.model


def _description(tree: ContextTree) -> str:
    """The tree's structure in words. A full tree gets those of a chain of its order."""
    if not (order := tree.order):
        return "symbols are independent"
    memory = f"the last {order} symbols" if order > 1 else "the last symbol"
    if len(tree._leaves) == len(tree._alphabet) ** order:
        return f"the next symbol depends on {memory}"
    return f"the next symbol depends on which of {len(tree._leaves):,} contexts ends {memory}"
