"""Load a release for the audit. Where other readers refuse a damaged one, this one reads on."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import ValidationError

from ...core.errors import InputError, RowError, excerpt
from ...core.hashing import file_digest
from ...evaluator.suite import open_suite
from ...schemas.audit import AUDIT, Audit, AuditSettings, Finding, Flagged, stored_audit
from ...schemas.item import Fate, Item
from ...schemas.release import (
    DATA_FOLDER,
    ITEM_SCHEMA,
    LEDGER,
    MANIFEST,
    Manifest,
    read_manifest,
    table_file,
)
from ...schemas.row_validation import require_sound
from ...schemas.simulated.demonstrations import DEMONSTRATIONS, taught_keys
from ..results.matching import ItemIndex
from ..sources.check import check_items
from ..sources.media import BlobStore
from ..sources.release_source import release_media
from .dataset import Dataset, counted, flag
from .run import AuditRun, OnProgress

_REQUIRED = ("id", "source", "content_hash", "question", "dimension", "group", "weight")
_BATCH_ROWS = 32
_AGAIN = "Fetch or build the release again; make changes in its sources or in `benchloom review`."


def audit_release(folder: Path) -> Audit:
    with tempfile.TemporaryDirectory() as work:
        return examine_release(folder, release_settings(folder), Path.cwd(), Path(work)).verdict()


def release_settings(folder: Path) -> AuditSettings:
    """Only how strict its recipe was: a stranger's release must not name files to be read."""
    stored = read_manifest(folder).recipe.get("audit") or {}
    try:
        return AuditSettings(
            **{key: stored[key] for key in ("severity", "false_alarms") & stored.keys()}
        )
    except (ValidationError, AttributeError):
        raise InputError(f"{folder / MANIFEST} is damaged at 'audit'. {_AGAIN}") from None


def examine_release(
    folder: Path,
    settings: AuditSettings,
    base: Path,
    work: Path,
    on_progress: OnProgress | None = None,
) -> AuditRun:
    manifest = read_manifest(folder)
    faults = _file_faults(folder, manifest)
    dataset = _Loader(folder, manifest, BlobStore(work), faults).dataset()
    audit_run = AuditRun(dataset, settings, base)
    index = None if faults else lambda: ItemIndex.of_suite(open_suite(folder))
    audit_run.run(index=index, on_progress=on_progress)
    if AUDIT in manifest.checksums and AUDIT not in faults and (stored := stored_audit(folder)):
        audit_run.take_over(stored)
    return audit_run


def _data_files(folder: Path) -> list[str]:
    """What `datasets` would load, which may be more than the manifest lists."""
    return sorted(p.relative_to(folder).as_posix() for p in folder.glob(f"{DATA_FOLDER}/*.parquet"))


def _file_faults(folder: Path, manifest: Manifest) -> dict[str, str]:
    faults = {
        n: "is not in the manifest" for n in _data_files(folder) if n not in manifest.checksums
    }
    for name, checksum in manifest.checksums.items():
        if not (folder / name).is_file():
            faults[name] = "is missing"
        elif file_digest(folder / name) != checksum:
            faults[name] = "differs from its checksum"
    return faults


class _Loader:
    def __init__(
        self, folder: Path, manifest: Manifest, blobs: BlobStore, faults: dict[str, str]
    ) -> None:
        self.folder, self.manifest, self.blobs, self.faults = folder, manifest, blobs, faults
        self.problems: list[str] = []
        self.swapped: list[Flagged] = []
        self.origins: dict[str, str] = {}
        if LEDGER in manifest.checksums and LEDGER not in faults:
            ledger = pq.read_table(folder / LEDGER, columns=["id", "origin"])
            self.origins = dict(zip(*ledger.to_pydict().values(), strict=True))

    def dataset(self) -> Dataset:
        items, splits, names, seen = [], {}, {}, Counter[str]()
        for file in _data_files(self.folder):
            for number, row in enumerate(self._rows(file), 1):
                name = row["id"] or f"{file}, row {number}"
                seen[name] += 1
                item = self._item(row, name, seen[name], f"{file}, row {number}")
                items.append(item)
                splits[item.id], names[item.id] = Path(file).name.partition("-")[0], name
        if (sizes := dict(Counter(splits.values()))) != self.manifest.splits:
            self.problems.append(f"the splits have {sizes} rows, not {self.manifest.splits}")
        thumbnails = check_items(items, {}, True, 0, self.blobs)
        # A release records each medium as absent, which declares it.
        declared = frozenset(
            item.source for item in items if not all(m.location for m in item.media)
        )
        taught = table_file(DEMONSTRATIONS)
        sound = taught in self.manifest.checksums and taught not in self.faults
        return Dataset(
            self.manifest.name,
            items,
            thumbnails,
            splits,
            declared | lacking_media(self.manifest.recipe),
            names,
            list(self._findings()),
            is_release=True,
            taught=taught_keys(self.folder / taught if sound else None),
        )

    def _rows(self, file: str) -> Iterator[dict[str, Any]]:
        try:
            with pq.ParquetFile(self.folder / file) as table:
                if lacking := [n for n in ITEM_SCHEMA.names if n not in table.schema_arrow.names]:
                    self.problems.append(f"{file} has no column {', '.join(lacking)}")
                    return
                for batch in table.iter_batches(_BATCH_ROWS, columns=ITEM_SCHEMA.names):
                    yield from batch.select(ITEM_SCHEMA.names).cast(ITEM_SCHEMA).to_pylist()
        except (pa.ArrowException, OSError, ValueError) as error:
            self.problems.append(f"{file} cannot be read as items ({excerpt(str(error), 200)})")

    def _item(self, row: dict[str, Any], name: str, copy: int, place: str) -> Item:
        own = ("source_id", "choices", "answer", "answer_type", "license")
        item = Item(
            row["source"] or self.manifest.name,
            self.origins.get(name, place) if copy == 1 else place,
            name if copy == 1 else f"{name} ({copy})",
            question=row["question"] or "",
            answers=row["answers"] or [],
            scoring=row["scoring"] or "{}",
            category=row["dimension"],
            group_keys=[row["group"]],
            meta=row["meta"] or "{}",
            **{column: row[column] for column in own},
        )
        try:
            _require_sound(row)
            item.media = release_media(row, self.blobs)
        except RowError as error:
            item.drop(Fate.REJECTED, error.code, f"{item.origin}: {error.detail}")
        if any(
            m.hash not in (None, s["hash"])
            for m, s in zip(item.media, row["media"] or (), strict=False)
        ):
            self.swapped.append(flag(item, "a picture's bytes differ from its hash in `media`"))
        return item

    def _findings(self) -> Iterator[Finding]:
        said = [("checksum", f"{name} {fault}") for name, fault in self.faults.items()]
        for check, message in [*said, *(("schema", problem) for problem in self.problems)]:
            yield Finding(check=check, severity="error", message=message, remedy=_AGAIN)
        if self.swapped:
            yield Finding(
                check="checksum",
                severity="error",
                message=counted(self.swapped, "item has", "items have") + " a replaced picture",
                remedy=_AGAIN,
                items=self.swapped,
            )


def lacking_media(recipe: dict[str, Any]) -> frozenset[str]:
    sources = recipe.get("sources") or ()
    return frozenset(own["name"] for own in sources if own.get("missing_media") == "keep")


def _require_sound(row: dict[str, Any]) -> None:
    if empty := [name for name in _REQUIRED if row[name] is None]:
        raise RowError("missing_field", f"`{empty[0]}` is empty")
    require_sound(row)
