"""Testing that a family keeps its contract."""

import itertools
import math
import numbers

from pyident.base.family import Family, as_family
from pyident.base.model import Model, is_same
from pyident.curves import rivals
from pyident.curves.rivals import Member, as_run, steps_to_read
from pyident.data.kinds import Data, Draws
from pyident.support import limits
from pyident.support.rationals import as_whole
from pyident.support.words import quote
from pyident.testing.failures import failing_on_errors, require, seeds_from
from pyident.verdict import identify

_WALKED, _SIZES = 200, (3, 20, 150)
_ROUNDING = 1e-6  # bits


def check_family(family: Family, *, members: int = 2000, seed: int = 0) -> None:
    """Fail unless the first ``members`` come in a stable order and keep Kraft's inequality.

    On samples of early members, a search that proposes anything must also do as well as walking
    the list, and no member may beat ``likelihood_bound``. A correct family never fails.

    >>> from pyident import families
    >>> check_family(families.RationalPmfs("abc"))
    """
    __tracebackhide__ = True
    count, seeds = as_whole(members, "members", 1, limits.LIST_STEPS), seeds_from(seed)
    as_family(family)._entries()  # an open family refuses here, which is no failure of it
    with failing_on_errors():
        listed = list(itertools.islice(rivals.members(family), count))
        require(listed, f"{family._name} lists no model.")
        _check_order(family, listed)
        _check_kraft(family, listed)
        early = [member for member in listed[:_WALKED] if member.struck == math.inf]
        ordered = family._traits(listed[-1].listed).ordered
        for place in sorted({min(3**k, len(early)) - 1 for k in range(5)} - {-1}):
            for size in _SIZES:
                source = early[place].model
                drawn = source.sample(
                    size if source._memory is not None else min(size, 40), seed=next(seeds)
                )
                walked = [m for m in early if steps_to_read(m.model, as_run(drawn)) < math.inf]
                _check_search(family, walked, as_run(drawn) if ordered else Draws(drawn))


def _check_order(family: Family, listed: list[Member]) -> None:
    again = list(itertools.islice(rivals.members(family), len(listed)))
    for place, (first, second) in enumerate(itertools.zip_longest(listed, again), 1):
        if second is None or not is_same(first.model, second.model) or first.bits != second.bits:
            raise AssertionError(
                f"{family._name} has no stable order: place {place:,} holds {first.model}, and"
                f" on a second walk {second and second.model} or another code length."
            )
    if type(family)._entries is Family._entries:  # only a list of positions may repeat itself
        places: dict[object, int] = {}
        for place, member in enumerate(listed, 1):
            if places.setdefault(member.model, place) != place:
                raise AssertionError(f"{family._name} lists {member.model} twice.")


def _check_kraft(family: Family, listed: list[Member]) -> None:
    total = 0.0
    for place, member in enumerate(listed, 1):
        if not isinstance(member.bits, numbers.Real) or not member.bits >= 0:
            raise AssertionError(f"{family._name} gives {member.model} {quote(member.bits)} bits.")
        if member.bits == math.inf and type(family)._entries is Family._entries:
            raise AssertionError(f"{family._name} lists {member.model}, and gives it no code.")
        if (total := total + 2.0**-member.bits) > 1 + 1e-9:
            raise AssertionError(
                f"{family._name} breaks Kraft's inequality: over its first {place:,} members,"
                f" 2^-bits sums to {total:.6g}."
            )


def _check_search(family: Family, walked: list[Member], data: Data) -> None:
    fits = [member.model.log2prob(data) for member in walked]
    cost, place = min(
        (m.bits - fit, i) for i, (m, fit) in enumerate(zip(walked, fits, strict=True))
    )
    on = f"On the counts {quote(dict(data.counts))}"
    bound = family.likelihood_bound(data)
    require(
        max(fits) <= bound + _ROUNDING,
        f"{on}, {walked[fits.index(max(fits))].model} beats the likelihood bound of {bound:.6g}.",
    )
    found: list[Model | None] = list(family.search(data)) or [identify(data, family).model]
    costs = [math.inf]
    for model in filter(None, found):
        known = [member.bits for member in walked if is_same(member.model, model)]
        bits = min(known) if known else family.bits(model)
        require(bits < math.inf, f"{on}, the search proposes {model}, which is no member.")
        costs.append(bits - model.log2prob(data))
    require(
        min(costs) <= cost + _ROUNDING,
        f"{on}, the search misses {walked[place].model}, which takes {cost:.3f} bits in all."
        f" Its best takes {min(costs):.3f}.",
    )
