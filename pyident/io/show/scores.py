"""How well a model predicts held-out data: bits per symbol, and perplexity."""

import math
from typing import NamedTuple

from pyident.base.model import Model
from pyident.data.kinds import Corpus, Data, Run
from pyident.support.words import plural


class Score(NamedTuple):
    bits: float
    symbols: int  # of a run; a corpus's tokens and ends of strings; or draws
    bits_per_symbol: float
    perplexity: float


def score(model: Model, data: Data) -> Score:
    bits, symbols = max(0 - model.log2prob(data), 0.0), data.n
    if isinstance(data, Corpus):
        symbols += sum(len(string) * count for string, count in data._counts.items())
    each = bits / symbols
    return Score(bits, symbols, each, 2**each if each < 1024 else math.inf)


def said(found: Score, data: Data) -> str:
    if found.bits == math.inf:
        return "Score: infinitely many bits, as the model gives some of this data probability 0."
    unit = "symbol" if isinstance(data, Run | Corpus) else "draw"
    ends = ", counting the end of each string" * isinstance(data, Corpus)
    return (
        f"Score: {found.bits_per_symbol:.4f} bits per {unit}, perplexity {found.perplexity:.5g}"
        f" ({found.bits:,.1f} bits for {plural(found.symbols, unit)}{ends})."
    )
