"""The mixture of Pólya urns that every test of a form is centred with.

An urn of kappa balls, shared out as the tested member says, learns a departure from that member in
about kappa observations. Its likelihood ratio to the member is a martingale, and so is any fixed
average of those. The grid and its weights are therefore the same for all data.
"""

import math

import numpy as np

from pyident.base.form import Evidence
from pyident.support.arrays import Floats
from pyident.support.information import rounding_bits

_EVEN, _TAIL = 15, np.arange(40)
KAPPAS = 2.0 ** np.arange(_EVEN + len(_TAIL))
LN_WEIGHTS = np.log(np.append(np.ones(_EVEN), 4 / ((_TAIL + 4) * (_TAIL + 5))) / (_EVEN + 1))


def urns_for(n: float, scale: float = 1) -> tuple[Floats, Floats]:
    """The balls and ln weights of the urns that n observations can move. To leave the others out
    only lowers the ratio. ``scale`` multiplies the balls, and must not depend on the data."""
    kept = scale * KAPPAS <= max(16 * n, scale * KAPPAS[_EVEN])
    return scale * KAPPAS[kept], LN_WEIGHTS[kept]


def ln_sum(terms: Floats, axis: int = -1) -> Floats:
    """ln of the sum of e^terms along an axis."""
    return np.asarray(np.logaddexp.reduce(terms, axis))


def as_evidence(low: float, high: float, n: float) -> Evidence:
    """Bounds in nats as evidence, less an allowance for rounding."""
    return Evidence(*(float(x) / math.log(2) - rounding_bits(int(n)) for x in (low, high)))
