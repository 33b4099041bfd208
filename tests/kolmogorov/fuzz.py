"""Mutated programs and texts: python -m tests.kolmogorov.fuzz ROUNDS [SEED]

Each must give a result or an InputError. `tests/sanitize` runs this under the sanitizers.
"""

import json
import random
import sys
from collections import Counter
from pathlib import Path
from unittest import mock

from pyident import InputError, SimpleMeasure
from pyident.kolmogorov import complexity, run
from pyident.programs import Program
from pyident.support import limits

STORED = json.loads(Path(__file__).with_name("programs.json").read_text())
PIECES = [*"nxsy()[],:+-*%^019 ", "//", "**", "==", " if ", " else ", "lambda i", "loop(", "9" * 19]


def mutated(text, pieces, chance):
    for _ in range(chance.choice([1, 1, 2, 5])):
        start = min(chance.randrange(len(text) + 1), chance.randrange(2 * len(text) + 1))
        added = "".join(chance.choices(pieces, k=chance.choice([0, 1, 1, 3, 20])))
        text = text[:start] + added + text[start + chance.choice([0, 1, 1, 4]) :]
    return text


def decode(chance):
    item = chance.choice(STORED)
    run(mutated(item["program"], "01", chance), given=item["given"])


def parse(chance):
    text = str(Program.unrank(chance.getrandbits(chance.randrange(1, 80))))
    program = Program(mutated(text, PIECES, chance) if chance.random() < 0.7 else text)
    assert Program(str(program)) == Program.from_code(program.code) == program
    model = SimpleMeasure(program, "abc", steps=200)
    assert model.log2prob(model.sample(20, seed=0)) > -1e9


def search(chance):
    symbols = range(chance.choice([1, 2, 2, 3, 5, 300]))
    x = chance.choices(symbols, k=chance.randrange(40)) * chance.randrange(1, 9)
    x[chance.randrange(len(x) + 1) :] *= 2
    y = chance.choice([None, x[5:], chance.choices(range(9), k=20)])
    try:
        assert run(complexity(x, effort=0.01, given=y).program, given=y) == x
    except InputError as error:
        raise AssertionError(f"refused {x}") from error


def fuzz(rounds, seed):
    chance, ends = random.Random(seed), Counter()
    with mock.patch.multiple(limits, OUTPUT=20_000, PROGRAM_STEPS=5000):
        for _ in range(rounds):
            (trial,) = chance.choices([decode, parse, search], [70, 28, 2])
            try:
                trial(chance)
                ends[trial.__name__, "ran"] += 1
            except InputError:
                ends[trial.__name__, "refused"] += 1
    return ends


if __name__ == "__main__":
    print(sorted(fuzz(int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0).items()))
