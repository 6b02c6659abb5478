"""Parquet files, and other tables that arrive as Arrow batches."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...core import limits
from ...core.errors import InputError
from .table import ReadOptions, Row, Table

# Small, because a row may hold megabytes of pictures.
BATCH_ROWS = 64
# Arrow raises most of these for values that Python cannot hold, such as the year 10000.
_DAMAGE = (pa.ArrowException, OSError, ValueError, OverflowError, KeyError)
# What Python takes for each entry of a list.
_VALUE_BYTES = 32


def open_parquet(path: Path, name: str, options: ReadOptions | None = None) -> Table:
    def rows() -> Iterator[Row]:
        with _readable(name):
            yield from table.rows()

    with _readable(name):
        table = arrow_table(name, path, pq.read_schema(path), lambda: _batches(path, name))
    return replace(table, rows=rows)


@contextmanager
def _readable(name: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{name}: not a readable Parquet file ({error}). Fetch it again."
        ) from None


def _batches(path: Path, name: str) -> Iterator[pa.RecordBatch]:
    """The footer shows most bombs at once. A value that rows repeat shows only as they are read."""
    room = limits.unpacked_bytes(path.stat().st_size)
    refusal = (
        f"{name} unpacks to over {limits.ARCHIVE_EXPANSION} times its size. "
        "If you trust it, save it with no compression and no dictionary, or as JSON Lines."
    )
    with pq.ParquetFile(path) as file:
        groups = list(map(file.metadata.row_group, range(file.num_row_groups)))
        room -= file.metadata.num_rows * limits.ENTRY_BYTES
        if sum(map(_declared_bytes, groups)) > room:
            raise InputError(refusal)
        number = 0
        for at, group in enumerate(groups):
            # Each row of a batch may repeat a value that is as large as its whole group.
            count = min(BATCH_ROWS, max(1, limits.ARCHIVE_BYTES // (group.total_byte_size or 1)))
            for batch in file.iter_batches(count, [at]):
                if (room := room - (size := batch.nbytes)) < 0:
                    raise InputError(refusal)
                for row in range(len(batch) if size > limits.LINE_CHARACTERS else 0):
                    if batch.slice(row, 1).nbytes > limits.LINE_CHARACTERS:
                        raise InputError(
                            f"{name}, row {number + row + 1}: larger than 256 MiB. "
                            "Keep large media in files of their own, and name them."
                        )
                number += len(batch)
                yield batch


def _declared_bytes(group: Any) -> int:
    columns = map(group.column, range(group.num_columns))
    return sum(
        max(own.total_uncompressed_size, _VALUE_BYTES * (own.num_values - group.num_rows))
        for own in columns
    )


def arrow_table(
    name: str, path: Path, schema: pa.Schema, batches: Callable[[], Iterable[Any]]
) -> Table:
    labels = _class_labels(schema)

    def rows() -> Iterator[Row]:
        records = (record for batch in batches() for record in _records(batch))
        for number, record in enumerate(records, 1):
            for column, names in labels.items():
                # `datasets` stores a hidden label as -1.
                if isinstance(record.get(column), int):
                    record[column] = names.get(record[column], "hidden")
            yield Row(f"row {number}", record)

    return Table(name, path, rows, schema.names)


def _records(batch: Any) -> Iterator[dict[str, Any]]:
    columns = map(_cells, batch.columns)
    return (dict(zip(batch.schema.names, row, strict=True)) for row in zip(*columns, strict=True))


def _cells(column: Any) -> list[Any]:
    """Lists of numbers, such as embeddings, come out of NumPy much faster than out of Arrow."""
    if (
        pa.types.is_floating(getattr(column.type, "value_type", pa.null()))
        and pa.types.is_nested(column.type)
        and not column.null_count
        and not pc.list_flatten(column).null_count
    ):
        return [row.tolist() for row in column.to_numpy(zero_copy_only=False)]
    return list(column.to_pylist())


def _class_labels(schema: pa.Schema) -> dict[str, dict[int, str]]:
    """The names behind the integers of each ClassLabel column."""
    try:
        described = json.loads((schema.metadata or {}).get(b"huggingface", b"{}"))
        return {
            column: dict(enumerate(feature["names"]))
            for column, feature in described.get("info", {}).get("features", {}).items()
            if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
        }
    except (AttributeError, KeyError, TypeError, RecursionError):
        raise ValueError("its description of the columns is damaged") from None
