"""Reachability and order in a directed graph, which is given as each node's successors."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from typing import TypeVar

_Node = TypeVar("_Node", bound=Hashable)


def backward(edges: Mapping[_Node, Iterable[_Node]]) -> dict[_Node, list[_Node]]:
    before: dict[_Node, list[_Node]] = {node: [] for node in edges}
    for node, successors in edges.items():
        for following in successors:
            before[following].append(node)
    return before


def closure(
    roots: Iterable[_Node],
    following: Callable[[_Node], Iterable[_Node]],
    known: set[_Node] | None = None,
) -> list[_Node]:
    """The roots and all that they lead to, breadth first.

    It does not enter the ``known`` nodes, and adds to them what it finds.
    """
    known = set() if known is None else known
    known.update(order := list(dict.fromkeys(roots)))
    for node in order:
        for other in following(node):
            if other not in known:
                known.add(other)
                order.append(other)
    return order


def topological(edges: Mapping[_Node, Collection[_Node]]) -> list[_Node]:
    """The nodes that no cycle leads to, each before its successors (Kahn's algorithm)."""
    entering = dict.fromkeys(edges, 0)
    for successors in edges.values():
        for following in successors:
            entering[following] += 1
    order = [node for node in edges if not entering[node]]
    for node in order:
        for following in edges[node]:
            entering[following] -= 1
            if not entering[following]:
                order.append(following)
    return order


def reaching_all(edges: Mapping[_Node, Iterable[_Node]]) -> set[_Node]:
    """The nodes that lead to every node."""
    # If any does, the last one to start a flood does.
    flooded: set[_Node] = set()
    for node in edges:
        if node not in flooded:
            closure([root := node], edges.__getitem__, flooded)
    if len(closure([root], edges.__getitem__)) < len(edges):
        return set()
    return set(closure([root], backward(edges).__getitem__))
