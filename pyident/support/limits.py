"""The stated limits. ``docs/limits.md`` gives the reason for each."""

from fractions import Fraction

from pyident.support.errors import LimitError

OBSERVATIONS = 10**15
OUTCOMES = 100_000
STRINGS = 2_000_000
DIGITS = 1000
TOO_LONG = 10**DIGITS
PARAMETER = 10**18
COUNT = 10**15
EXACT_BITS = 2**21
ORDER = 64
STATES = 200_000
TREE_SYMBOLS = 256
TREE_CONTEXTS = 50_000
SOLVED_STATES = 400
NONTERMINALS = 500
GRAMMAR_SYMBOLS = 100_000
PARSE_STEPS = 20_000_000
GRAMMAR_TOKENS = 500
FIELD_STEPS = 2**21
FIELD_PIXELS = 1024
FIELD_COLOURS = 8
FIELD_WEIGHT = 10**12
VARIABLES = 100
SEARCHED_VARIABLES = 12
NESTING = 32
MODEL_FILE_BYTES = 2**26
DATA_FILE_BYTES = 2**29
CELLS = 200_000_000
SAMPLE = 10**8
CANDIDATES = 5_000_000
EFFORT = 10_000
WALK = 10_000
LIST_STEPS = 1_000_000
PARTS = 10_000
PROGRAM_DEPTH = 100
PROGRAM_BITS = 20_000
RANKED_BITS = 500
PROGRAM_STEPS = 2_000_000
OUTPUT = 30_000_000
MACHINE_STEPS = 2**32
SAMPLED_STRING = 1_000_000
AUTOMATON_TOKENS = 20_000
SEARCHED_TOKENS = 20_000_000
PREDICTOR_TOKENS = 10_000_000
NUMBERS = 9999
NUMERAL_TOKENS = 63
TURING_STATES = 5
TURING_STEPS = 10_000


def past(limit: int, problem: str) -> LimitError:
    return LimitError(f"{problem}: the limit is {limit:,}")


def require(amount: float | Fraction, limit: int, what: str) -> None:
    """Refuses ``amount`` if it is past ``limit``. ``what`` is a plural noun phrase."""
    if amount > limit:
        raise past(limit, f"too many {what}")
