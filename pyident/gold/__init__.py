"""Gold's (1967) identification of languages in the limit, from a text or an informant."""

from pyident.gold.defeating import adversary
from pyident.gold.enumeration import EnumerationLearner, TellTaleLearner
from pyident.gold.following import mind_changes
from pyident.gold.presentations import informant, text
from pyident.gold.reversible import ReversibleLearner

__all__ = [
    "EnumerationLearner",
    "ReversibleLearner",
    "TellTaleLearner",
    "adversary",
    "informant",
    "mind_changes",
    "text",
]
