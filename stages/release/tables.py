"""Write the Parquet files of a release, holding one row group of pictures at a time."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import datasets
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ...schemas.errors import InputError
from ...schemas.item import Item
from ...schemas.limits import MEBIBYTE
from ...schemas.pictures import picture_bytes
from ...schemas.release import DATA_FOLDER, HELD, ITEM_SCHEMA, VECTOR_SCHEMA, table_file
from ..vectors import Vectors
from .contents import Contents

SHARD_BYTES = 400 * MEBIBYTE
# The Hub's viewer reads whole row groups.
_ROW_GROUP_BYTES = 32 * MEBIBYTE
_ROW_GROUP_ROWS = 100
_VECTOR_ROWS = 4096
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


def write_split(
    folder: Path, split: str, contents: Contents, features: Any, extras: Sequence[pa.Table]
) -> tuple[int, int]:
    """Returns the split's rows and its size in memory."""
    items = [item for item in contents.kept if contents.split_of(item) == split]
    extra_rows = {
        id_: (table, at) for table in extras for at, id_ in enumerate(table["id"].to_pylist())
    }
    shards = list(_runs(items, SHARD_BYTES, len(items)))
    (folder / DATA_FOLDER).mkdir(parents=True, exist_ok=True)
    schema, size = features.arrow_schema, 0

    def row(item: Item) -> dict[str, Any]:
        table, at = extra_rows.get(item.id, (None, 0))
        own = {} if table is None else table.slice(at, 1).to_pylist()[0]
        return own | contents.row(item) | {"images": _images(item)}

    for number, shard in enumerate(shards):
        path = folder / DATA_FOLDER / f"{split}-{number:05}-of-{len(shards):05}.parquet"
        with pq.ParquetWriter(path, schema, write_page_index=True) as writer:
            for group in _runs(shard, _ROW_GROUP_BYTES, _ROW_GROUP_ROWS):
                table = pa.Table.from_pylist([row(item) for item in group], schema)
                writer.write_table(table)
                size += table.nbytes
    return len(items), size


def _images(item: Item) -> list[dict[str, Any]]:
    return [
        {"bytes": picture_bytes(m), "path": m.reference and PurePosixPath(m.reference).name}
        for m in item.pictures
    ]


def write_tables(
    folder: Path, tables: Mapping[str, pa.Table], held: Sequence[Item]
) -> dict[str, int]:
    """The tables beside the items. Returns the rows of each."""
    rows = {name: len(table) for name, table in tables.items()} | (
        {HELD: len(held)} if held else {}
    )
    for name in rows:
        (folder / table_file(name)).parent.mkdir(parents=True)
    for name, table in tables.items():
        pq.write_table(table, folder / table_file(name))
    if held:
        texts = dict.fromkeys(_HELD_COLUMNS, datasets.Value("string"))
        schema = datasets.Features(texts | {"images": datasets.List(datasets.Image())}).arrow_schema
        with pq.ParquetWriter(folder / table_file(HELD), schema) as writer:
            for group in _runs(held, _ROW_GROUP_BYTES, _ROW_GROUP_ROWS):
                own = [
                    {c: getattr(i, c) for c in _HELD_COLUMNS} | {"images": _images(i)}
                    for i in group
                ]
                writer.write_table(pa.Table.from_pylist(own, schema))
    return rows


def _runs(items: Sequence[Item], most_bytes: int, most_rows: int) -> Iterator[list[Item]]:
    run: list[Item] = []
    total = 0
    for item in items:
        size = len(item.question) + len(item.meta)
        size += sum(os.path.getsize(str(medium.location)) for medium in item.pictures)
        if run and (total + size > most_bytes or len(run) == most_rows):
            yield run
            run, total = [], 0
        run.append(item)
        total += size
    if run:
        yield run


def write_vectors(path: Path, ids: Sequence[str], vectors: Vectors, traits: Vectors) -> None:
    with pq.ParquetWriter(path, VECTOR_SCHEMA, use_dictionary=False) as writer:
        for start in range(0, len(ids), _VECTOR_ROWS):
            rows = slice(start, start + _VECTOR_ROWS)
            columns = [ids[rows], _lists(vectors[rows]), _lists(traits[rows])]
            writer.write_table(pa.table(columns, schema=VECTOR_SCHEMA))


def _lists(block: Vectors) -> pa.Array:
    offsets = np.arange(len(block) + 1, dtype=np.int32) * block.shape[1]
    return pa.ListArray.from_arrays(offsets, block.ravel())
