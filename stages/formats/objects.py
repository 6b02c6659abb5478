"""Tables in memory. Each is written as JSON Lines, and then read as any file is."""

import io
import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from pathlib import Path, PurePath
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
from PIL import Image, UnidentifiedImageError

from ...core import limits
from ...core.errors import InputError, excerpt
from ...core.hashing import bytes_digest
from ...core.parquet import BATCH_ROWS
from .arrow_rows import arrow_table

_PNG_MODES = ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")


def save_table(data: Any, folder: Path, name: str) -> Path:
    """Returns the file or, for a `DatasetDict`, the folder that has one for each split."""
    folder.mkdir(parents=True, exist_ok=True)
    if type(data).__name__ in ("DatasetDict", "IterableDatasetDict"):
        for split, own in data.items():
            save_table(own, folder / name, re.sub(r"\W", "_", str(split)))
        return folder / name
    path = folder / f"{name}.jsonl"
    with path.open("w", encoding="ascii") as file:
        for number, row in enumerate(_rows(data, name), 1):
            try:
                if not isinstance(row, Mapping):
                    raise TypeError(f"it is {excerpt(row)}, not a dict")
                file.write(json.dumps(_plain(row, folder, 0)) + "\n")
            except TypeError as error:
                raise InputError(f"{name}, row {number}: {error}.") from None
    if not path.stat().st_size:
        raise InputError(f"{name}: the table has no rows.")
    return path


def _rows(data: Any, name: str) -> Iterator[Any]:
    if isinstance(data, pd.DataFrame):
        yield from _frame_rows(data, name)
    elif isinstance(data, pa.Table | pa.RecordBatch):
        parts = (data.slice(at, BATCH_ROWS) for at in range(0, len(data), BATCH_ROWS))
        yield from (
            row.fields for row in arrow_table(name, Path(), data.schema, lambda: parts).rows()
        )
    elif type(data).__module__.startswith("datasets.") and data.features:
        # As Arrow, so that pictures keep their bytes, and class labels get their names.
        schema, parts = data.features.arrow_schema, data.with_format("arrow").iter(BATCH_ROWS)
        yield from (row.fields for row in arrow_table(name, Path(), schema, lambda: parts).rows())
    elif isinstance(data, list | tuple) or type(data).__module__.startswith("datasets."):
        yield from data
    else:
        raise InputError(
            f"{name}: {type(data).__name__} is no table. Give a pandas DataFrame, an Arrow table, "
            "a `datasets.Dataset` or a list of dicts."
        )


def _frame_rows(frame: pd.DataFrame, name: str) -> Iterator[dict[str, Any]]:
    index = frame.index
    if any(own is not None and own not in frame.columns for own in index.names):
        frame = frame.reset_index(allow_duplicates=True)
    elif index.nlevels == 1 and index.dtype.kind not in "iu" and "id" not in frame.columns:
        frame = frame.reset_index(names="id")
    columns = list(map(str, frame.columns))
    if twice := [own for own in dict.fromkeys(columns) if columns.count(own) > 1]:
        raise InputError(f"{name}: two columns are named '{twice[0]}'. Rename or drop one.")
    cells = (frame.iloc[:, at].array for at in range(len(columns)))
    return (dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True))


def _plain(value: Any, folder: Path, depth: int) -> Any:
    if depth > limits.NESTING:
        raise TypeError("it is nested too deeply")
    if isinstance(value, np.floating):
        # By its digits: as a double, the float32 0.1 would be 0.10000000149.
        value = float(str(value))
    elif isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, float):
        return None if math.isnan(value) else value
    if isinstance(value, str | int):
        return value
    if isinstance(value, Mapping) and value.keys() == {"bytes", "path"}:
        return _plain(value["bytes"] or value["path"], folder, depth)
    if isinstance(value, Mapping):
        return {str(key): _plain(own, folder, depth + 1) for key, own in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(own, folder, depth + 1) for own in value]
    if isinstance(value, Image.Image | bytes):
        return _saved(value, folder)
    if isinstance(value, PurePath | Decimal | date | time | timedelta | UUID):
        return str(value)
    raise TypeError(
        f"{excerpt(value)} is a {type(value).__name__}; make it text, a list or a picture"
    )


def _saved(picture: Image.Image | bytes, folder: Path) -> str:
    """Its path, from the table's folder."""
    if isinstance(picture, Image.Image):
        picture = _unread_file(picture) or picture
    if isinstance(picture, Image.Image):
        form = "PNG" if picture.mode in _PNG_MODES else "TIFF"
        upright = {"exif": picture.getexif()} if form == "PNG" else {}
        picture.save(buffer := io.BytesIO(), form, **upright)
        data = buffer.getvalue()
    else:
        data = picture
        try:
            form = str(Image.open(io.BytesIO(data)).format).replace("MPO", "JPEG")
        except (UnidentifiedImageError, Image.DecompressionBombError):
            # The check of its item says what is wrong with it.
            form = "PNG"
    name = f"pictures/{bytes_digest(data)[:32]}.{form.lower()}"
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(data)
    return name


def _unread_file(picture: Image.Image) -> bytes | None:
    """Pillow reads pixels only when they are used, so until then the picture is its file."""
    name = getattr(picture, "filename", None)
    if not (name and getattr(picture, "tile", None) and picture.tell() == 0):
        return None
    with suppress(OSError), Image.open(name) as stored:
        if (stored.size, stored.mode) == (picture.size, picture.mode):
            return Path(name).read_bytes()
    return None
