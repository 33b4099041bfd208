"""Symbols in a row, cut into runs or strings."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyident.data.encoding import Indexed
from pyident.data.kinds import Corpus, Data, Run
from pyident.io.read.arrow import Mask
from pyident.io.read.request import Request, no_data
from pyident.support.words import plural


def as_sequences(symbols: Indexed, owners: NDArray[Any], kept: Mask, request: Request) -> Data:
    """A run or a string for each owner, such as a participant.

    ``owners`` has an entry for each place in the sequences, and never falls. ``symbols`` has one
    for each place that is ``kept``. What follows a gap is not known to follow what precedes it.
    """
    pieces = owners[kept]
    if request.wants_corpus:
        broken = np.unique(owners[~kept])
        whole = ~np.isin(pieces, broken)
        symbols, pieces = symbols[whole], pieces[whole]
        if len(broken):
            request.warn(f"Left out {plural(len(broken), 'string')} with a missing value.")
    elif not kept.all():
        pieces = pieces + np.cumsum(~kept)[kept]
        request.note("A run is cut where a value is missing, so no step spans a gap.")
    if not len(pieces):
        raise no_data()
    ends = np.append(np.flatnonzero(np.diff(pieces)) + 1, len(pieces))
    if not request.wants_corpus:
        return Run._cut(symbols, ends)
    tokens = tuple(symbols)
    return Corpus([tokens[start:end] for start, end in pairwise([0, *ends.tolist()])])
