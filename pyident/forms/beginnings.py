"""The data as it stood earlier on, where its order is known."""

import numpy as np

from pyident.data.encoding import used
from pyident.data.kinds import Data, Run


def has_order(data: Data) -> bool:
    """Draws that are listed outcome by outcome were sorted, and have lost their order."""
    if isinstance(data, Run):
        return True
    if data._sequence is None:
        return False
    codes = data._sequence[1]
    return int(np.count_nonzero(codes[1:] != codes[:-1])) >= len(data.counts)


def beginning(data: Data, share: float) -> Data:
    """That share of the observations, and at least one. Several runs follow one another."""
    n = max(round(share * data.n), 1)
    if isinstance(data, Run):
        return Run._of(used(data._symbols, part) for part in _first(data, n))
    assert data._sequence is not None
    outcomes, codes = data._sequence
    counts = zip(outcomes, np.bincount(codes[:n]).tolist(), strict=False)
    return type(data)({x: count for x, count in counts if count})._named(data._variables)


def _first(run: Run, n: int) -> list[np.ndarray]:
    return np.split(run._codes[:n], run._ends[run._ends < n])
