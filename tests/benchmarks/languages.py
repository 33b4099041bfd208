"""What ``identify`` finds in formal languages: python -m tests.benchmarks.languages FOLDER

FOLDER holds Yang and Piantadosi's (2022) samples, as NAME-10000.txt and NAME-100000.txt. Each
guess is made on the smaller and judged on the larger. With ``--grammars`` it is made among
grammars alone. Further grammars are sampled here.
"""

import math
import sys
import time
from fractions import Fraction
from pathlib import Path

from pyident import Categorical, Corpus, Grammar, identify
from pyident.base.model import is_like
from pyident.families import Grammars
from pyident.io.read import read_data

OWN = {
    "brackets": {"S": {"( S ) S": 1, "[ S ] S": 1, "": 3}},
    "arithmetic": {
        "E": {"E + T": 1, "T": 3},
        "T": {"T * F": 1, "F": 3},
        "F": {"( E )": 1, "x": 2, "y": 2},
    },
    "ambiguous sums": {"E": {"E + E": 1, "E * E": 1, "( E )": 1, "x": 5}},
    "palindromes": {"S": {"a S a": 2, "b S b": 2, "c S c": 2, "a": 1, "b": 1, "c": 1, "": 1}},
    "dangling else": {
        "S": {"if C then S": 1, "if C then S else S": 1, "while C do S": 1, "x": 4},
        "C": {"b": 3, "not C": 1, "( C and C )": 1},
    },
    "nested values": {
        "V": {"n": 3, "s": 2, "[ L ]": 1, "[ ]": 1, "{ M }": 1},
        "L": {"V": 2, "V , L": 1},
        "M": {"s : V": 2, "s : V , M": 1},
    },
    "sentences": {
        "S": {"NP VP": 1},
        "NP": {"D N": 3, "D A N": 1, "Ann": 1, "Bob": 1},
        "VP": {"sleeps": 2, "V NP": 3, "says that S": 1},
        "D": {"the": 2, "a": 1},
        "A": dict.fromkeys(["big", "old", "red"], 1),
        "N": dict.fromkeys(["dog", "cat", "bird", "child", "horse", "fox"], 1),
        "V": dict.fromkeys(["sees", "likes", "bites"], 1),
    },
}
_PUBLISHED = {
    "AnBn": {"S": {"a S b": 2, "a b": 1}},
    "AnB2n": {"S": {"a S b b": 2, "a b b": 1}},
    "Dyck": {"S": {"( S )": 1, "( ) S": 1, "( )": 1}},
    "XXR": {"S": {"a S a": 2, "b S b": 2, "a a": 1, "b b": 1}},
    "AnBmCmAn": {"S": {"a S a": 2, "a T a": 1}, "T": {"b T c": 2, "b c": 1}},
    "AnBmCn": {"S": {"a S c": 2, "a B c": 1}, "B": {"b B": 2, "b": 1}},
    "AnUAnBn": {"S": {"A": 1, "T": 1}, "A": {"a A": 2, "a": 1}, "T": {"a T b": 2, "a b": 1}},
    "AnBk": {"S": {"a S b": 2, "a b B": 1}, "B": {"b B": 2, "b": 1}},
    "English": {
        "S": {"NP VP": 1},
        "NP": {"n": 2, "d n": 2, "d AP n": 2, "NP p NP": 1},
        "AP": {"a": 5, "a AP": 1},
        "VP": {"v": 2, "v NP": 2, "v t S": 2, "VP p NP": 1},
    },
    "Even": {"S": {"W S": 2, "W": 1}, "W": {"a a": 2, "b": 3}},
    "GoldenMean": {"S": {"a": 1, "a B": 2, "B": 3}, "B": {"b S": 2, "b": 1}},
    "Reber": {
        "A": {"T B": 1, "V C": 1},
        "B": {"P B": 1, "T D": 1},
        "C": {"X C": 1, "V E": 1},
        "D": {"X C": 1, "S": 1},
        "E": {"P D": 1, "S": 1},
    },
}


def corpus(folder, name, size):
    return read_data(folder / f"{name}-{size}.txt", kind="corpus").data


def truths(folder):
    """Where a language is a list of words or strings, those are taken from its file."""
    found = {name: Grammar(rules) for name, rules in _PUBLISHED.items()}
    for name, size in ("Elman", 3), ("Saffran", 4):
        counts = corpus(folder, name, 100).counts
        words = map(tuple, sorted(counts, key=len)[:size])
        found[name] = Grammar({"S": {"W S": 2, "W": 1}, "W": dict.fromkeys(words, 1)})
    for name in "Gomez6", "Man":
        found[name] = Categorical(dict.fromkeys(corpus(folder, name, 10_000).counts, 1))
    strings, weights = corpus(folder, "BerwickPilato", 10_000).counts, {}
    for string in strings:  # equal odds at each branch
        branches = ({x[i : i + 1] for x in strings if x[:i] == string[:i]} for i in range(9))
        weights[string] = Fraction(1, math.prod(map(len, branches)))
    return found | {"BerwickPilato": Categorical(weights)}


def report(name, family, small, large, truth):
    start = time.process_time()
    verdict = identify(small, family)
    seconds, fit = time.process_time() - start, f"deficiency {verdict.deficiency:,.0f} bits"
    if truth:
        above = (truth.log2prob(large) - verdict.model.log2prob(large)) / large.n
        fit = f"{above:z.4f} bits above{', the truth' * is_like(verdict.model, truth)}"
    print(f"{name:15} {verdict.family:13} {verdict.status:10} {seconds:4.1f} s  {fit}", flush=True)


def main():
    family = Grammars() if "--grammars" in sys.argv else None
    folder = Path(sys.argv[1])
    for name, truth in (truths(folder) | dict.fromkeys(["ABAnBn", "AnBnCn", "XX"])).items():
        report(name, family, corpus(folder, name, 10_000), corpus(folder, name, 100_000), truth)
    for name in "XXR", "English":
        large = corpus(folder, name, 100_000)
        report(f"{name} x 10", family, large, large, truths(folder)[name])
    for name, rules in OWN.items():
        truth = Grammar(rules)
        small, large = (Corpus(truth.sample(n, seed=n)) for n in (10_000, 100_000))
        report(name, family, small, large, truth)


if __name__ == "__main__":
    main()
