"""A release as a source. Its rows are already items, so nothing is recognised or guessed."""

import json
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ...core.errors import InputError
from ...core.hashing import digest, file_digest
from ...schemas.item import Item, Medium
from ...schemas.kinds import extra_tables
from ...schemas.release import ITEM_SCHEMA, MANIFEST, is_release, table_file
from ...schemas.release_reader import Release, StoredRow
from ...schemas.source_recipe import Source
from ..formats.files import resolve
from .draft import SourceItems
from .media import BlobStore

_APPLICABLE = {"name", "path", "split", "license", "missing_media", "max_rejected", "description"}


class ReleaseFolder:
    def root(self, source: Source, base: Path) -> Path | None:
        return own if source.path and is_release(own := resolve(base, source.path)) else None

    def digests(self, root: Path) -> dict[str, str]:
        tables = (table_file(name) for name, own in extra_tables().items() if own.needed)
        names = [MANIFEST, *Release.open(root).manifest.data_files(), *tables]
        return {name: file_digest(root / name) for name in names if (root / name).is_file()}

    def read(self, source: Source, base: Path, root: Path, blobs: BlobStore) -> SourceItems:
        items, extras = _read(source, release := Release.open(root), blobs)
        needed = (name for name, own in extra_tables(items).items() if own.needed)
        tables = {name: path for name in needed if (path := release.table(name))}
        return SourceItems(items, extras=extras, tables=tables)


def _read(source: Source, release: Release, blobs: BlobStore) -> tuple[list[Item], pa.Table | None]:
    """The items, and the columns that the release has beyond the item record."""
    if ignored := sorted(source.model_dump(exclude_defaults=True).keys() - _APPLICABLE):
        raise InputError(f"`{ignored[0]}` does not apply to a release. Remove it.")
    folder, splits = release.folder, sorted(set(source.splits), key=str)
    rows = (row for split in splits for row in release.rows(split))
    items = [_item(source, row, blobs) for row in rows]
    files = [folder / name for split in splits for name in release.manifest.data_files(split)]
    names = (name for path in files[:1] for name in pq.read_schema(path).names)
    if not (own := [name for name in names if name not in ITEM_SCHEMA.names]):
        return items, None
    extras = pa.concat_tables([pq.read_table(path, columns=own) for path in files])
    return items, extras.append_column("id", pa.array([item.id for item in items], pa.string()))


def _item(source: Source, stored: StoredRow, blobs: BlobStore) -> Item:
    row = stored.fields
    meta = json.loads(row["meta"] or "{}") | {"first_source": _first_source(row)}
    return stored.item(
        source=source.name,
        id=f"{source.name}-{digest(source.name, row['id'])[:16]}",
        source_id=row["id"],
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
