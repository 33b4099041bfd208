"""Keeping the stream, for the learners that counts do not suffice for."""

from typing import Any

import numpy as np

from pyident.support.arrays import Codes


class Tape:
    """The codes of a stream, in a byte each while they fit one, and where its runs start.

    Write before counting: what an interrupt then leaves uncounted is written over.
    """

    def __init__(self) -> None:
        self._stored: tuple[bytearray, np.dtype[Any]] = bytearray(), np.dtype(np.uint8)
        self.starts: list[int] = []  # where each run after the first begins

    def write(self, n: int, codes: Codes) -> None:
        if self._stored[1].itemsize == 1 and codes.max(initial=0) > 255:
            self._stored = bytearray(self.read(n).tobytes()), codes.dtype
        raw, kind = self._stored
        raw[kind.itemsize * n :] = codes.astype(kind).tobytes()

    def read(self, n: int) -> Codes:
        return np.frombuffer(*self._stored, n).astype(np.int32)

    def runs(self, n: int) -> list[Codes]:
        return np.split(self.read(n), self.starts)
