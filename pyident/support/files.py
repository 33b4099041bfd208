"""Paths that users give, and writing a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from pyident.support.errors import InputError
from pyident.support.words import printable, quote

PathLike: TypeAlias = str | os.PathLike[str]


def as_path(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"expected the path of a file, not {quote(path)}")
    return Path(path)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A scratch file that takes the place of ``path`` if the block ends well."""
    target = Path(os.path.realpath(as_path(path)))
    scratch = target.parent / f".pyident-{os.urandom(6).hex()}"
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"cannot write {printable(str(path))}: it is not a regular file")
        try:
            yield scratch
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {printable(str(path))}: {error.strerror}") from None
