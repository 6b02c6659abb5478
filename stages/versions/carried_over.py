"""What each item of a build takes over from the earlier release."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from pydantic import BaseModel

from ...schemas.dimensions import Assignment
from ...schemas.item import Item, reason_code
from ...schemas.release_reader import Entry
from ..dimensions.agreement import voters_choice
from .earlier import Earlier, entry_assignment
from .history import HISTORY, links_sought
from .matching import Subject, forebears, look

SPLIT_CONFLICT = "split_conflict"
# A model's failure that says nothing about the item.
_PASSING_FAILURE = "model_error"
_RELABELLED = "relabelled"


class CarriedOver(BaseModel):
    """By the id of a usable item. The default is that of a build that extends nothing."""

    # Its id in the history, and whether it is in the earlier release itself.
    forebears: dict[str, str] = {}
    released: list[str] = []
    # Its id in the earlier ledger, if voters and encoders would see no difference.
    same: dict[str, str] = {}
    # Those that were in the earlier pool, and look as they did.
    pooled: list[str] = []
    # Those of them whose content is the same too.
    intact: list[str] = []
    # The splits that it is tied to. No item with two can be released.
    splits: dict[str, list[str]] = {}
    assignments: dict[str, Assignment] = {}
    # The reason and raw reply, where the voters failed on it.
    failures: dict[str, tuple[str, str]] = {}
    # The earlier recipe's settings for duplicates.
    duplicates: dict[str, Any] | None = None
    notes: list[str] = []

    def due(self, items: Sequence[Item]) -> list[Item]:
        """What is yet to be voted on. An outage's victims go along if there is anything else."""
        unlabelled = [item for item in items if item.id not in self.assignments]
        if all(item.id in self.failures for item in unlabelled):
            return []
        lasting = {
            item
            for item, (reason, _) in self.failures.items()
            if reason_code(reason) != _PASSING_FAILURE
        }
        return [item for item in unlabelled if item.id not in lasting]

    def by_seniority(self, items: Sequence[Item]) -> list[Item]:
        """Where two items cannot both stay, the first does."""
        released, pooled = set(self.released), set(self.pooled)
        return sorted(
            items,
            key=lambda i: (i.id not in released, i.id not in pooled, i.id not in self.forebears),
        )


def inherit(
    earlier: Earlier, items: Sequence[Item], dimensions: Collection[str] | None
) -> CarriedOver:
    """`items` are all that were read. Only labels among `dimensions` last, if those are given."""
    usable = [item for item in items if item.fate is None]
    ledger, rows, histories = earlier.ledger, earlier.rows, earlier.histories
    hashes = {item.id: item.content_hash for item in usable}
    found = forebears(
        [
            own.subject(rows[key].content_hash if key in rows else None)
            for key, own in histories.items()
        ],
        [Subject.of(item, hashes[item.id]) for item in usable],
        ledger.keys(),
        {item.id for item in items},
    )
    carried_over = CarriedOver(
        forebears=found, released=sorted(i for i in found if found[i] in rows)
    )
    # An entry with a label is preferred to those of its exact duplicates.
    by_label = sorted(ledger.values(), key=lambda entry: entry["dimension"] is not None)
    by_content = {entry["content_hash"]: entry for entry in by_label}
    for item in usable:
        old = found.get(item.id, item.id)
        alike = old in histories and histories[old].marks[0] == look(item)
        entry = ledger.get(old)
        if not (entry and (entry["content_hash"] == hashes[item.id] or (alike and old in rows))):
            entry = by_content.get(hashes[item.id])
        voted = histories[old].assignment if alike else None
        if entry:
            carried_over.same[item.id] = entry["id"]
            if entry["dimension"] and entry["id"] == old:
                carried_over.pooled.append(item.id)
                carried_over.intact += [item.id] * (entry["content_hash"] == hashes[item.id])
            labelled = ledger.get(entry["twin"], entry)
            voted = _assignment(earlier, labelled) if labelled["dimension"] else voted
            if not voted and entry["reply"] is not None:
                carried_over.failures[item.id] = _failure(entry)
        if voted and (dimensions is None or voted.dimension in dimensions):
            carried_over.assignments[item.id] = voted
    carried_over.splits = _ties(earlier, usable, carried_over)
    carried_over.duplicates = earlier.manifest.recipe.get("duplicates")
    carried_over.notes = _notes(earlier, items, carried_over)
    return carried_over


def _assignment(earlier: Earlier, entry: dict[str, Any]) -> Assignment | None:
    """Without a person's label where the review file can give it again, or take it back."""
    own = entry_assignment(entry)
    if not (earlier.reviewing and _RELABELLED in (entry["review"] or "")):
        return own
    own.dimension, own.confidence = voters_choice(own, earlier.dimensions.names), None
    return own if own.votes or not earlier.dimensions.voters else None


def _failure(entry: dict[str, Any]) -> tuple[str, str]:
    reason = entry["reason"].replace(f"{entry['origin']}: ", "", 1)
    return reason.partition(" (for its duplicate, ")[0], entry["reply"]


def _ties(
    earlier: Earlier, items: Sequence[Item], carried_over: CarriedOver
) -> dict[str, list[str]]:
    by_link = defaultdict(set)
    for history in earlier.histories.values():
        for link in history.links:
            by_link[link].add(history.split)
    settled, ties = set(carried_over.released) & set(carried_over.pooled), {}
    for item in items:
        old = carried_over.forebears.get(item.id)
        own = {earlier.histories[old].split} if old else set()
        if item.id not in settled:
            own.update(*(by_link.get(link, ()) for link in links_sought(item)))
        if own:
            ties[item.id] = sorted(own)
    return ties


def _differs(item: Item, row: Entry) -> bool:
    if row.item.answer is None:
        return look(item) != look(row.item) or item.choices != row.item.choices
    return item.content_hash != row.content_hash


def _notes(earlier: Earlier, items: Sequence[Item], carried_over: CarriedOver) -> list[str]:
    rows, read = earlier.rows, {item.id: item for item in items}
    heirs = {carried_over.forebears[item]: read[item] for item in carried_over.released}
    lost = rows.keys() - heirs.keys()
    kinds = {
        "differ from the content hash that it records": [
            old for old, item in heirs.items() if _differs(item, rows[old])
        ],
        "are gone from the sources": list(lost - read.keys()),
        "are now rejected": list(lost & read.keys()),
    }
    notes = [
        f"{len(ids):,} of the earlier release's {len(rows):,} items {what}, such as {min(ids)}"
        for what, ids in kinds.items()
        if ids
    ]
    reviewed = sum(entry["review"] is not None for entry in earlier.ledger.values())
    if reviewed and not earlier.reviewing:
        notes.append(
            f"{reviewed:,} items were reviewed for the published release, whose rejections and "
            "corrections are not published with it; ask its owner for the file of decisions"
        )
    if unnamed := sum(entry["content_hash"] is None for entry in earlier.ledger.values()):
        notes.append(
            f"the earlier release hides answers and so does not name its {unnamed:,} dropped "
            "items, which count as new; extend the release that it was published from if you can"
        )
    if earlier.manifest.extends and not earlier.has(HISTORY):
        notes.append(
            "the earlier release lacks its `history` table, so an item that left before it may "
            "come back in another split"
        )
    return notes
