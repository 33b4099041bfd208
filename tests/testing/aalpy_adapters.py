"""AALpy's RPNI and Alergia, in the shapes that the kit takes."""

from aalpy.learning_algs import run_Alergia, run_RPNI
from automata.fa.dfa import DFA

from pyident import Automaton

START, END = "^", "$"
SOURCES = {
    "a*": Automaton({0: {"a": (1, 0), None: 1}}),
    "(a|b)*": Automaton({0: {"a": (1, 0), "b": (1, 0), None: 1}}),
    "even a's": Automaton({0: {"a": (1, 1), "b": (1, 0), None: 2}, 1: {"a": (1, 0), "b": (1, 1)}}),
}


def rpni(sample, algorithm="gsm"):
    """A function from the examples of a text or an informant to a DFA."""
    labels = dict((x, True) if isinstance(x, str) else x for x in sample)
    data = [(tuple(word), member) for word, member in labels.items()]
    learnt = run_RPNI(data, "dfa", algorithm=algorithm, print_info=False)
    return DFA(
        states={state.state_id for state in learnt.states},
        input_symbols=set("".join(labels)),
        transitions={
            state.state_id: {letter: to.state_id for letter, to in state.transitions.items()}
            for state in learnt.states
        },
        initial_state=learnt.initial_state.state_id,
        final_states={state.state_id for state in learnt.states if state.is_accepting},
        allow_partial=True,
    )


def numbered(start, moves):
    """The graph's rows, with its states numbered so that isomorphic graphs are equal."""
    order, rows = [start], []
    for state in order:
        row = dict(sorted(moves(state).items()))
        order += [to for to in row.values() if to not in order]
        rows.append({letter: order.index(to) for letter, to in row.items()})
    return rows


def learnt_graph(strings, eps):
    # A Markov chain of AALpy's has one first symbol, and no end of its own.
    chain = run_Alergia([[START, *string, END] for string in strings], "mc", eps=eps)
    return numbered(chain.initial_state, lambda s: {to.output: to for to, _ in s.transitions})


def graph_of(automaton):
    """As Alergia should find it. Its states write a symbol, so each holds the last one too."""

    def moves(pair):
        if pair[0] == END:
            return {}
        row = automaton.row(pair[1]).items()
        return dict((END, (END, None)) if x is None else (x, (x, edge[1])) for x, edge in row)

    return numbered((START, 0), moves)


class Alergia:
    """Guesses the member that has Alergia's graph, so that its probabilities are not judged.

    It runs again whenever the stream has grown by a quarter.
    """

    def __init__(self, family, eps):
        self.members, self.eps = list(family), eps
        self.strings, self.due, self.guess = [], 20, None

    def observe(self, string):
        self.strings.append(string)
        if len(self.strings) >= self.due:
            graph, self.due = learnt_graph(self.strings, self.eps), 1.25 * self.due
            self.guess = next((m for m in self.members if graph_of(m) == graph), None)
