"""Hidden Markov models with simple fractions, and sources that need no hidden states."""

from pyident import ContextTree, HiddenMarkovModel, MarkovChain, UnifilarMachine


def of_rows(moves, emissions, start=None):
    tables = (
        {i: dict(enumerate(row)) for i, row in enumerate(rows)} for rows in (moves, emissions)
    )
    return HiddenMarkovModel(*tables, initial=start and dict(enumerate(start)))


MODELS = {
    "casino": of_rows([[19, 1], [1, 9]], [[1] * 6, [1, 1, 1, 1, 1, 5]]),
    "2 states, weak": of_rows([[2, 1], [1, 3]], [[2, 1], [1, 2]]),
    "3 states": of_rows([[8, 1, 1], [1, 3, 1], [0, 1, 3]], [[6, 1, 1], [1, 3, 1], [1, 1, 4]]),
    "4 states": of_rows(
        [[3, 1, 0, 0], [0, 2, 1, 0], [0, 0, 4, 1], [1, 1, 0, 2]],
        [[2, 1, 0, 0], [1, 3, 1, 0], [0, 1, 6, 1], [1, 0, 1, 4]],
    ),
}
SEEN = {
    "die": of_rows([[1]], [[1] * 6]),
    "chain": MarkovChain({0: {0: 8, 1: 1, 2: 1}, 1: {0: 1, 1: 3, 2: 1}, 2: {1: 1, 2: 3}}),
    "tree": ContextTree({(0,): {0: 3, 1: 1}, (0, 1): {0: 1, 1: 1}, (1, 1): {0: 1, 1: 4}}),
    "even process": UnifilarMachine({"A": {0: (1, "A"), 1: (1, "B")}, "B": {1: (1, "A")}}),
}
