"""Contingency tables: decomposable models of joint outcomes, and Hardy-Weinberg proportions."""

from pyident.families.tables.family import Tables
from pyident.families.tables.hardy_weinberg import HardyWeinberg

__all__ = ["HardyWeinberg", "Tables"]
