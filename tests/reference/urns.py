"""Likelihoods of counts in mpmath, straight from their definitions. Logarithms are natural."""

import mpmath

precise = mpmath.workdps(80)


def x_log_y(x, y):
    return x * mpmath.log(y) if x else mpmath.mpf(0)


@precise
def deviance(count, mean):
    count, mean = mpmath.mpf(count), mpmath.mpf(mean)
    return x_log_y(count, count / mean) + mean - count


@precise
def best_fit(counts):
    n = mpmath.fsum(counts)
    return mpmath.fsum(x_log_y(count, count / n) for count in counts)


@precise
def coin_kl_bits(hits, misses, p):
    return best_fit([hits, misses]) - x_log_y(hits, p) - x_log_y(misses, 1 - mpmath.mpf(p))


@precise
def urn_fit(counts, base, weight):
    """Of one sequence with these counts, from an urn that starts with ``weight * base`` balls."""

    def rising(start, steps):
        return mpmath.loggamma(start + steps) - mpmath.loggamma(start)

    weight = mpmath.mpf(weight)
    draws = (rising(weight * share, count) for count, share in zip(counts, base, strict=True))
    return mpmath.fsum(draws) - rising(weight, mpmath.fsum(counts))


@precise
def dirichlet_kl_bits(counts, base, weight):
    return best_fit(counts) - urn_fit(counts, base, weight)


@precise
def ln_binomial(hits, misses, p):
    hits, misses, p = mpmath.mpf(hits), mpmath.mpf(misses), mpmath.mpf(p)
    orders = mpmath.loggamma(hits + misses + 1) - mpmath.loggamma(hits + 1)
    return orders - mpmath.loggamma(misses + 1) + x_log_y(hits, p) + x_log_y(misses, 1 - p)


@precise
def ln_negative_binomial(failures, successes, p):
    failures, successes, p = mpmath.mpf(failures), mpmath.mpf(successes), mpmath.mpf(p)
    orders = mpmath.loggamma(failures + successes) - mpmath.loggamma(successes)
    return orders - mpmath.loggamma(failures + 1) + x_log_y(successes, p) + x_log_y(failures, 1 - p)


@precise
def ln_poisson(count, rate):
    return x_log_y(count, rate) - rate - mpmath.loggamma(mpmath.mpf(count) + 1)


@precise
def ln_zeta(excess, start):
    """Of the sum over k >= start of (k / start)^-(1 + excess)."""
    power = 1 + mpmath.mpf(excess)
    # mpmath's zeta has an absolute error, and the sum is scaled up by start^power.
    with mpmath.extradps(int(power * mpmath.log10(start))):
        return mpmath.log(mpmath.zeta(power, start)) + power * mpmath.log(start)
