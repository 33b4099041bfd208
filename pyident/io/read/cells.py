"""What the text of one cell says: a number, a bin, a missing value or a label."""

import re
from collections.abc import Sequence
from decimal import Decimal

from pyident.support import limits

NULL = "<NA>"  # the text of a data frame's missing value
QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_NUMBER = re.compile(
    r"""(?P<sign>[-+\u2212]?)
    (?: (?P<grouped> [1-9]\d{0,2} (?P<mark>[,'\u2019 \xa0\u2009\u202f]) \d{3} (?:(?P=mark)\d{3})* )
        (?: (?!(?P=mark)) [.,] (?P<fraction>\d+) )?
      | (?P<plain> \d+ (?:\.\d*|,\d+)? | \.\d+ ) (?P<exponent>[eE][-+]?\d{1,9})?
    )""",
    re.VERBOSE,
)
_BIN = re.compile(
    r"[0-9.]+ ?(\+|(or|and) \w+|(-|\u2013|to) ?[0-9.]+)"
    r"|([<>]=?|[\u2264\u2265]|over|under|\w+ than) ?[0-9.]+|more|others?",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(\D*|[^\W\d]\w*_)([0-9]{1,18})(\D*)")
# No label is spelled like these, whereas "NA", "none" or "-" can be one.
_NO_VALUE = re.compile(r"|nan|NaN|NAN|<NA>|#N/A|#[A-Z/0]+[!?]|#{3,}")
_PLACEHOLDERS = {"na", "n/a", "n.a.", "null", "missing", "?"}
_PLACEHOLDERS_FOR_NUMBERS = {"none", "-", "--", "\u2013", "\u2014", ".", "inf", "-inf", "infinity"}


def unquote(line: str) -> str:
    line = line.strip()
    if len(line) > 1 and line[0] == line[-1] == '"':
        return line[1:-1].replace('""', '"').strip()
    return line


def as_text(cell: str) -> str:
    """The cell, unquoted only if it is quoted as in CSV. Spaces inside the marks are kept."""
    cell = cell.strip()
    match = QUOTED.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_digits(cell: str) -> bool:
    return cell.isascii() and cell.isdigit()


def is_padded(cell: str) -> bool:
    """Whether the cell is digits with a leading zero, as numbers are not written."""
    return len(cell) > 1 and cell[0] == "0" and is_digits(cell)


def numbered(cell: str) -> tuple[str, int] | None:
    """The stem and the number of a label such as "t3", "Day 12" or "7"."""
    match = _NUMBERED.fullmatch(cell)
    return (f"{match[1]}#{match[3]}".casefold(), int(match[2])) if match else None


def is_bin(cell: str) -> bool:
    """Whether the cell is a range of numbers, such as "10+", "<5" or "3-4"."""
    return _BIN.fullmatch(cell) is not None


def is_void(cell: str) -> bool:
    """Whether the cell is empty, NaN or a spreadsheet's error, and so never an outcome."""
    return _NO_VALUE.fullmatch(cell) is not None


def is_placeholder(cell: str) -> bool:
    return cell.lower() in _PLACEHOLDERS


def is_missing_number(cell: str) -> bool:
    return is_void(cell) or is_placeholder(cell) or cell.lower() in _PLACEHOLDERS_FOR_NUMBERS


def is_word(cell: str) -> bool:
    """Whether the cell is text that could name a column."""
    return not (is_number(cell) or is_bin(cell) or is_missing_number(cell))


def mostly_numbers(cells: Sequence[str]) -> bool:
    """Whether at least half of the cells that hold anything are numbers."""
    numbers = sum(map(is_number, cells))
    return numbers > 0 and numbers >= sum(map(is_word, cells))


def to_number(cell: str) -> int | Decimal:
    """The exact value of a cell that is a number. A whole number is an int."""
    if len(cell) < 20 and is_digits(cell):
        return int(cell)
    match = _NUMBER.fullmatch(cell)
    assert match is not None
    if match["grouped"]:
        digits = f"{match['grouped'].replace(match['mark'], '')}.{match['fraction'] or 0}"
    else:
        digits = match["plain"].replace(",", ".") + (match["exponent"] or "")
    number = Decimal(match["sign"].replace("\u2212", "-") + digits)
    limits.require(abs(number.adjusted()) + 1, limits.DIGITS, "digits in a number")
    return int(number) if number == int(number) else number
