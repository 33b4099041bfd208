"""The testing kit on AALpy's RPNI and Alergia: python -m tests.benchmarks.aalpy_learners

Give ``rpni``, ``alergia`` or ``graphs`` to run only that part.
"""

import itertools
import sys
from collections import Counter
from functools import partial
from importlib.metadata import version

from pyident import families
from pyident.testing import check_language_learner, check_learner, regular_languages
from tests.testing.aalpy_adapters import SOURCES, Alergia, graph_of, learnt_graph, rpni

SEEDS, STREAMS, SIZES, EPS = 5, 100, (100, 1000, 10_000, 100_000), (0.05, "auto")


def report(title, check):
    failures = []
    for seed in range(SEEDS):
        try:
            check(seed=seed)
        except AssertionError as failure:
            failures.append(str(failure))
    print(f"{title}: passed on {SEEDS - len(failures)} of {SEEDS} seeds")
    print(*failures[:1], sep="\n", end="\n\n", flush=True)


def on_rpni():
    for algorithm, informant in itertools.product(("gsm", "classic"), (True, False)):
        learner = partial(rpni, algorithm=algorithm)
        check = partial(check_language_learner, learner, regular_languages(), informant=informant)
        report(f"RPNI ({algorithm}) on {'informants' if informant else 'texts'}", check)


def on_alergia():
    family = families.Listed(list(SOURCES.values()))
    for eps in EPS:
        report(f"Alergia, eps={eps}", partial(check_learner, partial(Alergia, eps=eps), family))


def graphs():
    print(f"Wrong graphs in {STREAMS} streams, by whether they have more states than the true one")
    for name, source in SOURCES.items():
        truth, wrong = graph_of(source), {key: Counter() for key in itertools.product(EPS, SIZES)}
        for seed in range(STREAMS):
            strings = source.sample(SIZES[-1], seed=seed)
            for (eps, n), counts in wrong.items():
                if (graph := learnt_graph(strings[:n], eps)) != truth:
                    counts["more" if len(graph) > len(truth) else "no more"] += 1
        for (eps, n), counts in wrong.items():
            print(f"  {name}, eps={eps}, n={n:,}: {dict(counts) or 0}", flush=True)


if __name__ == "__main__":
    print(f"AALpy {version('aalpy')}\n")
    parts = {"rpni": on_rpni, "alergia": on_alergia, "graphs": graphs}
    for part in sys.argv[1:] or parts:
        parts[part]()
