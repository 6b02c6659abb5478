"""The table of every item that any version released, which keeps it in its split for good."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import pyarrow as pa

from ...schemas.dimensions import Assignment
from ...schemas.item import Item
from ...schemas.release_reader import Entry
from ..duplicates.wording import words
from .matching import Subject, marks, short_digest

HISTORY = "history"

_TEXTS = pa.list_(pa.string())
_SCHEMA = pa.schema(
    [(name, pa.string()) for name in ("id", "source", "source_id", "split", "dimension")]
    + [("votes", _TEXTS), ("tie", pa.bool_()), ("marks", _TEXTS), ("links", _TEXTS)]
    + [("confidence", pa.float64())]
)


@dataclass(frozen=True)
class ItemHistory:
    """No content hash: beside a hidden answer, it would give the answer away."""

    id: str
    source: str
    source_id: str | None
    split: str
    dimension: str
    votes: list[str]
    tie: bool
    marks: list[str]
    # An item that has one of these belongs in this split.
    links: list[str]
    # Older releases lack it.
    confidence: float | None

    @property
    def assignment(self) -> Assignment:
        return Assignment(**{name: getattr(self, name) for name in Assignment.model_fields})

    def subject(self, content_hash: str | None) -> Subject:
        return Subject(self.id, self.source, self.source_id, content_hash, self.marks)

    def linked(self, more: Iterable[str]) -> "ItemHistory":
        return replace(self, links=sorted({*self.links, *more}))


def wording(item: Item) -> list[object]:
    return [sorted(map(words, item.choices or ())), words(item.question)]


def id_link(item_id: str) -> str:
    return short_digest("id", item_id)


def links(item: Item) -> set[str]:
    """What joins items into a group. A group's name is the link of one of its members."""
    media = [medium.key for medium in item.media if medium.kind != "frame"]
    own = {id_link(item.id), short_digest(media, *wording(item))}
    return own | {short_digest(key) for key in (*media, *item.group_keys)}


def links_sought(item: Item) -> set[str]:
    """With the names of its pictures, which may have been absent when they were released."""
    return links(item) | {short_digest(m.alias) for m in item.media if m.kind != "frame"}


def history(row: Entry, voted: Assignment, before: ItemHistory | None) -> ItemHistory:
    item = row.item
    own = links(item) | {row.group, *(before.links if before else ())}
    named = (item.id, item.source, item.source_id, row.split, row.dimension)
    return ItemHistory(*named, voted.votes, voted.tie, marks(item), sorted(own), voted.confidence)


def history_table(histories: Mapping[str, ItemHistory]) -> pa.Table:
    return pa.Table.from_pylist([vars(histories[key]) for key in sorted(histories)], _SCHEMA)
