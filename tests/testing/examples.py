"""Every public learner, and instances of every public family."""

import itertools

import pyident
from pyident import Categorical, InputError, families


def _coins():
    for tails in itertools.count(1):
        yield from [Categorical({"H": 1, "T": tails}), None, Categorical({"H": tails, "T": 1})]


_ARGUMENTS = {
    "CountLaws": [(), ("poisson",)],
    "HardyWeinberg": [(["AA", "Aa", "aa"],)],
    "Listed": [(_coins,)],
    "CoListed": [(_coins, [None] * 300 + [3, 1])],
    "RationalPmfs": [("HT",), ("abc",)],
    "Tables": [()],
    "Segments": [(families.RationalPmfs("ab"),)],
}

PUBLIC = [getattr(pyident, name) for name in pyident.__all__]
LEARNERS = [kind for kind in PUBLIC if hasattr(kind, "observe") and hasattr(kind, "guess")]
# A family that is not named above takes an alphabet.
FAMILIES = {
    f"{name}{i or ''}": getattr(families, name)(*arguments)
    for name in families.__all__
    for i, arguments in enumerate(_ARGUMENTS.get(name, [("ab",)]))
}
FAMILIES["machines"] = families.Automata("ab", endless=True)
FAMILIES["trees of depth 1"] = families.ContextTrees("ab", depth=1)
FAMILIES["RandomFields"] = families.RandomFields("ab", shape=(1, 2))
FAMILIES["Tables"] = families.Tables(levels=["ab", "xy"])
FAMILIES["union"] = FAMILIES["CountLaws1"] | families.RationalPmfs([0, 1])


def takes(learner, family):
    """A learner refuses a family of the wrong kind when it is built."""
    try:
        learner(family)
    except InputError:
        return False
    return True


PAIRS = [(kind, name) for kind in LEARNERS for name in FAMILIES if takes(kind, FAMILIES[name])]
