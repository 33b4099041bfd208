"""Languages and definitions for the tests, written plainly."""

import functools
import itertools

from automata.fa.dfa import DFA
from automata.fa.nfa import NFA


def regex(pattern, letters="ab"):
    return DFA.from_nfa(NFA.from_regex(pattern, input_symbols=set(letters)))


def all_words(length, letters="ab"):
    spelled = (itertools.product(letters, repeat=k) for k in range(length + 1))
    return ["".join(word) for word in itertools.chain.from_iterable(spelled)]


def dfa_of(edges, finals, start=0):
    states = {start, *finals, *(s for s, _, _ in edges), *(t for _, _, t in edges)}
    return DFA(
        states=states,
        input_symbols=set("ab"),
        transitions={state: {a: t for s, a, t in edges if s == state} for state in states},
        initial_state=start,
        final_states=set(finals),
        allow_partial=True,
    )


@functools.cache
def small_languages():
    """Every language over "ab" of up to two live states, without the empty one."""
    found = {}
    for targets in itertools.product([None, 0, 1], repeat=4):
        moves = zip([0, 0, 1, 1], "abab", targets, strict=True)
        edges = [edge for edge in moves if edge[2] is not None]
        for finals in [0], [1], [0, 1]:
            dfa = dfa_of(edges, finals)
            found.setdefault(frozenset(w for w in all_words(4) if w in dfa), dfa)
    return [dfa for words, dfa in found.items() if words]


def is_reversible(edges, finals, k):
    """Angluin's definition for an automaton: deterministic, and backwards with a lookahead of k."""
    states = {*finals, *(s for s, _, _ in edges), *(t for _, _, t in edges)}

    def leaders(state, k):
        if k == 0:
            return {""}
        return {v + a for s, a, t in edges if t == state for v in leaders(s, k - 1)}

    def ways_out(state):
        return {(a, t) for s, a, t in edges if s == state} | ({None} if state in finals else set())

    return len({(s, a) for s, a, _ in edges}) == len(edges) and not any(
        ways_out(p) & ways_out(q) and leaders(p, k) & leaders(q, k)
        for p, q in itertools.combinations(states, 2)
    )


def is_reversible_language(dfa, k):
    least = dfa.to_partial()
    edges = {(s, a, t) for s, t, a in least.iter_transitions()}
    return is_reversible(edges, least.final_states, k)


def partitions(items):
    if not items:
        yield {}
        return
    for blocks in partitions(items[1:]):
        for block in range(len(set(blocks.values())) + 1):
            yield {items[0]: block, **blocks}


def reversible_quotients(sample, k):
    """The languages of all the k-reversible ways to merge the sample's prefix tree."""
    prefixes = sorted({word[:i] for word in sample for i in range(len(word) + 1)})
    for block in partitions(prefixes):
        edges = {(block[p[:-1]], p[-1], block[p]) for p in prefixes if p}
        if is_reversible(edges, finals := {block[word] for word in sample}, k):
            yield dfa_of(edges, finals, block[""])
