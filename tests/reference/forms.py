"""The urns' likelihood ratios as plain products, and their minima by a general optimiser."""

import math

import numpy as np
from scipy import optimize, special


def ln_ratio(counts, p, kappa):
    gains = sum(
        math.log1p(i / (kappa * q)) for c, q in zip(counts, p, strict=True) for i in range(c)
    )
    return gains - sum(math.log1p(i / kappa) for i in range(sum(counts)))


def pseudo_count(balls, count):
    return math.fsum(i / (balls + i) for i in range(count))


def least_ln_ratio(rows, kappa):
    """Over one distribution for all the rows."""

    def total(z):
        return sum(ln_ratio(row, np.maximum(special.softmax(z), 1e-200), kappa) for row in rows)

    return optimize.minimize(total, np.zeros(len(rows[0])), method="BFGS").fun


def ln_mixture(counts, p, kappas, ln_weights):
    counts, balls = np.array(counts), np.maximum(np.outer(kappas, p), 1e-200)

    def rising(b, c):
        return special.gammaln(b + c) - special.gammaln(b) - c * np.log(b)

    return special.logsumexp(
        ln_weights + rising(balls, counts).sum(axis=1) - rising(kappas, counts.sum())
    )
