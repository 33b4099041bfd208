"""Judging data: the best model of a family, and whether a given model holds up."""

from pyident.verdict.checked import Check
from pyident.verdict.checking import check
from pyident.verdict.comparing import compare
from pyident.verdict.identifying import identify
from pyident.verdict.monitor import Monitor
from pyident.verdict.results import Verdict

__all__ = ["Check", "Monitor", "Verdict", "check", "compare", "identify"]
