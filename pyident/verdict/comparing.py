"""Whether groups of data come from one source."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from pyident.base.categorical import Categorical
from pyident.base.family import Family, as_family
from pyident.base.spec import Request
from pyident.data.bins import bins_of, require_apart
from pyident.data.kinds import Corpus, Draws, Run, as_data
from pyident.data.outcomes import Outcome, as_outcome, in_order, show
from pyident.data.transitions import needs_order, seen, transitions
from pyident.families import registry
from pyident.forms import features
from pyident.forms.sameness import Sameness, hit_among
from pyident.support import limits
from pyident.support.errors import InputError, naming
from pyident.support.words import quote
from pyident.verdict import mismatch
from pyident.verdict.checked import Check
from pyident.verdict.checking import as_alpha
from pyident.verdict.forms import check_form, until_one_stands

_GROUPS = 10_000


def compare(
    groups: Mapping[Any, Any], family: Family | None = None, *, alpha: float = 0.05
) -> Check:
    """Test whether all the groups have one distribution, and say where and by how much they differ.

    Each group is draws, a ``Corpus`` or a ``Run``. Groups that do not differ are found to with
    probability at most ``alpha``, however often you look. For two groups and two outcomes,
    ``estimates`` has the "difference" and the "odds_ratio" of the first group against the second.

    >>> result = compare({"A": {"yes": 300, "no": 700}, "B": {"yes": 420, "no": 580}})
    >>> result.refuted, [round(x, 2) for x in result.estimates["difference"]]
    (True, [-0.12, -0.2, -0.04])

    Runs are compared as Markov chains: of the order that ``family`` pins, or else of the least that
    no group refutes, as far as the data can bear.
    A family of laws adds each group's parameters to the estimates, and for Poisson and binomial
    laws a sharper test, which assumes the law.
    """
    alpha = as_alpha(alpha)
    if not isinstance(groups, Mapping) or len(groups) < 2:
        raise InputError(f"expected a mapping of two or more names to data, not {quote(groups)}")
    limits.require(len(groups), _GROUPS, "groups")
    named: dict[str, Any] = {}
    for name, given in groups.items():
        with naming(f"the group {quote(name)}"):
            data = (
                as_data(given, ordered=False) if family is None else as_family(family)._data(given)
            )
        if named.setdefault(show(name), data) is not data:
            raise InputError(f"two groups are called {quote(show(name))}")
    if len(kinds := set(map(type, named.values()))) > 1:
        raise InputError("the groups must all be draws, all corpora or all runs")
    if kinds == {Run}:
        form = _of_runs(named, family, alpha)
    else:
        form = _of_draws(named, next(iter(groups.values())), family)
    result = check_form(form, alpha)
    return replace(result, mismatch=mismatch.of_groups(named, result.refuted))


def _of_draws(groups: dict[str, Any], first: Any, family: Family | None) -> Sameness:
    if family and family._traits().ordered:
        raise needs_order()
    (kind,) = set(map(type, groups.values()))
    if len({type(next(iter(data.counts))) for data in groups.values()}) > 1 and kind is Corpus:
        groups = {
            name: Corpus({tuple(x): n for x, n in data.counts.items()})
            for name, data in groups.items()
        }
    total = Counter[Outcome]()
    for data in groups.values():
        total.update(data.counts)
    if kind is Draws and all(bins_of(data.counts) for data in groups.values()):
        try:
            require_apart(total)
        except InputError as error:  # the number 1 and the text "1" are bins that overlap
            misplaced = mismatch.of_groups(groups, False)
            raise InputError(f"{misplaced} {error}" if misplaced else error) from None
    pooled = Categorical(dict(total.most_common(limits.OUTCOMES)))
    form = Sameness(kind(total), groups, _views, pooled)
    if kind is Draws and len(total) == 2:
        typed = map(as_outcome, first) if isinstance(first, Mapping) else ()
        form.hit = hit_among([*typed, *in_order(total)])
    if family and family._is_form:
        within = {
            name: own
            for name, data in groups.items()
            for own in itertools.islice(family._forms(data), 1)
        }
        if len(within) < len(groups):
            raise InputError(f"{family._name} has no form for this data")
        form.assume(within)
    return form


def _views(groups: Mapping[str, Draws]) -> Iterator[features.View]:
    counts = {name: seen(data) for name, data in groups.items()}
    strings = isinstance(next(iter(groups.values())), Corpus)
    return features.of_strings(counts) if strings else features.of_draws(counts)


def _of_runs(groups: dict[str, Run], family: Family | None, alpha: float) -> Sameness:
    joined = Run._of((list(run._symbols), part) for run in groups.values() for part in run._parts())
    family = family or registry.default_family(Request(data=joined))
    if not (forms := list(family._forms(joined))) or forms[0].model._memory is None:
        raise InputError(f"runs are compared as Markov chains, and {family._name} gives these none")
    tried = (
        until_one_stands(itertools.islice(family._forms(run), len(forms)), alpha)
        for run in groups.values()
    )
    pooled = forms[max(1, *map(len, tried)) - 1].model
    order = pooled._memory or 0
    form = Sameness(joined, groups, partial(features.of_runs, order=order), pooled)
    alike = ", and that its runs are alike" * (len(joined._ends) > len(groups))
    form.remark = f"This assumes that each group is a Markov chain of order {order}{alike}."
    contexts = Counter(state for run in groups.values() for state in transitions(run, order).rows)
    if max(contexts.values(), default=0) < 2:
        form.remark += " The groups share no context, so nothing could be compared."
    return form
