"""Passing arrays to Arrow and back by their buffers.

``pyarrow.array`` and ``to_numpy`` import pandas where it is installed, which takes longer than
reading most files.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Texts: TypeAlias = Any  # a pyarrow.LargeStringArray without nulls, whole or in chunks
Mask: TypeAlias = NDArray[np.bool_]


def of_bytes(data: bytes, offsets: NDArray[np.int64]) -> Texts:
    """The texts that lie between the offsets in UTF-8 data, which is not copied."""
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)


def of_texts(texts: Sequence[str]) -> Texts:
    encoded = list(map(str.encode, texts))
    return of_bytes(b"".join(encoded), np.cumsum([0, *map(len, encoded)], dtype=np.int64))


def of_text(text: str) -> Any:
    """The text as a scalar, to compare or join with ``Texts``."""
    return of_texts([text])[0]


def of_integers(values: NDArray[Any]) -> Any:
    buffer = pa.py_buffer(np.ascontiguousarray(values, np.int64))
    return pa.Array.from_buffers(pa.int64(), len(values), [None, buffer])


def owned(data: bytes | NDArray[np.uint8]) -> Any:
    """A copy that Arrow's readers may keep.

    Their threads can outlive the call, and one that frees Python's memory at exit aborts.
    """
    buffer = pa.allocate_buffer(len(data))
    np.frombuffer(buffer, np.uint8)[:] = np.frombuffer(data, np.uint8)
    return pa.BufferReader(buffer)


def whole(values: Any) -> Any:
    """The array in one piece."""
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


def to_numpy(values: Any) -> NDArray[Any]:
    """The numbers or truth values of an array without nulls."""
    if pa.types.is_boolean(values.type):
        return to_numpy(values.cast(pa.uint8())).view(bool)
    return np.from_dlpack(values)


def _buffers(texts: Texts) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    _, offsets, data = texts.buffers()
    own = np.frombuffer(offsets, np.int64)[texts.offset :][: len(texts) + 1]
    return own, np.frombuffer(data, np.uint8)


def to_bytes(texts: Texts) -> NDArray[np.uint8]:
    """The texts' bytes in a row."""
    offsets, data = _buffers(texts)
    return data[offsets[0] : offsets[-1]]


def first_bytes(texts: Texts) -> NDArray[np.uint8]:
    """The first byte of each text. None may be empty."""
    offsets, data = _buffers(texts)
    return data[offsets[:-1]]
