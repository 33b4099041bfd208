"""The laws of counts. A parameter is a number, or its text such as "7/2"."""

import math
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from pyident import _core
from pyident.data.outcomes import Outcome
from pyident.families.laws.law import (
    SHORT,
    CountLaw,
    above_one,
    counting,
    floats,
    ln_of,
    log1mexp,
    mpf,
    natural,
    positive,
    probability,
    simplest,
    size,
)
from pyident.support import limits
from pyident.support.arrays import Floats, Rng
from pyident.support.errors import InputError
from pyident.support.rationals import log2_ratio, require_exact


def _ways(r: Fraction, count: int) -> Fraction:
    """The binomial coefficient C(r + count - 1, count)."""
    rising = math.prod(r.numerator + k * r.denominator for k in range(count))
    return Fraction(rising, r.denominator**count * math.factorial(count))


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

    def _step(self, count: int) -> Fraction:
        return Fraction(1)

    def _within(self, low: int, high: int | None) -> CountLaw:
        return Uniform(low, high)

    def _ln_sum(self, low: int, high: int | None) -> float:
        return ln_of(self._exact_sum(low, high))

    def _precise_sum(self, low: int, high: int | None, mp: Any) -> Any:
        return mpf(self._exact_sum(low, high), mp)

    def _exact_sum(self, low: int, high: Any) -> Fraction:
        return Fraction(high - low + 1, self.high - self.low + 1)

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
        misses = floats(self.trials - count for count in counts)
        return np.asarray(_core.ln_binomial(floats(counts), misses, p, q))

    def _precise_ln(self, count: int, mp: Any) -> Any:
        misses = self.trials - count
        ways = mp.loggamma(self.trials + 1) - mp.loggamma(count + 1) - mp.loggamma(misses + 1)
        return ways + count * mp.log(mpf(self.p, mp)) + misses * mp.log(mpf(1 - self.p, mp))

    def _exact(self, count: int) -> Fraction:
        require_exact(self._exact_bits(count))
        return math.comb(self.trials, count) * self.p**count * (1 - self.p) ** (self.trials - count)

    def _exact_bits(self, count: int) -> float:
        return self.trials * size(self.p)

    def _step(self, count: int) -> Fraction:
        return (self.trials - count) * self.p / ((count + 1) * (1 - self.p))

    def _sample(self, n: int, random: Rng) -> list[Any]:
        # A float keeps the digits of the smaller probability only.
        rarer = random.binomial(self.trials, float(min(self.p, 1 - self.p)), n)
        return list((rarer if 2 * self.p <= 1 else self.trials - rarer).tolist())


class BetaBinomial(CountLaw):
    """The successes in ``trials`` trials whose shared probability has a Beta(alpha, beta) law.

    >>> BetaBinomial(12, 2, 3).prob(0)
    Fraction(1, 20)
    """

    trials: int
    alpha: Fraction
    beta: Fraction
    _kind = "beta_binomial"
    _parameters: ClassVar = {"trials": counting, "alpha": positive, "beta": positive}

    def __init__(self, trials: Any, alpha: Any, beta: Any) -> None:
        super().__init__(trials=trials, alpha=alpha, beta=beta)

    @property
    def _range(self) -> tuple[int, int]:
        return 0, self.trials

    @property
    def _mode(self) -> int:
        if min(self.alpha, self.beta) <= 1:
            return self.trials if self.alpha > self.beta else 0
        return math.floor((self.trials + 1) * (self.alpha - 1) / (self.alpha + self.beta - 2))

    @property
    def _dips(self) -> bool:
        """Whether it is U-shaped, and so not unimodal."""
        return max(self.alpha, self.beta) < 1

    def _bulk(self, low: int, high: Any, depth: float) -> range:
        return range(low, high + 1) if self._dips else super()._bulk(low, high, depth)

    def _above(self, bound: float) -> list[Outcome]:
        if not self._dips:
            return super()._above(bound)
        near = range(min(self.trials + 1, limits.WALK))
        return [*sorted({*near, *(self.trials - count for count in near)})]

    @cached_property
    def _table(self) -> Mapping[Outcome, int] | None:
        return self._table_of(0, self.trials)

    def _ln(self, counts: Sequence[int]) -> Floats:
        # By Bayes' rule at any p, it is likelihood times prior over posterior. At the posterior
        # mean, no large terms cancel.
        hits, misses = floats(counts), floats(self.trials - count for count in counts)
        alpha, beta = float(self.alpha), float(self.beta)
        total = self.trials + alpha + beta
        p, q = (alpha + hits) / total, (beta + misses) / total

        def density(a: Any, b: Any) -> Any:
            return _core.ln_binomial(a, b, p, q) + np.log(a * b / (a + b))

        update = density(alpha, beta) - density(alpha + hits, beta + misses)
        return np.asarray(_core.ln_binomial(hits, misses, p, q) + update)

    def _precise_ln(self, count: int, mp: Any) -> Any:
        def ways(shape: Fraction, k: int) -> Any:
            r = mpf(shape, mp)
            return mp.loggamma(r + k) - mp.loggamma(r) - mp.loggamma(k + 1)

        whole = ways(self.alpha + self.beta, self.trials)
        return ways(self.alpha, count) + ways(self.beta, self.trials - count) - whole

    def _exact(self, count: int) -> Fraction:
        require_exact(self._exact_bits(count))
        whole = _ways(self.alpha + self.beta, self.trials)
        return _ways(self.alpha, count) * _ways(self.beta, self.trials - count) / whole

    def _exact_bits(self, count: int) -> float:
        return 4 * self.trials * (size(self.alpha) + size(self.beta) + self.trials.bit_length())

    def _step(self, count: int) -> Fraction:
        misses = self.trials - count
        return misses * (self.alpha + count) / ((count + 1) * (self.beta + misses - 1))

    def _sample(self, n: int, random: Rng) -> list[Any]:
        # A float keeps the digits of the smaller probability only.
        shapes = sorted([float(self.alpha), float(self.beta)])
        rarer = random.binomial(self.trials, random.beta(shapes[0], shapes[1], n))
        return list((rarer if self.alpha <= self.beta else self.trials - rarer).tolist())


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
        failures = floats(count - self.start for count in counts)
        return np.asarray(_core.ln_negative_binomial(failures, 1, p, q))

    def _precise_ln(self, count: int, mp: Any) -> Any:
        return mp.log(mpf(self.p, mp)) + (count - self.start) * mp.log(mpf(1 - self.p, mp))

    def _exact(self, count: int) -> Fraction:
        require_exact(self._exact_bits(count))
        return self.p * (1 - self.p) ** (count - self.start)

    def _exact_bits(self, count: int) -> float:
        return (count - self.start + 1) * size(self.p)

    def _step(self, count: int) -> Fraction:
        return 1 - self.p

    def _within(self, low: int, high: int | None) -> CountLaw:
        return self if low == self.start else Geometric(self.p, start=low)

    def _ln_sum(self, low: int, high: int | None) -> float:
        ln = ln_of(1 - self.p)
        return (low - self.start) * ln + (0 if high is None else log1mexp((high - low + 1) * ln))

    def _precise_sum(self, low: int, high: int | None, mp: Any) -> Any:
        q = mpf(1 - self.p, mp)
        return q ** (low - self.start) * (1 if high is None else 1 - q ** (high - low + 1))

    def _exact_sum(self, low: int, high: int | None) -> Fraction:
        return (self._exact(low) - (0 if high is None else self._exact(high + 1))) / self.p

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
        return np.asarray(_core.ln_poisson(floats(counts), float(self.rate)))

    def _precise_ln(self, count: int, mp: Any) -> Any:
        rate = mpf(self.rate, mp)
        return count * mp.log(rate) - rate - mp.loggamma(count + 1)

    def _exact(self, count: int) -> Any:
        import sympy

        require_exact(count * (size(self.rate) + count.bit_length()))
        rate = sympy.Rational(self.rate)
        return sympy.exp(-rate) * rate**count / math.factorial(count)

    def _step(self, count: int) -> Fraction:
        return self.rate / (count + 1)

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
        return np.asarray(_core.ln_negative_binomial(floats(counts), float(self.successes), p, q))

    def _precise_ln(self, count: int, mp: Any) -> Any:
        r = mpf(self.successes, mp)
        ways = mp.loggamma(r + count) - mp.loggamma(r) - mp.loggamma(count + 1)
        return ways + r * mp.log(mpf(self.p, mp)) + count * mp.log(mpf(1 - self.p, mp))

    def _exact(self, count: int) -> Any:
        r, p = self.successes, self.p
        require_exact(4 * (count + r) * (size(p) + size(r) + count.bit_length()))
        rest = _ways(r, count) * (1 - p) ** count
        if r.denominator == 1:
            return rest * p**r.numerator
        import sympy

        return simplest(sympy.Rational(rest) * sympy.Rational(p) ** sympy.Rational(r))

    def _step(self, count: int) -> Fraction:
        return (self.successes + count) * (1 - self.p) / (count + 1)

    def _within(self, low: int, high: int | None) -> CountLaw:
        return Geometric(self.p, start=low) if self.successes == 1 else self

    def _exact_bits(self, count: int) -> float:
        whole = self.successes.denominator == 1
        return (count + self.successes.numerator) * size(self.p) if whole else math.inf

    def _sample(self, n: int, random: Rng) -> list[Any]:
        rates = random.gamma(float(self.successes), float(1 / self.p - 1), n)
        if rates.max(initial=0) > limits.PARAMETER:
            raise limits.past(limits.PARAMETER, f"{self} gave a count too large to sample")
        return _poisson_sample(rates, random)


class LogSeries(CountLaw):
    """Fisher's logarithmic series: each k from 1 on has a probability proportional to p^k / k.

    >>> LogSeries("1/2").prob(1)
    1/(2*log(2))
    """

    p: Fraction
    _kind = "log_series"
    _parameters: ClassVar = {"p": probability}

    def __init__(self, p: Any) -> None:
        super().__init__(p=p)

    @property
    def _range(self) -> tuple[int, None]:
        return 1, None

    def _ln(self, counts: Sequence[int]) -> Floats:
        k = floats(counts)
        return np.asarray(k * ln_of(self.p) - np.log(k) - math.log(-ln_of(1 - self.p)))

    def _precise_ln(self, count: int, mp: Any) -> Any:
        return count * mp.log(mpf(self.p, mp)) - mp.log(-count * mp.log(mpf(1 - self.p, mp)))

    def _exact(self, count: int) -> Any:
        import sympy

        require_exact(count * size(self.p))
        return sympy.Rational(self.p**count / count) / sympy.log(sympy.Rational(1 / (1 - self.p)))

    def _step(self, count: int) -> Fraction:
        return self.p * count / (count + 1)

    def _sample(self, n: int, random: Rng) -> list[Any]:
        # Kemp's method: it is a geometric law whose ratio is 1 - (1 - p)^U, for a uniform U.
        ratios = map(log1mexp, ((1 - random.random(n)) * ln_of(1 - self.p)).tolist())
        waits = random.exponential(size=n).tolist()
        return [1 + int(-wait / ln) for wait, ln in zip(waits, ratios, strict=True)]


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
        s = mpf(self.exponent, mp)
        return -s * mp.log(mp.mpf(count) / self.start) - mp.log(_scaled_zeta(s, self.start, mp))

    def _exact(self, count: int) -> Any:
        import sympy

        require_exact(self.exponent * count.bit_length())
        s = sympy.Rational(self.exponent)
        total = sympy.zeta(s, self.start, evaluate=self.start + self.exponent < 100)
        return sympy.Integer(count) ** -s / total

    def _step(self, count: int) -> Fraction | None:
        small = self.exponent.denominator == 1 and self.exponent < limits.DIGITS
        return Fraction(count, count + 1) ** int(self.exponent) if small else None

    def _within(self, low: int, high: int | None) -> CountLaw:
        return self if low == self.start else Zipf(self.exponent, start=low)

    def _ln_sum(self, low: int, high: int | None) -> float:
        if high is not None and high - low < SHORT:
            return super()._ln_sum(low, high)
        ends = [low] if high is None else [low, high + 1]
        tails = self._ln(ends) + [
            _core.ln_zeta(float(self.exponent - 1), float(end)) for end in ends
        ]
        if high is None:
            return float(tails[0])
        if tails[1] - tails[0] < -1e-3:  # or the subtraction would lose digits
            return float(tails[0] + log1mexp(tails[1] - tails[0]))
        if low > 10**5:  # so far out, the sum is its integral from low - 1/2 to high + 1/2
            excess, width = float(self.exponent - 1), math.log1p((high - low + 1) / (low - 0.5))
            scale = math.log(low / excess) - excess * math.log1p(-0.5 / low)
            return float(self._ln([low])[0] + scale + log1mexp(-excess * width))
        import mpmath

        with mpmath.workprec(192):
            return float(mpmath.log(self._precise_sum(low, high, mpmath.mp)))

    def _precise_sum(self, low: int, high: int | None, mp: Any) -> Any:
        def tail(count: int) -> Any:
            scale = _scaled_zeta(mpf(self.exponent, mp), count, mp)
            return mp.exp(self._precise_ln(count, mp)) * scale

        return tail(low) - (0 if high is None else tail(high + 1))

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
