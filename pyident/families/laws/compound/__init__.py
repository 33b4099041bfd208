"""Laws made of other laws: mixed, truncated to a range, or counted in bins."""

from pyident.families.laws.compound.binned import Binned
from pyident.families.laws.compound.mixed import Blend, Hurdle, ZeroInflated
from pyident.families.laws.compound.truncated import Truncated

__all__ = ["Binned", "Blend", "Hurdle", "Truncated", "ZeroInflated"]
