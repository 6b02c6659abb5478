"""A release's rows and ledger as versions see them: never with the bytes of a picture."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import ValidationError

from ...core.errors import InputError
from ...schemas.dimensions import DimensionSet
from ...schemas.item import Item, Medium
from ...schemas.release import LEDGER_SCHEMA, Manifest

_OWN_FIELDS = "id source_id question choices answer answer_type scoring license".split()
_COLUMNS = [*_OWN_FIELDS, "source", "answers", "media", "content_hash", "dimension", "group"]

# A ledger's entries by id.
Ledger = dict[str, dict[str, Any]]


@dataclass(frozen=True, slots=True)
class Row:
    item: Item
    # As recorded, which is not the item's own where its answer is hidden.
    content_hash: str
    dimension: str
    group: str
    split: str


def _damaged(path: Path) -> InputError:
    return InputError(f"{path} is missing or damaged. Fetch or build the release again.")


def read_records(path: Path, columns: Sequence[str] | None = None) -> list[dict[str, Any]]:
    try:
        return list(pq.read_table(path, columns=columns).to_pylist())
    except (pa.ArrowException, OSError, ValueError):
        raise _damaged(path) from None


def released_records(folder: Path, manifest: Manifest) -> list[dict[str, Any]]:
    return [
        record | {"split": split}
        for split in manifest.splits
        for name in manifest.data_files(split)
        for record in read_records(folder / name, _COLUMNS)
    ]


def as_row(record: Mapping[str, Any]) -> Row:
    source = record["source"]
    media = [
        Medium(m["kind"], m["reference"], _alias(source, m["reference"] or ""), hash=m["hash"])
        for m in record["media"] or ()
    ]
    own = {name: record[name] for name in _OWN_FIELDS}
    item = Item(source, "", answers=record["answers"] or [], media=media, **own)
    return Row(item, *(record[name] for name in ("content_hash", "dimension", "group", "split")))


def _alias(source: str, reference: str) -> str:
    return reference if "://" in reference else f"{source}/{reference}"


def read_ledger(path: Path) -> Ledger:
    """With None in the columns that an older release lacks."""
    blank, entries = dict.fromkeys(LEDGER_SCHEMA.names), read_records(path)
    if not all(entry.get("id") for entry in entries):
        raise _damaged(path)
    return {entry["id"]: blank | entry for entry in entries}


def read_dimensions(path: Path) -> DimensionSet:
    try:
        return DimensionSet.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        raise _damaged(path) from None
