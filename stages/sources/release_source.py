"""A release as a source. Its rows are already items, so nothing is recognised or guessed."""

import json
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ...core.errors import InputError, suggestion
from ...core.hashing import digest
from ...schemas.agent_tasks.records import CORPUS
from ...schemas.item import Item, Medium
from ...schemas.release import ITEM_SCHEMA, read_manifest, table_file, verified_file
from ...schemas.row_validation import sound_row
from ...schemas.source_recipe import Source
from ..formats.arrow_rows import open_parquet
from .media import BlobStore

_APPLICABLE = {"name", "path", "split", "license", "missing_media", "max_rejected", "description"}


def read_release(
    source: Source, folder: Path, blobs: BlobStore
) -> tuple[list[Item], pa.Table | None]:
    """The items, and the columns that the release has beyond the item record."""
    if ignored := sorted(source.model_dump(exclude_defaults=True).keys() - _APPLICABLE):
        raise InputError(f"`{ignored[0]}` does not apply to a release. Remove it.")
    manifest = read_manifest(folder)
    for split in source.splits:
        if split and split not in manifest.splits:
            hint = suggestion(split, manifest.splits)
            raise InputError(f"{source.path}: no split '{split}'. {hint}")
    items: list[Item] = []
    extras = []
    for name in sorted({name for split in source.splits for name in manifest.data_files(split)}):
        path = verified_file(folder, manifest, name, ", or give its Parquet files as `path`")
        rows = open_parquet(path, name).rows()
        shard = [_item(source, f"{name}, {row.place}", row.fields, blobs) for row in rows]
        items += shard
        if own := [
            column for column in pq.read_schema(path).names if column not in ITEM_SCHEMA.names
        ]:
            ids = pa.array([item.id for item in shard], pa.string())
            extras.append(pq.read_table(path, columns=own).append_column("id", ids))
    return items, pa.concat_tables(extras, promote_options="default") if extras else None


def release_corpus(folder: Path, items: list[Item]) -> Path | None:
    manifest = read_manifest(folder)
    needed = CORPUS in manifest.tables and any(item.answer_type == "trace" for item in items)
    return verified_file(folder, manifest, table_file(CORPUS)) if needed else None


def _item(source: Source, origin: str, row: dict[str, Any], blobs: BlobStore) -> Item:
    meta = json.loads(sound_row(row, origin)["meta"] or "{}")
    meta["first_source"] = _first_source(row)
    return Item(
        source=source.name,
        origin=origin,
        id=f"{source.name}-{digest(source.name, row['id'])[:16]}",
        source_id=row["id"],
        question=row["question"],
        choices=row["choices"],
        answer=row["answer"],
        answers=row["answers"] or [],
        answer_type=row["answer_type"],
        scoring=row["scoring"],
        media=release_media(row, blobs),
        category=row["dimension"],
        group_keys=[row["group"]],
        license=row["license"] or source.license,
        meta=json.dumps(meta, ensure_ascii=False, sort_keys=True),
    )


def _first_source(row: dict[str, Any]) -> Any:
    own = {"source": row["source"], "source_id": row["source_id"]}
    return json.loads(row["meta"] or "{}").get("first_source", own)


def release_media(row: dict[str, Any], blobs: BlobStore) -> list[Medium]:
    """A row's media, with its embedded pictures put into `blobs`."""
    pictures = iter(row["images"] or [])
    media = []
    for medium in row["media"]:
        kind, reference = medium["kind"], medium["reference"]
        if kind in ("image", "frame") and medium["present"]:
            media.append(blobs.put(next(pictures)["bytes"], kind, reference))
        elif medium["hash"] and not medium["present"]:
            # Withheld when it was published. As its alias, the hash keeps the content hash.
            media.append(Medium(kind, reference, alias=medium["hash"]))
        else:
            first = _first_source(row)
            name = reference or first["source_id"] or row["question"]
            alias = name if "://" in name else f"{first['source']}/{name}"
            media.append(Medium(kind, reference, alias, hash=medium["hash"]))
    return media
