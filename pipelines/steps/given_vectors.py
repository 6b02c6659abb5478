"""The embeddings that sources bring. They stay on disk, in the entries of the read step."""

import hashlib
import mmap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ...schemas.item import Item
from ...stages.vectors import Indices, Vectors, unit
from ..runtime.cache import CacheEntry

# Float32, one vector after another, and the id and width of each.
_NUMBERS, _INDEX = "embeddings.bin", "embeddings.parquet"
# What a mapping has read counts as the process's memory, so each serves this many vectors in a row.
_MAPPED = 16_384


def move_embeddings(items: Sequence[Item], folder: Path) -> str | None:
    """Take them out of the items and into the folder. Returns their hash, if there are any."""
    ids, widths, hashed = [], [], hashlib.sha256()
    if not any(item.embedding for item in items):
        return None
    with (folder / _NUMBERS).open("wb", 1 << 20) as file:
        for item in items:
            if item.embedding:
                hashed.update(data := bytes(item.embedding))
                ids.append(item.id)
                widths.append(file.write(data) // 4)
                item.embedding = None
    pq.write_table(pa.table({"id": ids, "width": widths}), folder / _INDEX)
    hashed.update((folder / _INDEX).read_bytes())
    return hashed.hexdigest()


def _packed(ids: Sequence[str]) -> Any:
    return np.array(list(map(str.encode, ids)), np.bytes_)


class GivenVectors:
    """A batch of items costs the same however large the pool is."""

    def __init__(self, reads: Sequence[CacheEntry]) -> None:
        self._reads = [own for own in reads if (own.folder / _INDEX).exists()]
        ids, widths, offsets = [_packed([])], [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        for entry in self._reads:
            with pq.ParquetFile(entry.folder / _INDEX) as file:
                index = file.read()
            ids.append(_packed(index["id"].to_pylist()))
            widths.append(own := index["width"].to_numpy())
            offsets.append(own.cumsum() - own)
        self._order = np.argsort(every := np.concatenate(ids), kind="stable")
        self._ids, self._starts = every[self._order], np.cumsum(list(map(len, ids)))
        self._widths, self._offsets = np.concatenate(widths), np.concatenate(offsets)

    def _places(self, ids: Sequence[str]) -> Indices:
        """Counted through all the files, or -1."""
        if not len(self._ids):
            return np.full(len(ids), -1, np.int64)
        at = self._ids.searchsorted(wanted := _packed(ids)).clip(max=len(self._ids) - 1)
        return np.where(self._ids[at] == wanted, self._order[at], -1)

    def widths(self, ids: Sequence[str]) -> list[int]:
        """Zero for an item that brought none."""
        return list(np.append(self._widths, 0)[self._places(ids)].tolist())

    def of(self, ids: Sequence[str]) -> "GivenRows":
        """For items whose embeddings have one width."""
        places = self._places(ids)
        return GivenRows(self, places, (len(ids), int(self._widths[places[0]])))

    def read(self, places: Indices, width: int) -> Vectors:
        vectors, order = np.empty((len(places), width), np.float32), np.argsort(places)
        files = self._starts.searchsorted(places, "right") - 1
        parts = (files + places // _MAPPED)[order]
        for rows in np.split(order, np.flatnonzero(np.diff(parts)) + 1) if len(order) else ():
            path = self._reads[files[rows[0]]].folder / _NUMBERS
            vectors[rows] = _rows_at(path, self._offsets[places[rows]], width)
        return unit(vectors, vectors)


def _rows_at(path: Path, offsets: Indices, width: int) -> Vectors:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        # A row starts at every number.
        shape = len(data) // 4 - width + 1, width
        return np.ndarray(shape, np.float32, data, strides=(4, 4))[offsets]


@dataclass(frozen=True)
class GivenRows:
    """Vectors of length one, which are read when they are asked for."""

    store: GivenVectors
    places: Indices
    shape: tuple[int, int]

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice | Indices | list[int]) -> Vectors:
        return self.store.read(self.places[rows], self.shape[1])


@lru_cache(maxsize=1)
def given_vectors(*reads: CacheEntry) -> GivenVectors:
    return GivenVectors(reads)
