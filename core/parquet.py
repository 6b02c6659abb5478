"""Read a Parquet file in batches, within the limits on what it may unpack to."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from . import limits
from .errors import InputError

# Small, because a row may hold megabytes of pictures.
BATCH_ROWS = 64
# Where the footer shows that rows are small, a batch has more of them.
_BATCH_BYTES, _MOST_BATCH_ROWS = 2 * limits.MEBIBYTE, 1024
# The footer counts a value once, however many rows repeat it.
_REPEATED_BYTES = 128 * limits.MEBIBYTE
# Arrow raises most of these for values that Python cannot hold, such as the year 10000.
_DAMAGE = (pa.ArrowException, OSError, ValueError, OverflowError, KeyError)
# What Python takes for each entry of a list.
_VALUE_BYTES = 32


@contextmanager
def readable(name: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{name}: not a readable Parquet file ({error}). Fetch it again."
        ) from None


def read_batches(
    path: Path, name: str, columns: Sequence[str] | None = None, start: int = 0
) -> Iterator[pa.RecordBatch]:
    """The footer shows most bombs at once. A value that rows repeat shows only as they are read.

    The rows before `start` are left out.
    """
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
            if number + group.num_rows <= start:
                number += group.num_rows
                continue
            for batch in file.iter_batches(_batch_rows(group), [at], columns, use_threads=False):
                if (room := room - (size := batch.nbytes)) < 0:
                    raise InputError(refusal)
                for row in range(len(batch) if size > limits.LINE_CHARACTERS else 0):
                    if batch.slice(row, 1).nbytes > limits.LINE_CHARACTERS:
                        raise InputError(
                            f"{name}, row {number + row + 1}: larger than 256 MiB. "
                            "Keep large media in files of their own, and name them."
                        )
                if number + len(batch) > start:
                    yield batch.slice(max(0, start - number))
                number += len(batch)


def _batch_rows(group: Any) -> int:
    fitting = _BATCH_BYTES * group.num_rows // (group.total_byte_size or 1)
    columns = map(group.column, range(group.num_columns))
    # Each row of a batch may repeat a value that is as large as all of its group's texts.
    texts = sum(own.total_uncompressed_size for own in columns if "BYTE" in own.physical_type)
    larger = min(fitting, _MOST_BATCH_ROWS, _REPEATED_BYTES // (texts or 1))
    return int(min(max(larger, BATCH_ROWS), max(1, limits.ARCHIVE_BYTES // (texts or 1))))


def _declared_bytes(group: Any) -> int:
    columns = map(group.column, range(group.num_columns))
    return sum(
        max(own.total_uncompressed_size, _VALUE_BYTES * (own.num_values - group.num_rows))
        for own in columns
    )


def read_rows(path: Path, columns: Sequence[str] | None = None) -> Iterator[dict[str, Any]]:
    with readable(str(path)):
        for batch in read_batches(path, str(path), columns):
            yield from batch.to_pylist()
