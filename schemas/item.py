"""The one item record that every reader and generator produces."""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from string import ascii_uppercase
from typing import Literal, SupportsBytes

from ..core.hashing import digest

# A frame is taken from the video before it. A mask is moved into `scoring` when it is checked.
MediumKind = Literal["image", "video", "frame", "mask"]

LETTERS = tuple(ascii_uppercase)
IMAGE_MARKER = re.compile(r"<image[ _]?(\d{1,4})>", re.IGNORECASE)
_STATE_HASH = re.compile(r'"state_hash": "(\w+)"')


class Fate(StrEnum):
    KEPT = "kept"
    DUPLICATE = "duplicate"
    NOT_SELECTED = "not_selected"
    REJECTED = "rejected"


@dataclass(slots=True)
class Medium:
    """A picture or video. `alias`, `location` and `within` serve a build and are not released."""

    kind: MediumKind
    reference: str | None
    # The name that is the same on every machine: source and reference, or the embedded hash.
    alias: str
    # The resolved path or URL, if this machine has one.
    location: str | None = None
    hash: str | None = None
    # For a file that a dataset names, the folders that it may be read from.
    within: tuple[str, ...] | None = None

    @property
    def present(self) -> bool:
        return self.hash is not None

    @property
    def key(self) -> str:
        return self.hash or self.alias


@dataclass(slots=True)
class Item:
    """A question with its answer and, once a stage has decided so, why it was dropped."""

    source: str
    # File and row, for messages and the ledger. Never part of an id.
    origin: str
    id: str = ""
    source_id: str | None = None
    part: str | None = None
    question: str = ""
    choices: list[str] | None = None
    answer: str | None = None
    answers: list[str] = field(default_factory=list)
    answer_type: str = "text"
    scoring: str = "{}"
    media: list[Medium] = field(default_factory=list)
    category: str | None = None
    # Items with a key in common share a group, as do items with a picture in common.
    group_keys: list[str] = field(default_factory=list)
    license: str | None = None
    meta: str = "{}"
    # Packed float32.
    embedding: SupportsBytes | None = None
    fate: str | None = None
    reason: str | None = None
    twin: str | None = None
    # What a model said, where that is why the item was rejected.
    reply: str | None = None
    # Why a person has to accept the item before it may be released.
    doubt: str | None = None
    # What a person decided in review, and the dimension that they gave the item.
    review: str | None = None
    label: str | None = None
    # The dimension that a person chose blind, and the token of the set that they chose from.
    checked: str | None = None
    checked_among: str | None = None
    # The split that a generator made it for, from material that it keeps out of the others.
    made_for: str | None = None

    @property
    def content_hash(self) -> str:
        media = [medium.key for medium in self.media]
        # Two items can look alike, have one answer, and differ in a state that the key names.
        state = _STATE_HASH.findall(self.scoring or "")[:1]
        return digest(self.question, self.choices, self.answer, sorted(self.answers), media, *state)

    @property
    def answer_text(self) -> str | None:
        if self.choices and self.answer is not None:
            # A key of several options has commas between its letters.
            return "; ".join(self.choices[LETTERS.index(own)] for own in self.answer.split(","))
        return self.answer

    @property
    def pictures(self) -> list[Medium]:
        """The pictures and frames whose bytes are at hand."""
        return [m for m in self.media if m.kind in ("image", "frame") and m.present]

    @property
    def is_reviewed_out(self) -> bool:
        """Sound, but rejected by a person."""
        return self.review == "rejected" and self.fate == Fate.REJECTED

    def drop(self, fate: Fate, code: str, detail: str) -> None:
        self.fate = fate.value
        self.reason = f"{code}: {detail}"


def reason_code(reason: str) -> str:
    return reason.partition(":")[0]
