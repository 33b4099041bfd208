"""Passing arrays to Arrow and back by their buffers.

``pyarrow.array`` and ``to_numpy`` import pandas where it is installed, which takes longer than
reading most files.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Texts: TypeAlias = Any  # a pyarrow.LargeStringArray without nulls
Mask: TypeAlias = NDArray[np.bool_]


def of_texts(texts: Sequence[str]) -> Texts:
    encoded = list(map(str.encode, texts))
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(texts), buffers)


def of_text(text: str) -> Any:
    """The text as a scalar, to compare or join with ``Texts``."""
    return of_texts([text])[0]


def of_integers(values: NDArray[Any]) -> Any:
    buffer = pa.py_buffer(np.ascontiguousarray(values, np.int64))
    return pa.Array.from_buffers(pa.int64(), len(values), [None, buffer])


def to_numpy(values: Any) -> NDArray[Any]:
    """The numbers or truth values of an array without nulls."""
    if pa.types.is_boolean(values.type):
        return to_numpy(values.cast(pa.uint8())).view(bool)
    return np.from_dlpack(values)


def to_bytes(texts: Texts) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The texts' bytes in a row, and where each text starts and the last one ends."""
    _, starts, data = texts.buffers()
    offsets = np.frombuffer(starts, np.int64)[texts.offset :][: len(texts) + 1]
    return np.frombuffer(data, np.uint8)[offsets[0] : offsets[-1]], offsets - offsets[0]
