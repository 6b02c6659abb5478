"""Embeddings wait on disk while rows are read, as they would be most of a pool's memory."""

import weakref
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from ...core.limits import MEBIBYTE


class Spool:
    """Its file has no name, and is gone with the last value that it holds."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._file: IO[bytes] = TemporaryFile(buffering=MEBIBYTE, dir=folder)  # noqa: SIM115
        self._place = self._end = 0
        weakref.finalize(self, _discard, self._file)

    def add(self, data: bytes) -> "Spooled":
        self._go_to(start := self._end)
        self._end = self._place = start + self._file.write(data)
        return Spooled(self, start, len(data))

    def read(self, start: int, size: int) -> bytes:
        self._go_to(start)
        self._place += size
        return self._file.read(size)

    def _go_to(self, place: int) -> None:
        """Seeking would empty the buffer."""
        if place != self._place:
            self._place = self._file.seek(place)


def _discard(file: IO[bytes]) -> None:
    # On a full disk, closing fails to write what nobody will read.
    with suppress(OSError):
        file.close()


@dataclass(slots=True, eq=False)
class Spooled:
    spool: Spool
    start: int
    size: int

    def __bytes__(self) -> bytes:
        return self.spool.read(self.start, self.size)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another worker cannot open the file."""
        return bytes, (bytes(self),)
