"""The items of a release, without the bytes of their pictures."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..core.errors import InputError, suggestion
from ..schemas.item import Item
from ..schemas.release import (
    ITEM_SCHEMA,
    LEDGER,
    Manifest,
    read_manifest,
    stored_medium,
    verified_file,
)
from ..schemas.row_validation import sound_row
from ..schemas.tool_use.key import SceneKey, scene_key
from .tool_use.names import Task

# In `scoring`, where a scene of tool use was published without its key.
HIDDEN_SCENE = "hidden_scene"
# Likewise, where a choice is asked with a reason.
ASKS_REASON = "asks_reason"

_OWN_FIELDS = ("id", "source_id", "question", "choices", "answer", "answer_type", "scoring")
_PICTURE_ROWS = 16


@dataclass(frozen=True, slots=True)
class Entry:
    """An item, with what its release decided about it."""

    item: Item
    content_hash: str
    dimension: str
    group: str
    scoring: dict[str, Any]
    scene: SceneKey | None = None


def split_of(entry: Entry) -> str:
    return entry.item.origin.rpartition("/")[2].partition("-")[0]


@dataclass(frozen=True)
class Suite:
    folder: Path
    manifest: Manifest
    entries: list[Entry]
    # Set where it has left items out.
    limit: int | None = None

    def first(self, limit: int | None) -> "Suite":
        if limit is not None and limit < 1:
            raise InputError("--limit must be at least 1.")
        if limit is None or limit >= len(self.entries):
            return self
        return replace(self, entries=self.entries[:limit], limit=limit)

    def only(self, splits: Collection[str]) -> "Suite":
        return replace(self, entries=[e for e in self.entries if split_of(e) in splits])

    @property
    def splits(self) -> list[str]:
        """Those that its entries are from."""
        own = set(map(split_of, self.entries))
        return [split for split in self.manifest.splits if split in own]

    @property
    def hidden_splits(self) -> list[str]:
        return self.manifest.published.hidden if self.manifest.published else []

    @cached_property
    def ledger(self) -> pa.Table:
        return pq.read_table(verified_file(self.folder, self.manifest, LEDGER))

    @cached_property
    def draw_order(self) -> dict[str, int]:
        if "draw_order" not in self.ledger.column_names:
            return {}
        drawn = self.ledger.select(["id", "draw_order"]).drop_null()
        return dict(zip(*drawn.to_pydict().values(), strict=True))

    @cached_property
    def origins(self) -> dict[str, str]:
        """By id, the file and row that each item was read from."""
        return dict(zip(*self.ledger.select(["id", "origin"]).to_pydict().values(), strict=True))

    def columns(self, names: Sequence[str]) -> dict[str, dict[str, Any]]:
        """Columns that entries leave out, by id."""
        files = (self.folder / name for name in self.manifest.data_files())
        tables = (pq.read_table(path, columns=["id", *names]) for path in files)
        return {row["id"]: row for table in tables for row in table.to_pylist()}

    def require_scenes(self, option: str) -> None:
        if not any(entry.scene for entry in self.entries):
            hidden = any(entry.scoring.get(HIDDEN_SCENE) for entry in self.entries)
            lack = "hides their keys" if hidden else "has none"
            raise InputError(f"{option} is for scenes of tool use, and {self.folder} {lack}.")

    def require_tasks(self, option: str) -> None:
        if not any(entry.item.answer_type == "trace" for entry in self.entries):
            raise InputError(f"{option} is for agents' tasks, and {self.folder} has none.")

    def pictures(self, entries: Sequence[Entry]) -> Iterator[tuple[Entry, list[bytes]]]:
        """The embedded pictures of these entries, a few rows in memory at a time."""
        wanted = {entry.item.id: entry for entry in entries}
        for name in self.manifest.data_files():
            with pq.ParquetFile(self.folder / name) as file:
                for group in range(file.num_row_groups):
                    ids = file.read_row_group(group, ["id"])["id"].to_pylist()
                    if wanted.keys().isdisjoint(ids):
                        continue
                    for batch in file.iter_batches(_PICTURE_ROWS, [group], ["id", "images"]):
                        for row in batch.to_pylist():
                            if row["id"] in wanted:
                                yield wanted[row["id"]], [i["bytes"] for i in row["images"] or ()]


def open_suite(folder: Path, split: str | None = None, task: Task = "planning") -> Suite:
    """Only scenes have anything to recognise, so that task leaves the other items out."""
    manifest = read_manifest(folder)
    if split is not None and split not in manifest.splits:
        raise InputError(f"{folder} has no split '{split}'. {suggestion(split, manifest.splits)}")
    suite = read_suite(folder, manifest, split)
    # Where answers are hidden, those items are the benchmark, and so a limit takes them first.
    entries = sorted(suite.entries, key=lambda entry: split_of(entry) not in suite.hidden_splits)
    if task == "recognition":
        suite.require_scenes("recognition")
        entries = [entry for entry in entries if entry.scene]
    return Suite(folder, manifest, entries)


def read_suite(folder: Path, manifest: Manifest, split: str | None = None) -> Suite:
    columns = [name for name in ITEM_SCHEMA.names if name not in ("images", "meta")]
    entries = []
    for name in manifest.data_files(split):
        rows = pq.read_table(verified_file(folder, manifest, name), columns=columns).to_pylist()
        for number, row in enumerate(rows, 1):
            entries.append(_entry(name, sound_row(row, f"{folder / name}, row {number}")))
    return Suite(folder, manifest, entries)


def _entry(origin: str, row: dict[str, Any]) -> Entry:
    media = list(map(stored_medium, row["media"]))
    own = {name: row[name] for name in _OWN_FIELDS}
    item = Item(row["source"], origin, answers=row["answers"] or [], media=media, **own)
    scoring = json.loads(item.scoring or "{}")
    return Entry(
        item, row["content_hash"], row["dimension"], row["group"], scoring, scene_key(item)
    )
