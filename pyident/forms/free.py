"""The form that assumes nothing of independent draws, and so only estimates."""

import heapq
import math
from collections.abc import Mapping
from functools import cached_property

from pyident.base.categorical import Categorical
from pyident.base.form import Estimate, Evidence, Form
from pyident.base.model import Model
from pyident.data.outcomes import Outcome, show
from pyident.data.transitions import seen
from pyident.forms.intervals import proportion

_ESTIMATED = 64  # outcomes, the commonest first


class FreeProbabilities(Form):
    name, size = "A table of free probabilities", math.inf

    def evidence(self, bar: float) -> Evidence:
        return Evidence(-math.inf, -math.inf)

    @cached_property
    def model(self) -> Model:
        return Categorical(seen(self.data))

    def estimates(self, alpha: float) -> dict[str, Estimate]:
        return row_estimates(seen(self.data), alpha)


def row_estimates(
    counts: Mapping[Outcome, int], alpha: float, given: str = ""
) -> dict[str, Estimate]:
    """The probabilities of the commonest outcomes, with names such as "P(rain | sun)"."""
    n, condition = sum(counts.values()), f" | {given}" * bool(given)
    commonest = heapq.nlargest(_ESTIMATED, counts, key=counts.__getitem__)
    return {f"P({show(x)}{condition})": proportion(counts[x], n, alpha) for x in commonest}
