"""Items on disk between stages. Beam carries references to these files, never the items."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ..schemas.item import Item, Medium

_TEXTS = pa.list_(pa.string())
# Locations are file names, which need not be valid text.
_MEDIUM = pa.struct(
    [(f.name, pa.binary() if f.name == "location" else pa.string()) for f in fields(Medium)]
)
_TYPES = {
    "choices": _TEXTS,
    "answers": _TEXTS,
    "group_keys": _TEXTS,
    "media": pa.list_(_MEDIUM),
    "embedding": pa.binary(),
}
_SCHEMA = pa.schema([(field.name, _TYPES.get(field.name, pa.string())) for field in fields(Item)])


def save_items(path: Path, items: Sequence[Item]) -> None:
    columns = {name: [getattr(item, name) for item in items] for name in _SCHEMA.names}
    columns["media"] = [
        [
            (
                m.kind,
                m.reference,
                m.alias,
                m.location and m.location.encode(errors="surrogateescape"),
                m.hash,
            )
            for m in item.media
        ]
        for item in items
    ]
    pq.write_table(pa.table(columns, _SCHEMA), path)


def load_items(path: Path) -> list[Item]:
    with pq.ParquetFile(path) as file:
        rows = file.read().to_pylist()
    for row in rows:
        row["media"] = [
            Medium(
                **m | {"location": m["location"] and m["location"].decode(errors="surrogateescape")}
            )
            for m in row["media"]
        ]
    return [Item(**row) for row in rows]
