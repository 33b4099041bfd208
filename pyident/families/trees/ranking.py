"""Context trees in order of cost, from the result of the kernel's recursion."""

import heapq
import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from pyident import _core

Path: TypeAlias = tuple[int, ...]  # a context, with each symbol as its place in the alphabet
SPLIT = -1


class Option(NamedTuple):
    cost: float  # of the cheapest subtree that begins so
    row: int  # which of the leaf's rows, or SPLIT


class Split(NamedTuple):
    children: dict[int, int]  # the node of each symbol that the data has before the context
    beginnings: dict[int, float]  # what follows where the context is a run's whole history
    guesses: float  # the bits of those


class Nodes:
    """The kernel's nodes by their contexts."""

    def __init__(self, recursion: "_core.TreeRecursion") -> None:
        self.recursion = recursion
        self._splits: dict[Path, Split] = {}

    def find(self, path: Path) -> int | None:
        """The context's node, or None if the data never visits it."""
        return self.split(path[1:]).children.get(path[0]) if path else 0

    def split(self, path: Path) -> Split:
        if path not in self._splits:
            node = self.find(path)
            found = ({}, {}, 0.0) if node is None else self.recursion.open(node)
            self._splits[path] = Split(*found)
        return self._splits[path]


def cheapest(
    options: Callable[[Path], Sequence[Option]], size: int
) -> Iterator[tuple[float, dict[Path, Option]]]:
    """Every tree with its cost, as the option taken at each of its contexts.

    A tree leads to those that agree with it up to some context, and take the next option there.
    """
    ordered = cache(lambda path: sorted(options(path)))
    ties = itertools.count()
    heap: list[tuple[float, int, dict[Path, int], Path, int]] = []
    heap += [(option.cost, next(ties), {(): -1}, (), 0) for option in ordered(())[:1]]
    while heap:
        cost, _, earlier, changed, settled = heapq.heappop(heap)
        ranks = {**earlier, changed: earlier.get(changed, 0) + 1}
        tree: dict[Path, Option] = {}
        waiting: list[Path] = [()]
        while waiting:
            known, rank = ordered(path := waiting.pop()), ranks.get(path, 0)
            if len(tree) >= settled and rank + 1 < len(known):
                later = cost + known[rank + 1].cost - known[rank].cost
                heapq.heappush(heap, (later, next(ties), ranks, path, len(tree)))
            tree[path] = known[rank]
            if known[rank].row == SPLIT:
                waiting += [(symbol, *path) for symbol in range(size)]
        yield cost, tree
