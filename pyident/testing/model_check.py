"""Testing that a model keeps the contract of a pmf or a measure."""

import itertools
import math
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

from pyident.base.measure import Measure
from pyident.base.model import Canonical, Model, as_model
from pyident.base.pmf import FloatPmf
from pyident.base.string_pmf import StringPmf
from pyident.curves.rivals import as_run
from pyident.data.outcomes import Outcome, is_integer
from pyident.io.read.loading import load
from pyident.support import limits
from pyident.support.errors import InexactError, LimitError
from pyident.support.steps import attempt
from pyident.support.words import quote
from pyident.testing.failures import failing_on_errors, require
from pyident.testing.sampler_check import assert_samples_from

_FINE = Fraction(1, 2**100)
_TOLERANCES = *(Fraction(1, 3**k) for k in (1, 2, 4, 7, 12, 20, 30)), _FINE, Fraction(1, 10**40)
_ROUNDING, _EXACTLY = Fraction(1, 2**40), Fraction(1, 2**80)
_OUTCOMES, _SYMBOLS, _PROBED, _TOKENS = 2000, 200, 12, 64


def check_model(model: Model, *, seed: int = 0) -> None:
    """Fail unless the model is a distribution, and its methods agree about it.

    The mass must sum to one, and a measure's prefix must have the mass of its continuations.
    ``approx`` must keep its bound, samples must fit, and a saved model must load as it was. A
    correct model fails with probability at most 1e-9.

    >>> from pyident import Poisson
    >>> check_model(Poisson("7/2"))
    """
    __tracebackhide__ = True
    with failing_on_errors():
        as_model(model)
        # First the sums that need no sample: sampling from lost mass can take long.
        if isinstance(model, Measure):
            _check_prefixes(model, [()])
        else:
            _check_sum(model, Fraction(1), "the outcomes", _OUTCOMES, lambda x: x)
        drawn = model.sample(_PROBED, seed=seed)
        require(drawn == model.sample(_PROBED, seed=seed), f"{model}: one seed gives two samples.")
        probes: list[Any] = [*drawn, *itertools.islice(model.outcomes(), _PROBED)]
        if isinstance(model, Measure):
            probes = [tuple(drawn[:end]) for end in range(_PROBED + 1)]
            short = list(itertools.islice(model.outcomes(), 3))
            probes += [x for size in (1, 2) for x in itertools.product(short, repeat=size)]
            _check_prefixes(model, dict.fromkeys(probes))
        for x in dict.fromkeys(probes):
            _check_probability(model, x)
        _check_foreign(model)
        _check_logarithms(model, drawn)
        _check_saving(model, probes)
        assert_samples_from(
            lambda size, seed: model.sample(size, seed=seed), model, alpha=1e-9, n=5000, seed=seed
        )


def _approx(model: Model, x: Any, eps: Fraction) -> Fraction:
    _, result = attempt(model.approx_steps(x, eps), limits.LIST_STEPS)
    if not result:
        raise AssertionError(
            f"{model}: no probability of {quote(x)} in {limits.LIST_STEPS:,} steps."
        )
    if not isinstance(value := result[0], Fraction | int) or not -eps <= value <= 1 + eps:
        raise AssertionError(
            f"{model}: approx of {quote(x)} must be a Fraction within eps of a probability,"
            f" not {quote(value)}."
        )
    return Fraction(value)


def _first(model: Model, most: int) -> tuple[list[Outcome], bool]:
    """The first outcomes, and whether they are all. Strings stop before they get long."""
    listed: list[Any] = []
    for outcome in model.outcomes():
        listed.append(outcome)
        if len(listed) > most or (isinstance(model, StringPmf) and len(listed[-1]) > _TOKENS):
            return listed, False
    return listed, True


def _check_sum(
    model: Model, whole: Fraction, what: str, most: int, event: Callable[[Outcome], Any]
) -> None:
    """The events' masses add up to ``whole``. Of endlessly many, the first must not pass it."""
    listed, whole_list = _first(model, most)
    require(len(set(listed)) == len(listed), f"{model}: outcomes() lists one outcome twice.")
    total = half = Fraction(0)
    floats = model._estimate(listed, _FINE).tolist() if isinstance(model, FloatPmf) else []
    for i, outcome in enumerate(listed):
        quick = floats and i >= _PROBED
        mass = Fraction(floats[i]) if quick else _approx(model, event(outcome), _FINE)
        total += round(mass / _FINE) * _FINE  # on a grid, so that the sum stays a short fraction
        half = total if i <= most // 2 else half
        if not whole_list and whole - total < _ROUNDING and i >= 64:
            break
    # An endless list has lost mass if it has stopped growing, far from the whole.
    ended = whole_list or (half > 0 and total - half < _ROUNDING and _is_local(model))
    require(
        total <= whole + _ROUNDING and (total >= whole - 8 * _ROUNDING or not ended),
        f"{model}: {what} have a mass of {float(total):.12g}, not {float(whole):.12g}.",
    )
    excess = abs(total - whole) if whole_list else total - whole
    require(
        floats or excess <= _EXACTLY,
        f"{model}: approx breaks its bound: with eps=2^-100, the mass of {what} is off by"
        f" {float(excess):.3g}. Does it round to floats?",
    )


def _is_local(model: Model) -> bool:
    """Whether it is sampled by walking its outcomes, which needs the mass to come early."""
    return not isinstance(model, Canonical)


def _check_prefixes(model: Measure, prefixes: Iterable[tuple[Outcome, ...]]) -> None:
    require(abs(_approx(model, (), _FINE) - 1) <= _FINE, f"{model}: the empty prefix lacks mass 1.")
    for prefix in prefixes:
        mass = _approx(model, prefix, _FINE)
        _check_sum(
            model,
            mass,
            f"the continuations of {quote(prefix)}",
            _SYMBOLS,
            lambda symbol, prefix=prefix: (*prefix, symbol),  # type: ignore[misc]
        )
        if mass > 2**20 * _ROUNDING:
            row = model.next(prefix)
            for symbol in itertools.islice(model.outcomes(), 4):
                ratio = _approx(model, (*prefix, symbol), _FINE) / mass
                require(
                    abs(_approx(row, symbol, _FINE) - ratio) < 2**8 * _ROUNDING,
                    f"{model}: next({quote(prefix)}) disagrees with approx on {quote(symbol)}.",
                )


def _check_probability(model: Model, x: Any) -> None:
    answers = [(_approx(model, x, eps), eps) for eps in _TOLERANCES]
    with suppress(InexactError, LimitError):
        exact = model.prob(x)
        require(not isinstance(exact, float), f"{model}: prob must be exact, and gives a float.")
        rational = isinstance(exact, Fraction | int)
        answers.append((Fraction(exact if rational else str(exact.evalf(60))), Fraction(1, 10**55)))
    for (a, eps), (b, finer) in itertools.combinations(answers, 2):
        if abs(a - b) > eps + finer:
            raise AssertionError(
                f"{model}: approx breaks its bound on {quote(x)}. With eps={float(eps):.3g} it is"
                f" {float(abs(a - b)):.3g} away from a finer answer."
            )


def _check_foreign(model: Model) -> None:
    listed, whole_list = _first(model, _OUTCOMES)
    if whole_list:
        numbers = [x for x in listed if is_integer(x)]
        foreign = max(numbers) + 1 if numbers else "".join(map(str, listed)) + "?"
        require(
            abs(_approx(model, (foreign,) if isinstance(model, Measure) else foreign, _FINE))
            <= _FINE,
            f"{model}: {quote(foreign)} is not among its outcomes, and yet has a probability.",
        )


def _check_logarithms(model: Model, drawn: list[Any]) -> None:
    run = as_run(drawn)
    total = model.log2prob(run)
    require(total > -math.inf, f"{model}: it samples {quote(drawn)}, and calls that impossible.")
    eps = Fraction(1, 2 ** (64 - math.floor(total)))
    events = [tuple(drawn)] if isinstance(model, Measure) else drawn
    mass = math.prod(_approx(model, event, eps) for event in events)
    require(
        math.isclose(mass / Fraction(2) ** math.floor(total), 2 ** (total % 1), rel_tol=1e-6),
        f"{model}: log2prob disagrees with approx on {quote(drawn)}.",
    )
    require(
        math.isclose(model.surprisal(run).sum(), -total, abs_tol=1e-6),
        f"{model}: the surprisals of {quote(drawn)} do not add up to -log2prob.",
    )


def _check_saving(model: Model, probes: list[Any]) -> None:
    if not isinstance(model, Canonical) or not model._saves:
        return
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model.json"))
        loaded = load(path)
    same = all(_approx(loaded, x, _FINE) == _approx(model, x, _FINE) for x in probes)
    require(
        same and loaded == model and hash(loaded) == hash(model), f"{model}: it loads as {loaded}."
    )
