"""Write the Parquet files of a release, holding one row group of pictures at a time."""

import os
from collections.abc import Iterator, Sequence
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
from ...schemas.release import DATA_FOLDER, ITEM_SCHEMA, VECTOR_SCHEMA
from ..vectors import Vectors
from .contents import Contents

SHARD_BYTES = 400 * MEBIBYTE
# The Hub's viewer reads whole row groups.
_ROW_GROUP_BYTES = 32 * MEBIBYTE
_ROW_GROUP_ROWS = 100
_VECTOR_ROWS = 4096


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
        images = [
            {"bytes": picture_bytes(m), "path": m.reference and PurePosixPath(m.reference).name}
            for m in item.pictures
        ]
        table, at = extra_rows.get(item.id, (None, 0))
        own = {} if table is None else table.slice(at, 1).to_pylist()[0]
        return own | contents.row(item) | {"images": images}

    for number, shard in enumerate(shards):
        path = folder / DATA_FOLDER / f"{split}-{number:05}-of-{len(shards):05}.parquet"
        with pq.ParquetWriter(path, schema, write_page_index=True) as writer:
            for group in _runs(shard, _ROW_GROUP_BYTES, _ROW_GROUP_ROWS):
                table = pa.Table.from_pylist([row(item) for item in group], schema)
                writer.write_table(table)
                size += table.nbytes
    return len(items), size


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
