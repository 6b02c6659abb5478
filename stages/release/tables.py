"""Write the Parquet files of a release, holding one row group of pictures at a time."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import datasets
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ...core.errors import InputError
from ...core.limits import MEBIBYTE
from ...core.parquet import read_rows
from ...core.threads import in_parallel
from ...schemas.item import Item, Medium
from ...schemas.item_pictures import picture_bytes, picture_file
from ...schemas.release import DATA_FOLDER, HELD, ITEM_SCHEMA, VECTOR_SCHEMA, table_file
from ..selection.pool import item_traits
from ..vectors import VectorRows, Vectors, row_blocks
from .contents import Contents

# In `images`, a Medium may stand for the bytes of a picture until its row group is written.
Row = dict[str, Any]

SHARD_BYTES = 400 * MEBIBYTE
# The Hub's viewer reads whole row groups.
ROW_GROUP_BYTES = 32 * MEBIBYTE
_ROW_GROUP_ROWS = 100
_NUMBER_BYTES = 8
_VECTOR_ROWS = 4096
# Vectors do not shrink, and nobody searches them by their range.
_UNPACKED = {"use_dictionary": False, "compression": "none", "write_statistics": False}
_HELD_COLUMNS = "id source source_id content_hash question answer scoring doubt".split()


def item_features(extras: Sequence[pa.Table]) -> Any:
    """The item columns, then the typed columns that source releases brought with them."""
    features = datasets.Features.from_arrow_schema(ITEM_SCHEMA)
    features["images"] = datasets.List(datasets.Image())
    for table in extras:
        for name, feature in datasets.Features.from_arrow_schema(table.schema).items():
            if features.setdefault(name, feature) != feature:
                raise InputError(f"two source releases give column '{name}' different types.")
    return features


@dataclass(frozen=True)
class ItemShard:
    split: str
    # Within the release.
    file: str
    rows: list[Row]
    schema: pa.Schema


def item_shards(
    contents: Contents, splits: Iterable[str], extras: Sequence[pa.Table]
) -> list[ItemShard]:
    """`datasets` cannot open a split that has no rows, so such a one gets no file."""
    extra_rows = {
        id_: (table, at) for table in extras for at, id_ in enumerate(table["id"].to_pylist())
    }

    def row(item: Item) -> Row:
        table, at = extra_rows.get(item.id, (None, 0))
        own = {} if table is None else table.slice(at, 1).to_pylist()[0]
        return own | contents.row(item) | {"images": _images(item)}

    schema = item_features(extras).arrow_schema
    return [
        ItemShard(split, file, rows, schema)
        for split in splits
        for items in [[item for item in contents.kept if contents.split_of(item) == split]]
        for file, rows in _shards(split, list(map(row, items))).items()
    ]


def _images(item: Item) -> list[Row]:
    return [
        {"bytes": m, "path": m.reference and PurePosixPath(m.reference).name} for m in item.pictures
    ]


def _shards(split: str, rows: Sequence[Row]) -> dict[str, list[Row]]:
    shards = list(_runs(rows, SHARD_BYTES, len(rows)))
    return {
        f"{DATA_FOLDER}/{split}-{number:05}-of-{len(shards):05}.parquet": shard
        for number, shard in enumerate(shards)
    }


def write_shards(folder: Path, split: str, rows: Sequence[Row], schema: pa.Schema) -> int:
    """Returns their size in memory."""
    return sum(write_rows(folder / file, own, schema) for file, own in _shards(split, rows).items())


def write_rows(path: Path, rows: Iterable[Row], schema: pa.Schema) -> int:
    """Every table that the Hub's viewer shows is written here. Returns its size in memory."""
    path.parent.mkdir(parents=True, exist_ok=True)
    size = 0
    with pq.ParquetWriter(path, schema, write_page_index=True) as writer:
        for group in _runs(rows, ROW_GROUP_BYTES, _ROW_GROUP_ROWS):
            table = pa.Table.from_pylist(list(map(_loaded, group)), schema)
            writer.write_table(table)
            size += table.nbytes
    return size


def write_tables(
    folder: Path, tables: Mapping[str, pa.Table | Path], held: Sequence[Item]
) -> dict[str, int]:
    """The tables beside the items. Returns the rows of each."""
    counts = {}
    for name, table in tables.items():
        path = folder / table_file(name)
        if isinstance(table, Path):
            write_rows(path, read_rows(table), pq.read_schema(table))
        else:
            write_rows(path, table.to_pylist(), table.schema)
        counts[name] = pq.read_metadata(path).num_rows
    if not held:
        return counts
    texts = dict.fromkeys(_HELD_COLUMNS, datasets.Value("string"))
    schema = datasets.Features(texts | {"images": datasets.List(datasets.Image())}).arrow_schema
    rows = ({c: getattr(i, c) for c in _HELD_COLUMNS} | {"images": _images(i)} for i in held)
    write_rows(folder / table_file(HELD), rows, schema)
    return counts | {HELD: len(held)}


def _loaded(row: Row) -> Row:
    def load(image: Row) -> Row:
        waiting = isinstance(image["bytes"], Medium)
        return image | {"bytes": picture_bytes(image["bytes"])} if waiting else image

    return row | {"images": list(map(load, row["images"]))} if row.get("images") else row


def _size(value: object) -> int:
    match value:
        case str():
            return len(value.encode(errors="replace"))
        case bytes():
            return len(value)
        case Medium():
            return os.path.getsize(picture_file(value))
        case dict():
            return sum(map(_size, value.values()))
        case list() | tuple():
            return sum(map(_size, value))
    return _NUMBER_BYTES


def _runs(rows: Iterable[Row], most_bytes: int, most_rows: int) -> Iterator[list[Row]]:
    run: list[Row] = []
    total = 0
    for row in rows:
        size = _size(row)
        if run and (total + size > most_bytes or len(run) == most_rows):
            yield run
            run, total = [], 0
        run.append(row)
        total += size
    if run:
        yield run


def write_vectors(path: Path, items: Sequence[Item], vectors: VectorRows) -> None:
    def group(rows: slice) -> pa.Table:
        ids, traits = [item.id for item in items[rows]], item_traits(items[rows])
        return pa.table([ids, _lists(vectors[rows]), _lists(traits)], schema=VECTOR_SCHEMA)

    with pq.ParquetWriter(path, VECTOR_SCHEMA, **_UNPACKED) as writer:
        # The next groups are made while one is written.
        for table in in_parallel(group, row_blocks(len(items), _VECTOR_ROWS), 2):
            writer.write_table(table)


def _lists(block: Vectors) -> pa.Array:
    offsets = np.arange(len(block) + 1, dtype=np.int32) * block.shape[1]
    return pa.ListArray.from_arrays(offsets, block.ravel())
