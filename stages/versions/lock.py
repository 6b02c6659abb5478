"""What a build hands on to the next: the dimensions, the labels, and who had which place.

A lock file stores it, and the release that a build extends yields it too.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from ...schemas.dimensions import Assignment, DimensionSet
from ...schemas.item import Fate, reason_code
from ...schemas.release import Manifest
from ...schemas.release_reader import Entry
from ...schemas.rules import RULED_OUT
from ..dimensions.agreement import voters_choice
from .changes import row_digest
from .history import ItemHistory, history, id_link
from .matching import short_hash

FORMAT = 1
T = TypeVar("T")

_RELABELLED = "relabelled"
_ROWS = 10_000


class Header(BaseModel):
    format: int = FORMAT
    # A digest of each setting under which it holds.
    settings: dict[str, str] = {}
    # The hash of the manifest of the release that it descends from.
    extends: str | None = None
    # Whether each released item's chance of being drawn is known.
    is_sample: bool
    duplicates: dict[str, Any] | None
    # Those that made the dimensions and the labels.
    models: dict[str, dict[str, str]]
    prompts: dict[str, str]
    dimensions: DimensionSet


class Seen(NamedTuple):
    """An item that was read. A duplicate has its twin's label."""

    content: str | None
    label: Assignment | None
    # None outside the pool.
    stratum: int | None
    # The reason and raw reply, where the voters failed on it.
    failure: tuple[str, str] | None = None


@dataclass(frozen=True, slots=True)
class Place:
    """Of an item that was ever released."""

    history: ItemHistory
    # The number of the build that first chose it.
    since: int
    # A digest of its row, if it is in the last release.
    row: str | None = None
    draw_order: int | None = None
    # The item that took its place when a person rejected it.
    successor: str | None = None

    def named(self, item: str) -> "Place":
        return (
            self
            if item == self.history.id
            else replace(self, history=replace(self.history, id=item))
        )


@dataclass(frozen=True)
class Lock:
    header: Header
    seen: dict[str, Seen]
    places: dict[str, Place]

    @cached_property
    def released(self) -> dict[str, Place]:
        return {item: place for item, place in self.places.items() if place.row}

    @cached_property
    def contents(self) -> dict[str, str | None]:
        return {item: own.content for item, own in self.seen.items()}


def lock_of(
    manifest: Manifest,
    dimensions: DimensionSet,
    ledger: pa.Table,
    rows: Mapping[str, Entry],
    before: Mapping[str, Place],
    build: int,
    reviewing: bool,
) -> Lock:
    """Of a release. `before` has the places of the versions before it, by the ids of this one.

    If `reviewing`, the review file has the last word on people's labels, so none is handed on.
    """
    places = {item: Place(own.history, own.since) for item, own in before.items()}
    mates: dict[str, list[str]] = {}
    groups = pa.array(named := {row.group for row in rows.values()}, pa.string())
    placed = pc.is_in(ledger["id"], pa.array([*rows, *places], pa.string()))
    for entry in _entries(ledger.filter(pc.or_(placed, pc.is_in(ledger["group"], groups)))):
        item = entry["id"]
        if item in places and entry["twin"] and entry["fate"] != Fate.DUPLICATE:
            places[item] = replace(places[item], successor=entry["twin"])
        if row := rows.get(item):
            old = before.get(item)
            own = history(row, entry_assignment(entry), old.history if old else None)
            since = old.since if old else build
            places[item] = Place(own, since, row_digest(row), entry.get("draw_order"))
        elif entry["group"] in named:
            # Only the ledger knows that an item was in a group for a rescaled copy of its picture.
            mates.setdefault(entry["group"], []).append(id_link(item))
    for item, row in rows.items():
        if item in places and row.group in mates:
            linked = places[item].history.linked(mates.pop(row.group))
            places[item] = replace(places[item], history=linked)
    return Lock(header_of(manifest, dimensions), _seen(ledger, dimensions, reviewing), places)


def _seen(ledger: pa.Table, dimensions: DimensionSet, reviewing: bool) -> dict[str, Seen]:
    """Column by column. What many rows have alike is worked out once."""

    def column(name: str) -> Any:
        return ledger[name] if name in ledger.column_names else pa.nulls(len(ledger), pa.string())

    def by_distinct(columns: list[Any], of: Callable[[dict[str, Any]], T]) -> list[T]:
        texts = (pc.fill_null(own.cast(pa.string()), "") for own in columns)
        keys = pc.binary_join_element_wise(*texts, "\0")
        numbers = pc.index_in(keys, pc.unique(keys)).to_numpy()
        values = list(map(of, _entries(ledger.take(np.unique(numbers, return_index=True)[1]))))
        return list(map(values.__getitem__, numbers.tolist()))

    deciding = [column(name) for name in (*Assignment.model_fields, "review") if name != "votes"]
    labels = by_distinct(
        [*deciding, pc.binary_join(ledger["votes"], "\1")],
        lambda entry: _label(entry, dimensions, reviewing) if entry["dimension"] else None,
    )
    codes = pc.list_element(pc.split_pattern(ledger["reason"], ":", max_splits=1), 0)
    parts = by_distinct([column("stratum"), ledger["dimension"], codes], _part)
    # In the order of the ledger's own numbers, which the next build then gives again.
    numbers = {part: number for number, part in enumerate(sorted(set(filter(None, parts))))}
    contents = map(short_hash, ledger["content_hash"].to_pylist())
    strata = (part and numbers[part] for part in parts)
    seen = dict(zip(ledger["id"].to_pylist(), map(Seen, contents, labels, strata), strict=True))
    for entry in _entries(ledger.filter(column("reply").is_valid())):
        seen[entry["id"]] = seen[entry["id"]]._replace(failure=_failure(entry))
    is_copy = pc.and_(pc.equal(ledger["fate"], Fate.DUPLICATE.value), ledger["dimension"].is_null())
    copies = ledger.select(["id", "twin"]).filter(is_copy)
    for entry in (entry for entry in _entries(copies) if entry["twin"] in seen):
        seen[entry["id"]] = seen[entry["id"]]._replace(label=seen[entry["twin"]].label)
    return seen


def _part(entry: dict[str, Any]) -> tuple[int, str] | None:
    """An older release numbers its strata within a dimension, or not at all."""
    is_pooled = entry["dimension"] and reason_code(entry["reason"] or "") not in RULED_OUT
    return (entry.get("stratum") or 0, entry["dimension"]) if is_pooled else None


def header_of(manifest: Manifest, dimensions: DimensionSet) -> Header:
    encoders = ("text", "image", "search")
    return Header(
        is_sample=manifest.is_sample,
        duplicates=manifest.recipe.get("duplicates"),
        models={role: own for role, own in manifest.models.items() if role not in encoders},
        prompts=manifest.prompts,
        dimensions=dimensions.model_copy(update={"agreement": None}),
    )


def _entries(ledger: pa.Table) -> Iterator[dict[str, Any]]:
    return (entry for batch in ledger.to_batches(_ROWS) for entry in batch.to_pylist())


def entry_assignment(entry: Mapping[str, Any]) -> Assignment:
    votes = entry["votes"] or []
    tie, confidence = bool(entry["tie"]), entry.get("confidence")
    return Assignment(dimension=entry["dimension"], votes=votes, tie=tie, confidence=confidence)


def _label(entry: dict[str, Any], dimensions: DimensionSet, reviewing: bool) -> Assignment | None:
    own = entry_assignment(entry)
    if not (reviewing and _RELABELLED in (entry.get("review") or "")):
        return own
    own.dimension, own.confidence = voters_choice(own, dimensions.names), None
    return own if own.votes or not dimensions.voters else None


def _failure(entry: dict[str, Any]) -> tuple[str, str]:
    reason = entry["reason"].replace(f"{entry['origin']}: ", "", 1)
    return reason.partition(" (for its duplicate, ")[0], entry["reply"]
