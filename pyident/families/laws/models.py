"""The six laws of counts. A parameter is a number, or its text such as "7/2"."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from pyident import _core
from pyident.data.outcomes import Outcome
from pyident.families.laws.law import CountLaw, above_one, counting, natural, positive, probability
from pyident.support import limits
from pyident.support.arrays import Floats, Rng
from pyident.support.errors import InputError
from pyident.support.rationals import log2_ratio, require_exact


def _mpf(value: Fraction, mp: Any) -> Any:
    return mp.mpf(value.numerator) / value.denominator


def _size(value: Fraction) -> int:
    return max(value.numerator, value.denominator).bit_length()


def _floats(counts: Iterable[int]) -> Floats:
    """The counts as floats, capped where a log-probability would overflow.

    Floats lose digits, so do any subtraction first.
    """
    return np.array([min(count, 10**290) for count in counts], float)


def _poisson_sample(rates: Floats, random: Rng) -> list[Any]:
    """One Poisson draw for each rate.

    NumPy's sampler loses its accuracy at huge rates, so most events are skipped over: the time of
    the k-th has a gamma law, and lies within the rate but for a chance of e^-800.
    """
    huge = rates > 1e10
    skipped = np.where(huge, np.floor(rates - 40 * np.sqrt(rates)), 0)
    left = rates.copy()
    left[huge] -= random.gamma(skipped[huge])
    return list((skipped.astype(np.int64) + random.poisson(left)).tolist())


class Uniform(CountLaw):
    """The uniform distribution on the whole numbers from ``low`` to ``high``.

    >>> Uniform(1, 6).prob(6)
    Fraction(1, 6)
    """

    low: int
    high: int
    _kind = "uniform"
    _parameters: ClassVar = {"low": natural, "high": natural}

    def __init__(self, low: Any, high: Any) -> None:
        super().__init__(low=low, high=high)
        if self.high < self.low:
            raise InputError(f"high ({self.high}) is below low ({self.low})")

    @property
    def _range(self) -> tuple[int, int]:
        return self.low, self.high

    @cached_property
    def _table(self) -> Mapping[Outcome, int] | None:
        small = self.high - self.low < limits.OUTCOMES
        return dict.fromkeys(self.outcomes(), 1) if small else None

    def _ln(self, counts: Sequence[int]) -> Floats:
        return np.full(len(counts), -math.log(self.high - self.low + 1))

    def _precise_ln(self, count: int, mp: Any) -> Any:
        return -mp.log(self.high - self.low + 1)

    def _exact(self, count: int) -> Fraction:
        return Fraction(1, self.high - self.low + 1)

    def _exact_bits(self, count: int) -> float:
        return self.high.bit_length()

    def _sample(self, n: int, random: Rng) -> list[Any]:
        return list(random.integers(self.low, self.high + 1, n).tolist())


class Binomial(CountLaw):
    """The successes in ``trials`` trials that each succeed with probability ``p``.

    >>> Binomial(12, "1/3").prob(0)
    Fraction(4096, 531441)
    """

    trials: int
    p: Fraction
    _kind = "binomial"
    _parameters: ClassVar = {"trials": counting, "p": probability}

    def __init__(self, trials: Any, p: Any) -> None:
        super().__init__(trials=trials, p=p)

    @property
    def _range(self) -> tuple[int, int]:
        return 0, self.trials

    @property
    def _mode(self) -> int:
        return math.floor((self.trials + 1) * self.p)

    @cached_property
    def _table(self) -> Mapping[Outcome, int] | None:
        if self.trials * math.log10(self.p.denominator) > limits.DIGITS:
            return None
        hit, miss = self.p.numerator, self.p.denominator - self.p.numerator
        weights = [miss**self.trials]
        for k in range(self.trials):
            weights.append(weights[-1] * (self.trials - k) * hit // ((k + 1) * miss))
        return dict(enumerate(weights))

    def _ln(self, counts: Sequence[int]) -> Floats:
        p, q = float(self.p), float(1 - self.p)
        misses = _floats(self.trials - count for count in counts)
        return np.asarray(_core.ln_binomial(_floats(counts), misses, p, q))

    def _precise_ln(self, count: int, mp: Any) -> Any:
        misses = self.trials - count
        ways = mp.loggamma(self.trials + 1) - mp.loggamma(count + 1) - mp.loggamma(misses + 1)
        return ways + count * mp.log(_mpf(self.p, mp)) + misses * mp.log(_mpf(1 - self.p, mp))

    def _exact(self, count: int) -> Fraction:
        require_exact(self._exact_bits(count))
        return math.comb(self.trials, count) * self.p**count * (1 - self.p) ** (self.trials - count)

    def _exact_bits(self, count: int) -> float:
        return self.trials * _size(self.p)

    def _sample(self, n: int, random: Rng) -> list[Any]:
        # A float keeps the digits of the smaller probability only.
        rarer = random.binomial(self.trials, float(min(self.p, 1 - self.p)), n)
        return list((rarer if 2 * self.p <= 1 else self.trials - rarer).tolist())


class Geometric(CountLaw):
    """The failures before the first success, plus ``start``. With ``start=1``, the trials.

    >>> Geometric("1/3").prob(1)
    Fraction(2, 9)
    """

    p: Fraction
    start: int
    _kind = "geometric"
    _parameters: ClassVar = {"p": probability, "start": natural}

    def __init__(self, p: Any, *, start: Any = 0) -> None:
        super().__init__(p=p, start=start)

    @property
    def _range(self) -> tuple[int, None]:
        return self.start, None

    def _ln(self, counts: Sequence[int]) -> Floats:
        p, q = float(self.p), float(1 - self.p)
        failures = _floats(count - self.start for count in counts)
        return np.asarray(_core.ln_negative_binomial(failures, 1, p, q))

    def _precise_ln(self, count: int, mp: Any) -> Any:
        return mp.log(_mpf(self.p, mp)) + (count - self.start) * mp.log(_mpf(1 - self.p, mp))

    def _exact(self, count: int) -> Fraction:
        require_exact(self._exact_bits(count))
        return self.p * (1 - self.p) ** (count - self.start)

    def _exact_bits(self, count: int) -> float:
        return (count - self.start + 1) * _size(self.p)

    def _sample(self, n: int, random: Rng) -> list[Any]:
        if self.p < 1e-15:  # NumPy would cap the counts at 2^63
            return [self.start + int(x) for x in random.exponential(float(1 / self.p), n).tolist()]
        return [self.start + trials - 1 for trials in random.geometric(float(self.p), n).tolist()]


class Poisson(CountLaw):
    """The number of independent events, of which ``rate`` are expected.

    >>> Poisson("7/2").prob(0)
    exp(-7/2)
    >>> round(float(Poisson("7/2").approx(0, Fraction(1, 10**6))), 4)
    0.0302
    """

    rate: Fraction
    _kind = "poisson"
    _parameters: ClassVar = {"rate": positive}

    def __init__(self, rate: Any) -> None:
        super().__init__(rate=rate)

    @property
    def _mode(self) -> int:
        return math.floor(self.rate)

    def _ln(self, counts: Sequence[int]) -> Floats:
        return np.asarray(_core.ln_poisson(_floats(counts), float(self.rate)))

    def _precise_ln(self, count: int, mp: Any) -> Any:
        rate = _mpf(self.rate, mp)
        return count * mp.log(rate) - rate - mp.loggamma(count + 1)

    def _exact(self, count: int) -> Any:
        import sympy

        require_exact(count * (_size(self.rate) + count.bit_length()))
        rate = sympy.Rational(self.rate)
        return sympy.exp(-rate) * rate**count / math.factorial(count)

    def _sample(self, n: int, random: Rng) -> list[Any]:
        return _poisson_sample(np.full(n, float(self.rate)), random)


class NegativeBinomial(CountLaw):
    """The failures before ``successes`` successes, which may be any positive rational.

    >>> NegativeBinomial(2, "1/2").prob(1), NegativeBinomial("1/2", "1/2").prob(0)
    (Fraction(1, 4), sqrt(2)/2)
    """

    successes: Fraction
    p: Fraction
    _kind = "negative_binomial"
    _parameters: ClassVar = {"successes": positive, "p": probability}

    def __init__(self, successes: Any, p: Any) -> None:
        super().__init__(successes=successes, p=p)

    @property
    def _mode(self) -> int:
        return max(math.floor((self.successes - 1) * (1 - self.p) / self.p), 0)

    @cached_property
    def _key(self) -> Hashable:
        return Geometric(self.p)._key if self.successes == 1 else super()._key

    def _ln(self, counts: Sequence[int]) -> Floats:
        p, q = float(self.p), float(1 - self.p)
        return np.asarray(_core.ln_negative_binomial(_floats(counts), float(self.successes), p, q))

    def _precise_ln(self, count: int, mp: Any) -> Any:
        r = _mpf(self.successes, mp)
        ways = mp.loggamma(r + count) - mp.loggamma(r) - mp.loggamma(count + 1)
        return ways + r * mp.log(_mpf(self.p, mp)) + count * mp.log(_mpf(1 - self.p, mp))

    def _exact(self, count: int) -> Any:
        r, p = self.successes, self.p
        require_exact(4 * (count + r) * (_size(p) + _size(r) + count.bit_length()))
        rising = math.prod(r.numerator + k * r.denominator for k in range(count))
        rest = Fraction(rising, r.denominator**count * math.factorial(count)) * (1 - p) ** count
        if r.denominator == 1:
            return rest * p**r.numerator
        import sympy

        value = sympy.Rational(rest) * sympy.Rational(p) ** sympy.Rational(r)
        return Fraction(int(value.p), int(value.q)) if value.is_Rational else value

    def _exact_bits(self, count: int) -> float:
        whole = self.successes.denominator == 1
        return (count + self.successes.numerator) * _size(self.p) if whole else math.inf

    def _sample(self, n: int, random: Rng) -> list[Any]:
        rates = random.gamma(float(self.successes), float(1 / self.p - 1), n)
        if rates.max(initial=0) > limits.PARAMETER:
            raise limits.past(limits.PARAMETER, f"{self} gave a count too large to sample")
        return _poisson_sample(rates, random)


class Zipf(CountLaw):
    """The power law: each k from ``start`` on has a probability proportional to k^-exponent.

    >>> Zipf(2).prob(1)
    6/pi**2
    """

    exponent: Fraction
    start: int
    _kind = "zipf"
    _parameters: ClassVar = {"exponent": above_one, "start": counting}

    def __init__(self, exponent: Any, *, start: Any = 1) -> None:
        super().__init__(exponent=exponent, start=start)

    @property
    def _range(self) -> tuple[int, None]:
        return self.start, None

    def _ln(self, counts: Sequence[int]) -> Floats:
        steps = np.array([log2_ratio(count, self.start) for count in counts]) * math.log(2)
        return zipf_ln(steps, float(self.exponent - 1), self.start)

    def _precise_ln(self, count: int, mp: Any) -> Any:
        s = _mpf(self.exponent, mp)
        return -s * mp.log(mp.mpf(count) / self.start) - mp.log(_scaled_zeta(s, self.start, mp))

    def _exact(self, count: int) -> Any:
        import sympy

        require_exact(self.exponent * count.bit_length())
        s = sympy.Rational(self.exponent)
        total = sympy.zeta(s, self.start, evaluate=self.start + self.exponent < 100)
        return sympy.Integer(count) ** -s / total

    def _sample(self, n: int, random: Rng) -> list[Any]:
        # Rejection from the floor of a Pareto variable.
        excess = float(self.exponent - 1)

        def ratio(k: Any) -> Any:
            return k * -np.expm1(-excess * np.log1p(1 / k))

        kept: list[int] = []
        while len(kept) < n:
            logs = random.exponential(1 / excess, n - len(kept))
            if logs.max() > 600:
                raise limits.past(260, f"{self} gave a count with too many digits to sample")
            steps = np.floor(self.start * np.expm1(logs))
            keep = random.random(len(steps)) * ratio(self.start + steps) <= ratio(self.start)
            kept += (self.start + int(step) for step in steps[keep].tolist())
        return kept


def _scaled_zeta(s: Any, start: int, mp: Any) -> Any:
    """The sum over k >= start of (k / start)^-s, by the Euler-Maclaurin formula.

    mpmath's zeta bounds its absolute error, so it would need s log2(start) more bits.
    """
    total, k, term = mp.mpf(0), start, mp.mpf(1)
    while k < s + mp.prec:
        total, k = total + term, k + 1
        term = (mp.mpf(k) / start) ** -s
        if term * (1 + k / (s - 1)) < mp.eps:  # at least all that is left
            return total
    # From so far out, each correction is at most a thirtieth of the one before.
    total += term * (k / (s - 1) + 0.5)
    factor, order = term * s / (2 * k), 2
    while abs(correction := mp.bernoulli(order) * factor) >= mp.eps:
        total += correction
        factor *= (s + order - 1) * (s + order) / (k * k * (order + 1) * (order + 2))
        order += 2
    return total


def zipf_ln(steps: Floats, excess: float, start: int) -> Floats:
    """Zipf log-probabilities for the exponent 1 + excess, where ``steps`` is ln(count / start)."""
    return np.asarray(-(1 + excess) * steps - _core.ln_zeta(excess, start))
