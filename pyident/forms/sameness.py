"""The form "the same in every group"."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from pyident.base.form import Chart, Estimate, Evidence, Form
from pyident.base.model import Model
from pyident.base.views import Visited
from pyident.base.weighted import Weighted
from pyident.data.kinds import Data, Draws
from pyident.data.outcomes import Outcome, show
from pyident.data.transitions import Context, Counts, seen
from pyident.forms.beginnings import beginning, has_order
from pyident.forms.distance import distance
from pyident.forms.features import View
from pyident.forms.homogeneity import Homogeneity
from pyident.forms.intervals import difference, odds_ratio, proportion
from pyident.support.words import shorten

_NEGATIVE = {"0", "false", "no", "n", "fail", "failure", "miss"}
_ASSUMED = 3 / 4  # the weight of a form's own test of agreement
_DESCRIBED = 8  # groups whose parameters are estimated
_LARGEST = 2  # differences that are estimated


class Sameness(Form):
    """``views`` counts the groups in several ways. ``pooled`` is a model of all their data."""

    estimates_hold, heading = True, "group"

    def __init__(
        self,
        data: Data,
        groups: Mapping[str, Data],
        views: Callable[[Any], Iterable[View]],
        pooled: Model,
    ) -> None:
        super().__init__(data)
        self._groups, self._views, self._pooled, self.size = groups, views, pooled, 0
        between = " and ".join(groups) if len(groups) == 2 else f"the {len(groups):,} groups"
        self.name = f'"No difference between {shorten(between, 100)}"'
        self._tests = [(weight, Homogeneity(cells)) for weight, cells in views(groups)]
        self._found = [test.evidence() for _, test in self._tests]
        bits = [
            weight + own.high for (weight, _), own in zip(self._tests, self._found, strict=True)
        ]
        # Another view is shown only if it is clearly more telling than the first.
        self._best = self._tests[int(np.argmax(np.append(bits[0] + 2, bits[1:])))][1]
        self.hit: Outcome = None  # of two outcomes, the one whose probability is compared
        self._within: Mapping[str, Form] = {}
        self._assumed: Evidence | None = None

    def evidence(self, bar: float) -> Evidence:
        weights = np.array([weight for weight, _ in self._tests])
        bits = np.logaddexp2.reduce(weights[:, None] + self._found)
        if self._assumed:
            bits = np.logaddexp2(
                bits + math.log2(1 - _ASSUMED), np.add(self._assumed, math.log2(_ASSUMED))
            )
        return Evidence(*bits.tolist())

    def assume(self, forms: Mapping[str, Form]) -> None:
        """Takes each group to have this form, for its parameters and for a sharper test."""
        first, *_ = own = list(forms.values())
        self._within, self._assumed = forms, first.agreement(own)
        self.remark = f"This assumes that each group has the form {first.name}."
        if any(form.name != first.name for form in own):
            listed = "; ".join(f"{form.name} in {group}" for group, form in forms.items())
            self.remark = f"The groups' parameters are of unlike forms: {shorten(listed, 200)}."

    @property
    def model(self) -> Model:
        return self._pooled

    def p_value(self) -> float | None:
        """For the first view, which was not picked by looking at the data."""
        return self._tests[0][1].p_value()

    def visits(self) -> list[Visited]:
        visits = []
        for context, rows in self._rows():
            pooled = Weighted(sum(map(Counter, rows.values()), Counter()))
            visits += [Visited((group, *context), pooled, counts) for group, counts in rows.items()]
        return visits

    def headed(self, context: Context) -> dict[str, Context]:
        return {"group": context[:1], "after": context[1:]}

    def charts(self, estimates: Mapping[str, Estimate]) -> dict[str, Chart]:
        from pyident.forms.shares import shares

        return {"groups": shares(dict(self._rows()), self._groups)}

    @property
    def has_history(self) -> bool:
        return all(map(has_order, self._groups.values()))

    def earlier(self, share: float) -> Form | None:
        """The groups are taken to have grown in step."""
        groups = {name: beginning(data, share) for name, data in self._groups.items()}
        total = Draws(sum((Counter(data.counts) for data in groups.values()), Counter()))
        form = Sameness(total, groups, self._views, self._pooled)
        if self._assumed:
            within = {
                name: then for name, own in self._within.items() if (then := own.earlier(share))
            }
            if len(within) < len(groups):
                return None
            form.assume(within)
        return form

    def _rows(self) -> Iterable[tuple[Context, dict[str, Counts]]]:
        rows: Any = self._best.strata.items()
        return list(rows)

    def distance(self, alpha: float) -> float | None:
        """The furthest that any group's law can be from the pooled frequencies, for draws."""
        if type(self.data) is not Draws:
            return None
        outcomes, rows = seen(self.data), self._tests[0][1].strata[()].values()
        shares, cells = np.array(list(outcomes.values())) / self.data.n, len(self.data.counts)
        tables = ([row.get(x, 0) for x in outcomes] for row in rows)
        return max(distance(own, shares, alpha / len(rows), cells=cells) for own in tables)

    def estimates(self, alpha: float) -> dict[str, Estimate]:
        own = (
            (group, *item)
            for group, form in self._within.items()
            if len(self._within) <= _DESCRIBED
            for item in form.estimates(alpha).items()
        )
        return {f"{name} in {group}": found for group, name, found in own} | self._between(alpha)

    def _between(self, alpha: float) -> dict[str, Estimate]:
        if self.hit is None:
            return self._largest(alpha)
        rows: Any = self._tests[0][1].strata[()]
        groups = {
            group: (rows[group].get(self.hit, 0), sum(rows[group].values())) for group in rows
        }
        found = {
            f"P({show(self.hit)} | {group})": proportion(*own, alpha)
            for group, own in groups.items()
        }
        if len(groups) > 2:
            return self._largest(alpha) | found
        first, second = groups.values()
        return found | {
            "difference": difference(first, second, alpha),
            "odds_ratio": odds_ratio(first, second, alpha),
        }

    def _largest(self, alpha: float) -> dict[str, Estimate]:
        """The clearest differences. As they are picked from many, each gets a share of alpha."""
        gaps: list[Any] = []
        for context, rows in self._rows():
            sizes = {group: sum(counts.values()) for group, counts in rows.items()}
            outcomes = sum(map(Counter, rows.values()), Counter[Outcome]())
            for x in list(outcomes)[len(outcomes) == 2 :] if len(rows) > 1 < len(outcomes) else ():
                share = outcomes[x] / outcomes.total()
                scores = {
                    g: (rows[g].get(x, 0) - n * share) / math.sqrt(n * share * (1 - share))
                    for g, n in sizes.items()
                }
                low, *_, high = sorted(scores, key=scores.__getitem__)
                pair = [(rows[group].get(x, 0), sizes[group]) for group in (high, low)]
                given = f" | {' '.join(map(show, context))}" * bool(context)
                name = f"P({shorten(show(x), 30)}{given}), {high} minus {low}"
                gaps.append((scores[low] - scores[high], name, *pair))
        level = alpha / max(len(gaps) * math.comb(len(self._groups), 2), 1)
        return {name: difference(a, b, level) for _, name, a, b in sorted(gaps)[:_LARGEST]}


def hit_among(outcomes: Iterable[Outcome]) -> Outcome:
    """Of two outcomes, the one whose probability is estimated: the first that is no "no"."""
    return min(outcomes, key=lambda x: str(x).casefold() in _NEGATIVE)
