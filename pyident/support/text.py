"""Reading a data file as text, whatever its encoding."""

import gzip
import io
import re
import sys
import unicodedata
import zlib

from pyident.support import limits
from pyident.support.errors import InputError

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_HEAD = 2**20  # characters, within which a binary file shows itself
_OTHER_FORMATS = {
    "JSON or a printed list": re.compile(r"""\s*(\[\s*)?\{\s*["'\d]|\s*\[[^]]*,[^]]*\]\s*$"""),
    "FASTQ": re.compile(r"@.*\n[A-Za-z]+\n\+"),
}


def read_text(path: str) -> str:
    return as_text(read_bytes(path))


def as_text(raw: bytes) -> str:
    """The text, with every line ending as a newline."""
    from charset_normalizer import from_bytes

    match = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None or "\0" in (text := str(match)) or _CONTROL.search(text, 0, _HEAD):
        raise InputError("this is not a text file in UTF-8, UTF-16 or Windows-1252")
    # Joined files carry a byte-order mark at each seam, and DOS ends a file with Ctrl-Z.
    text = text.replace("\ufeff", "").removesuffix("\x1a")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = unicodedata.normalize("NFC", text)
    for name, pattern in _OTHER_FORMATS.items():
        if pattern.match(text):
            raise InputError(f"this is {name}, and data is read from plain text, CSV or FASTA")
    return text


def read_bytes(path: str) -> bytes:
    """The content of a file, or of standard input for "-", unpacked if it is gzipped."""
    most = limits.DATA_FILE_BYTES + 1
    raw = _read(path, most)
    if raw.startswith(b"\x1f\x8b") and len(raw) < most:
        try:
            with gzip.open(io.BytesIO(raw)) as file:
                raw = file.read(most)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"this gzip file is damaged: {error}") from None
    limits.require(len(raw), limits.DATA_FILE_BYTES, "bytes in a data file")
    return raw


def _read(path: str, most: int) -> bytes:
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
