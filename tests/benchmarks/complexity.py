"""Bounds on well-known sequences, and the speed targets: python -m tests.benchmarks.complexity"""

import bz2
import lzma
import time
import zlib
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from pyident import _core
from pyident.kolmogorov import coding_theorem, complexity
from pyident.programs import Program
from pyident.programs.tables import NOTHING
from tests.benchmarks.timing import peak_megabytes, side_by_side
from tests.kolmogorov.sequences import DESIGNED, HELD_OUT, coin
from tests.reference.programs import value

FIRST, PROGRAMS, INPUTS, STEPS = 10**6, 200_000, range(32), 100


def compressed(x):
    """The best of three compressors, on the characters and on packed bits."""
    packed = [np.packbits([c == max(x[:99]) for c in x]).tobytes()] * (len(set(x)) == 2)
    return min(8 * len(m.compress(raw)) for m in (zlib, lzma, bz2) for raw in [x.encode(), *packed])


def report(name, x):
    start, found = time.perf_counter(), complexity(x)
    seconds = time.perf_counter() - start
    print(f"  {name:32}{found.bits:>10,} {compressed(x):>10,} {seconds:5.1f} s  {found.decoder}")


def plainly(count):
    """A sample of the same ranks."""
    nodes = (Program.unrank(FIRST + i)._node for i in range(0, PROGRAMS, PROGRAMS // count))
    return [[value(node, n, steps=STEPS) for n in INPUTS] for node in nodes]


def natively(threads):
    scene, inputs = _core.Scene(NOTHING, 1, NOTHING), [(n, 0, 0) for n in INPUTS]
    return _core.tabulate(FIRST, PROGRAMS, scene, inputs, STEPS, threads)


def cost_of(n):
    """Seconds, and megabytes beyond those of a small call, in a fresh process."""
    x = b"".join(coin(10**5, seed=seed).encode() for seed in range(n // 10**5)).decode()
    complexity(x[:20])
    before, start = peak_megabytes(), time.perf_counter()
    complexity(x)
    return time.perf_counter() - start, peak_megabytes() - before


def main():
    print("Bits for 10^6 symbols, and by the best compressor")
    coins = {"fair coin": coin, "Bernoulli(1/3)": partial(coin, p=1 / 3)}
    for name, make in (coins | DESIGNED | HELD_OUT).items():
        report(name, make(10**6))
    ones = coin(10**6, 1 / 3).count("1")
    print(f"  The ideal length of Bernoulli(1/3): {10**6 * np.log2(3) - 10**6 + ones:,.0f}")
    for path in sorted(Path("../shared/data/runs").glob("*.[td][xa]t")):
        report(path.name, "".join(path.read_text().split()))

    print("Enumerating and evaluating programs, against plain Python (target: 200 times)")
    for threads in 1, 2:
        ours, theirs = side_by_side(partial(natively, threads), partial(plainly, 2000), 5)
        ratio = theirs * PROGRAMS / 2000 / ours
        print(f"  {threads} threads: {PROGRAMS / ours:,.0f} programs a second, {ratio:.0f} times")

    x = coin(10**6)
    ours, theirs = side_by_side(partial(complexity, x), partial(lzma.compress, x.encode()), 5)
    print(f"10^6 flips, against lzma (target: at most 3): {ours:.2f} s, ratio {ours / theirs:.2f}")
    with get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for n in 10**6, 10**7:
            print("  {:,} flips: {:.2f} s, {:.0f} MB".format(n, *pool.apply(cost_of, [n])))

    for states in 4, 5:
        start, counts = time.perf_counter(), coding_theorem(states)
        print(f"Machines of {states} states: {time.perf_counter() - start:.1f} s, {counts}")


if __name__ == "__main__":
    main()
