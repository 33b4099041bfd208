"""Models whose state does not follow from the symbols."""

from pyident.families.hidden.automaton import NondeterministicAutomaton
from pyident.families.hidden.family import HiddenMarkov
from pyident.families.hidden.model import HiddenMarkovModel

__all__ = ["HiddenMarkov", "HiddenMarkovModel", "NondeterministicAutomaton"]
