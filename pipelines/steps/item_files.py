"""Items on disk between stages. Beam carries references to these files, never the items."""

from collections.abc import Sequence
from dataclasses import fields
from itertools import pairwise
from operator import attrgetter
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ...schemas.item import Item, Medium
from ..runtime.cache import CacheEntry

ITEMS = "items.parquet"

_TEXTS = pa.list_(pa.string())
# Locations are file names, which need not be valid text.
_PATHS = ("location", "within")
_MEDIUM = pa.struct(
    [(f.name, pa.binary() if f.name in _PATHS else pa.string()) for f in fields(Medium)]
)
_TYPES = {
    "choices": _TEXTS,
    "answers": _TEXTS,
    "group_keys": _TEXTS,
    "media": pa.list_(_MEDIUM),
    "embedding": pa.binary(),
}
_SCHEMA = pa.schema([(field.name, _TYPES.get(field.name, pa.string())) for field in fields(Item)])
# Few values fill these, and their items share one object for each.
_REPETITIVE = "source part answer answer_type scoring category license meta".split()
# The pool that this process loaded last: its entries, and the items of each source.
_held: dict[tuple[CacheEntry, ...], dict[tuple[CacheEntry, ...], list[Item]]] = {}


def save_items(path: Path, items: Sequence[Item]) -> None:
    rows = list(map(attrgetter(*_SCHEMA.names), items))
    columns: dict[str, Any] = dict.fromkeys(_SCHEMA.names, ())
    columns |= zip(_SCHEMA.names, zip(*rows, strict=True), strict=False)
    columns["embedding"] = [own and bytes(own) for own in columns["embedding"]]
    columns["media"] = [
        [
            (
                m.kind,
                m.reference,
                m.alias,
                m.location and m.location.encode(errors="surrogateescape"),
                m.hash,
                m.within and "\0".join(m.within).encode(errors="surrogateescape"),
            )
            for m in item.media
        ]
        if item.media
        else ()
        for item in items
    ]
    pq.write_table(pa.table(columns, _SCHEMA), path, use_dictionary=False, write_statistics=False)


def load_items(path: Path) -> list[Item]:
    """Column by column, which is several times faster than row by row."""
    with pq.ParquetFile(path) as file:
        table = file.read(use_threads=False)
    columns = {name: _values(table[name].combine_chunks()) for name in _SCHEMA.names}
    for name in _REPETITIVE:
        columns[name] = list(map({own: own for own in set(columns[name])}.get, columns[name]))
    return list(map(Item, *columns.values()))


def glance(path: Path) -> tuple[set[str], bool]:
    """The items' ids, and whether they are all without media and beyond doubt."""
    with pq.ParquetFile(path) as file:
        table = file.read(["id", "media", "doubt"], use_threads=False)
    is_plain = not len(table["media"].combine_chunks().values)
    return set(table["id"].to_pylist()), is_plain and table["doubt"].null_count == len(table)


def held_items(pool: Sequence[CacheEntry], source: Sequence[CacheEntry]) -> list[Item]:
    """A source's items in the order of their ids. The steps of one process load them once."""
    if (sources := _held.get(tuple(pool))) is None:
        forget_pool()
        sources = _held[tuple(pool)] = {}
    if (key := tuple(source)) not in sources:
        items = (item for entry in source for item in load_items(entry.folder / ITEMS))
        sources[key] = sorted(items, key=attrgetter("id"))
    return list(sources[key])


def forget_pool() -> None:
    """Whoever has its items may then change them."""
    _held.clear()


def _values(column: pa.Array) -> list[Any]:
    if pa.types.is_struct(column.type):
        kinds, references, aliases, places, hashes, within = map(_values, column.flatten())
        places = [place and place.decode(errors="surrogateescape") for place in places]
        folders = {
            own: tuple(own.decode(errors="surrogateescape").split("\0"))
            for own in set(within) - {None}
        }
        shared = map(folders.get, within)
        return list(map(Medium, kinds, references, aliases, places, hashes, shared))
    if not pa.types.is_list(column.type):
        is_empty = column.null_count == len(column)
        return (
            [None] * len(column)
            if is_empty
            else list(column.to_numpy(zero_copy_only=False).tolist())
        )
    inner, ends = _values(column.values), pairwise(column.offsets.to_numpy().tolist())
    nulls = column.is_null().to_numpy(zero_copy_only=False).tolist()
    return [None if null else inner[a:b] for null, (a, b) in zip(nulls, ends, strict=True)]
