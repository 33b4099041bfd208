"""The charts that any result may have. Importing these loads Matplotlib.

Each suits a shape of data, and none knows a family: a form adds its own through ``Form.charts``.
"""

from pyident.verdict.charts.estimates import estimates
from pyident.verdict.charts.evidence import evidence
from pyident.verdict.charts.fit import fit, picture
from pyident.verdict.charts.residuals import residuals
from pyident.verdict.charts.rootogram import rootogram

__all__ = ["estimates", "evidence", "fit", "picture", "residuals", "rootogram"]
