"""Parquet files, and other tables that arrive as Arrow batches."""

import json
from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...core.errors import InputError
from ...core.parquet import BATCH_ROWS, read_batches, readable
from ...core.threads import one_ahead
from .table import ReadOptions, Row, SeekingRows, Table, column_key


def open_parquet(path: Path, name: str, options: ReadOptions | None = None) -> Table:
    def rows(start: int) -> Iterator[Row]:
        with readable(name):
            batches = one_ahead(read_batches(path, name, start=start))
            yield from _rows(batches, labels, options.vectors if options else None, start)

    with readable(name):
        labels = _class_labels(schema := pq.read_schema(path))
    return Table(name, path, SeekingRows(rows), schema.names)


def open_arrow(path: Path, name: str, options: ReadOptions | None = None) -> Table:
    """A stream, as `datasets` saves it, or a file with a footer."""

    @contextmanager
    def opened() -> Iterator[Any]:
        try:
            with pa.memory_map(str(path)) as file:
                has_footer = file.read_at(min(6, file.size()), 0) == b"ARROW1"
                yield (pa.ipc.open_file if has_footer else pa.ipc.open_stream)(file)
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise InputError(
                f"{name}: not a readable Arrow file ({error}). Save it again."
            ) from None

    def batches() -> Iterator[Any]:
        with opened() as reader:
            for batch in reader.read_all().to_batches(BATCH_ROWS):
                batch.validate(full=True)
                yield batch

    with opened() as reader:
        return arrow_table(name, path, reader.schema, batches)


def arrow_table(
    name: str, path: Path, schema: pa.Schema, batches: Callable[[], Iterable[Any]]
) -> Table:
    labels = _class_labels(schema)
    return Table(name, path, lambda: _rows(batches(), labels, None, 0), schema.names)


def _rows(
    batches: Iterable[Any], labels: dict[str, dict[int, str]], vectors: str | None, start: int
) -> Iterator[Row]:
    records = (record for batch in batches for record in _records(batch, vectors))
    for number, record in enumerate(records, start + 1):
        for column, names in labels.items():
            # `datasets` stores a hidden label as -1.
            if isinstance(record.get(column), int):
                record[column] = names.get(record[column], "hidden")
        yield Row(f"row {number}", record)


def _records(batch: Any, vectors: str | None) -> Iterator[dict[str, Any]]:
    names = batch.schema.names
    pairs = zip(names, batch.columns, strict=True)
    columns = [_cells(column, column_key(name) == vectors) for name, column in pairs]
    return (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))


def _cells(column: Any, packed: bool) -> list[Any]:
    """Lists of numbers, such as embeddings, come out of NumPy much faster than out of Arrow."""
    if (
        pa.types.is_floating(getattr(column.type, "value_type", pa.null()))
        and pa.types.is_nested(column.type)
        and not column.null_count
        and not pc.list_flatten(column).null_count
    ):
        numbers = pc.list_flatten(column).to_numpy()
        is_packed = packed and not pa.types.is_float16(column.type.value_type)
        flat = array(numbers.dtype.char, numbers.tobytes()) if is_packed else numbers.tolist()
        ends = accumulate(pc.list_value_length(column).to_pylist(), initial=0)
        return [flat[start:end] for start, end in pairwise(ends)]
    if pa.types.is_float32(column.type):
        # By its digits: as a double, the answer 0.1 would be 0.10000000149.
        column = column.cast(pa.string()).cast(pa.float64())
    if "arrow.json" in str(column.type):
        return [_decoded(value, column.type) for value in column.to_pylist()]
    return list(column.to_pylist())


def _decoded(value: Any, kind: Any) -> Any:
    """`datasets` stores values of mixed types as JSON text, at any depth."""
    if isinstance(value, str) and isinstance(kind, pa.JsonType):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    if isinstance(value, dict):
        return {key: _decoded(own, kind.field(key).type) for key, own in value.items()}
    if isinstance(value, list) and hasattr(kind, "value_type"):
        return [_decoded(own, kind.value_type) for own in value]
    return value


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
