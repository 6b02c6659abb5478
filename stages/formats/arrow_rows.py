"""Parquet files and Hub datasets, which both arrive as Arrow batches."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ...schemas.errors import InputError, suggestion
from ...schemas.recipe import Source
from .table import ReadOptions, Row, Table

# Small, because a row may hold megabytes of pictures.
_BATCH_ROWS = 64


def open_parquet(path: Path, name: str, options: ReadOptions | None = None) -> Table:
    def damaged(error: Exception) -> InputError:
        return InputError(f"{name}: not a readable Parquet file ({error}). Fetch it again.")

    def batches() -> Iterator[pa.RecordBatch]:
        try:
            with pq.ParquetFile(path) as file:
                yield from file.iter_batches(_BATCH_ROWS)
        except (pa.ArrowException, OSError) as error:
            raise damaged(error) from None

    try:
        return _table(name, path, pq.read_schema(path), batches)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise damaged(error) from None


def open_hub(source: Source, base: Path) -> tuple[Table, list[Path]]:
    """The dataset's rows, and the local files that hold them."""
    import datasets

    name = str(source.hub)
    local = base / name
    try:
        splits = datasets.load_dataset(
            str(local) if local.is_dir() else name, source.config, revision=source.revision
        )
    except Exception as error:  # datasets passes on what its file and HTTP layers raise
        raise InputError(
            f"{name}: could not be loaded from the Hub: {error}\n"
            "Check `hub`, `config` and `revision`; a gated dataset needs `hf auth login`."
        ) from None
    names = [str(split) for split in splits]
    split = source.split or (names[0] if len(names) == 1 else "test")
    if split not in names:
        raise InputError(f"{name}: no split '{split}'; set `split`. {suggestion(split, names)}")
    dataset = splits[split].with_format("arrow")
    schema = dataset.features.arrow_schema
    table = _table(f"{name} ({split})", base / "_", schema, lambda: dataset.iter(_BATCH_ROWS))
    if source.split is None and len(names) > 1:
        table.notes.append(f"read the split 'test' of {', '.join(names)}; `split` names another")
    return table, [Path(file["filename"]) for file in dataset.cache_files]


def _table(name: str, path: Path, schema: pa.Schema, batches: Callable[[], Iterable[Any]]) -> Table:
    labels = _class_labels(schema)

    def rows() -> Iterator[Row]:
        records = (record for batch in batches() for record in batch.to_pylist())
        for number, record in enumerate(records, 1):
            for column, names in labels.items():
                # `datasets` stores a hidden label as -1.
                if isinstance(record.get(column), int):
                    record[column] = names.get(record[column], "hidden")
            yield Row(f"row {number}", record)

    return Table(name, path, rows, schema.names)


def _class_labels(schema: pa.Schema) -> dict[str, dict[int, str]]:
    """The names behind the integers of each ClassLabel column."""
    described = json.loads((schema.metadata or {}).get(b"huggingface", b"{}"))
    return {
        column: dict(enumerate(feature["names"]))
        for column, feature in described.get("info", {}).get("features", {}).items()
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
    }
