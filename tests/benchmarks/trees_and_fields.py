"""The figures in docs/context-trees.md and docs/random-fields.md, in CPU seconds.

python -m tests.benchmarks.trees_and_fields
"""

import math
import subprocess
import sys
import time
from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np

from pyident import ContextTree, Draws, RandomField, Run, identify
from pyident.base.search import Budget
from pyident.families import ContextTrees, MarkovChains, RandomFields
from tests.benchmarks.timing import peak_megabytes

RUNS = Path(__file__).resolve().parents[3] / "shared" / "data" / "runs"
TREE = ContextTree({"b": {"a": 1, "b": 2}, "aa": {"a": 1, "b": 3}, "ba": {"a": 1, "b": 1}})
FIELD = RandomField((4, 4), {0: 2, 1: 3}, coupling=(2, "3/2"))


def timed(job, *arguments):
    start = time.process_time()
    return job(*arguments), time.process_time() - start


def posteriors():
    print("Posteriors: leaves, posterior, ln evidence")
    for name, depth in ("pewee", 10), ("sars_cov_2", 10), ("gene_s", 10), ("el_nino", 5):
        if (path := RUNS / f"{name}.txt").exists():
            found = ContextTrees(depth=depth).posterior(path.read_text().strip())
            ((leaves, probability),) = found.top(1)
            print(f"  {name:12} {len(leaves):3} {probability:.5f} {found.ln_evidence:.3f}")


def tree_searches():
    random = np.random.default_rng(0)
    runs = {
        "10^6 from a tree of 3 leaves": Run(TREE.sample(10**6, seed=0)),
        "10^6 of period 7": Run(("aaabbab" * 10**6)[: 10**6]),
        **{f"10^6 uniform on {k}": Run(random.integers(k, size=10**6)) for k in (2, 4, 27, 256)},
        "10^5 runs of 5": Run(random.integers(2, size=(10**5, 5))),
        "10^5 of 5,000 words": Run(random.zipf(1.3, size=10**5) % 5000),
    }
    print("Searches with an open alphabet: trees, chains, whether the best tree is proved")
    for name, run in runs.items():
        result, ours = timed(ContextTrees()._search, run, Budget())
        _, theirs = timed(MarkovChains()._search, run, Budget())
        print(f"  {name:30} {ours:5.2f} {theirs:5.2f} {result.floor >= result.cost}", flush=True)


def recovery(trials=60):
    """Each weight is drawn from the fractions with terms up to 4."""
    simple = sorted({Fraction(a, b) for a in range(1, 5) for b in range(1, 5)})
    print(f"Of {trials} 4x4 Ising fields: recovered, supported, wrongly supported, mean seconds")
    for n in 1000, 10_000, 100_000:
        random, tally = np.random.default_rng(0), Counter()
        for trial in range(trials):
            weight, across, down = (simple[i] for i in random.integers(len(simple), size=3))
            colours = {0: 1, 1: weight if trial % 2 else 1}
            field = RandomField((4, 4), colours, coupling=(across, down if trial % 3 else across))
            verdict, seconds = timed(
                identify, Draws(field.sample(n, seed=trial)), RandomFields([0, 1])
            )
            right, sure = verdict.model == field, verdict.status == "supported"
            tally.update(right=right, sure=sure, wrong=sure and not right, seconds=seconds)
        shown = f"{tally['right']:3} {tally['sure']:3} {tally['wrong']:3}"
        print(f"  {n:7,} images {shown} {tally['seconds'] / trials:.2f}", flush=True)


def large_fields():
    print("10,000 images of a larger field: recovered, status, seconds")
    for shape, colours in ((8, 8), [2, 3]), ((12, 12), [2, 3]), ((6, 6), [1, 2, 2, 3]):
        field = RandomField(shape, dict(enumerate(colours)), coupling=(2, "3/2"))
        draws = Draws(field.sample(10_000, seed=0))
        verdict, seconds = timed(identify, draws, RandomFields(range(len(colours))))
        found = f"{verdict.model == field} {verdict.status} {seconds:.2f}"
        print(f"  {shape} in {len(colours)} colours {found}")


def one_size(kind, n):
    """In a process of its own, for its peak memory."""
    if kind == "tree":
        data, family = Run(np.array(TREE.sample(n, seed=0))), ContextTrees()
    else:
        data, family = Draws(FIELD.sample(n, seed=0)), RandomFields()
    print(timed(identify, data, family)[1], peak_megabytes())


def scaling():
    print("identify at ten times the data: seconds, and the process's peak MB")
    for kind, sizes in ("tree", (10**5, 10**6, 10**7)), ("field", (10**4, 10**5, 10**6)):
        for n in sizes:
            command = [sys.executable, "-m", __spec__.name, kind, str(n)]
            seconds, peak = map(float, subprocess.check_output(command).split())
            print(f"  {kind:6} 10^{round(math.log10(n))} {seconds:6.2f} {peak:6.0f}", flush=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        one_size(sys.argv[1], int(sys.argv[2]))
    else:
        for part in posteriors, tree_searches, recovery, large_fields, scaling:
            part()
