"""The release that a build extends, copied aside, since the build may be about to replace it."""

import json
import shutil
from collections import defaultdict
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ...core.hashing import file_digest
from ...schemas.dimensions import Assignment, DimensionSet
from ...schemas.release import (
    DIMENSIONS,
    LEDGER,
    MANIFEST,
    VECTORS,
    Manifest,
    read_manifest,
    table_file,
    verified_file,
)
from .history import HISTORY, Trace, id_link, trace
from .rows import (
    Ledger,
    Row,
    as_row,
    read_dimensions,
    read_ledger,
    read_records,
    released_records,
)

# Tables of generation: the state of every scene, where models made them, and the tools.
DRAFTS, BANK = "drafts", "tool_bank"
INDUCING_PROMPTS = ("propose", "review", "pool", "memory")

_ROWS = "rows.json"
_REVIEWING = "reviewing"


def copy_aside(release: Path, reviewing: bool, folder: Path) -> None:
    """All that a next version needs, which is not the pictures."""
    if reviewing:
        (folder / _REVIEWING).touch()
    shutil.copyfile(release / MANIFEST, folder / MANIFEST)
    manifest = read_manifest(folder)
    tables = {table_file(name) for name in (HISTORY, DRAFTS, BANK)} & manifest.checksums.keys()
    names = [LEDGER, DIMENSIONS, *tables]
    # Vectors only save time.
    if (release / VECTORS).exists() and VECTORS in manifest.checksums:
        names.append(VECTORS)
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(verified_file(release, manifest, name), folder / name)
    for name in manifest.data_files():
        verified_file(release, manifest, name)
    read_dimensions(release / DIMENSIONS)
    records, ledger = released_records(release, manifest), read_ledger(release / LEDGER)
    if not all(ledger.get(record["id"], {}).get("dimension") for record in records):
        raise InputError(f"{release / LEDGER} lacks items of its release. Fetch the release again.")
    (folder / _ROWS).write_text(json.dumps(records), "ascii")


def entry_assignment(entry: dict[str, Any]) -> Assignment:
    votes = entry["votes"] or []
    return Assignment(dimension=entry["dimension"], votes=votes, tie=bool(entry["tie"]))


@dataclass(frozen=True)
class Earlier:
    """Reads what `copy_aside` wrote."""

    folder: Path

    @cached_property
    def manifest(self) -> Manifest:
        return read_manifest(self.folder)

    @property
    def manifest_hash(self) -> str:
        return file_digest(self.folder / MANIFEST)

    @cached_property
    def dimensions(self) -> DimensionSet:
        return read_dimensions(self.folder / DIMENSIONS)

    @cached_property
    def ledger(self) -> Ledger:
        return read_ledger(self.folder / LEDGER)

    @cached_property
    def rows(self) -> dict[str, Row]:
        records = json.loads((self.folder / _ROWS).read_bytes())
        return {record["id"]: as_row(record) for record in records}

    @property
    def vectors(self) -> Path | None:
        return self.folder / VECTORS if (self.folder / VECTORS).exists() else None

    def has(self, table: str) -> bool:
        return (self.folder / table_file(table)).exists()

    def table(self, name: str) -> list[dict[str, Any]]:
        return read_records(self.folder / table_file(name)) if self.has(name) else []

    @property
    def reviewing(self) -> bool:
        """Whether the build has a review file, which then has the last word on people's labels."""
        return (self.folder / _REVIEWING).exists()

    def setting(self, section: str, key: str) -> Any:
        return (self.manifest.recipe.get(section) or {}).get(key)

    @cached_property
    def traces(self) -> dict[str, Trace]:
        """Of the items that this version or any before it released."""
        names = [own.name for own in fields(Trace)]
        traces = {row["id"]: Trace(*map(row.__getitem__, names)) for row in self.table(HISTORY)}
        # Only the ledger knows that an item was in a group for a rescaled copy of its picture.
        mates = defaultdict(list)
        for item, entry in self.ledger.items():
            if item not in self.rows:
                mates[entry["group"]].append(id_link(item))
        for item, row in self.rows.items():
            own = trace(row, entry_assignment(self.ledger[item]), traces.get(item))
            traces[item] = own.linked(mates.pop(row.group, ()))
        return traces
