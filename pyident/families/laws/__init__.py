"""The laws of counts with rational parameters, and the compounds that are made of them."""

from pyident.families.laws.compound import Binned, Blend, Hurdle, Truncated, ZeroInflated
from pyident.families.laws.family import CountLaws
from pyident.families.laws.models import (
    BetaBinomial,
    Binomial,
    Geometric,
    LogSeries,
    NegativeBinomial,
    Poisson,
    Uniform,
    Zipf,
)

__all__ = [
    "BetaBinomial",
    "Binned",
    "Binomial",
    "Blend",
    "CountLaws",
    "Geometric",
    "Hurdle",
    "LogSeries",
    "NegativeBinomial",
    "Poisson",
    "Truncated",
    "Uniform",
    "ZeroInflated",
    "Zipf",
]
