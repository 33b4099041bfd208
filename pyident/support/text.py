"""Reading a data file as text, whatever its encoding."""

import re
import sys
import unicodedata

from pyident.support import limits
from pyident.support.errors import InputError

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_OTHER_FORMATS = {
    "JSON or a printed list": re.compile(r"""\s*(\[\s*)?\{\s*["'\d]|\s*\[[^]]*,[^]]*\]\s*$"""),
    "FASTQ": re.compile(r"@.*\n[A-Za-z]+\n\+"),
}
_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")


def read_text(path: str) -> str:
    """The text of a file, or of standard input for "-", with every line ending as a newline."""
    from charset_normalizer import from_bytes

    raw = _read_bytes(path)
    limits.require(len(raw), limits.DATA_FILE_BYTES, "bytes in a data file")
    match = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None or _CONTROL.search(text := str(match)):
        if path.lower().endswith(_SPREADSHEETS):
            raise InputError("this is a spreadsheet, not text: save it as CSV")
        raise InputError("this is not a text file in UTF-8, UTF-16 or Windows-1252")
    # Joined files carry a byte-order mark at each seam, and DOS ends a file with Ctrl-Z.
    text = text.replace("\ufeff", "").removesuffix("\x1a")
    text = unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))
    for name, pattern in _OTHER_FORMATS.items():
        if pattern.match(text):
            raise InputError(f"this is {name}, and data is read from plain text, CSV or FASTA")
    return text


def _read_bytes(path: str) -> bytes:
    most = limits.DATA_FILE_BYTES + 1
    try:
        if path == "-" and sys.stdin is None:
            raise InputError("it is closed")
        if path == "-":
            return sys.stdin.buffer.read(most)
        with open(path, "rb") as file:
            return file.read(most)
    except FileNotFoundError:
        raise InputError("there is no such file") from None
    except IsADirectoryError:
        raise InputError("this is a directory, not a file") from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}") from None
