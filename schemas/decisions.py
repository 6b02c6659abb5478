"""A person's decisions on items: one line each, in a file that belongs in version control."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from .errors import InputError
from .item import Fate, Item

FORMAT = 1
AWAITING = "awaiting_review"

# An item's id and content hash, so that a decision lapses when its item changes.
Subject = tuple[str, str]


class Decision(BaseModel):
    format: int = FORMAT
    id: str
    content_hash: str
    decision: Literal["accept", "reject"]
    note: str = ""


def read_decisions(path: Path) -> dict[Subject, Decision]:
    """Of several on one item, the last holds."""
    decisions = {}
    for number, line in enumerate(path.read_bytes().splitlines() if path.exists() else (), 1):
        if not line.strip():
            continue
        try:
            data = json.loads(line)
            if data["format"] > FORMAT:
                raise InputError(
                    f"{path}, line {number}: decision format {data['format']}, and this version "
                    f"of Benchloom reads format {FORMAT}. Upgrade Benchloom."
                )
            decision = Decision.model_validate(data)
        except (ValueError, ValidationError, KeyError, TypeError, RecursionError):
            raise InputError(
                f"{path}, line {number}: not a decision. Mend or delete that line; it needs "
                "`format`, `id`, `content_hash`, and `decision` as accept or reject."
            ) from None
        decisions[decision.id, decision.content_hash] = decision
    return decisions


def add_decision(path: Path, decision: Decision) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as file:
        # An editor may have left the last line open.
        file.seek(max(file.tell() - 1, 0))
        start = b"" if file.read() in (b"", b"\n") else b"\n"
        file.write(start + decision.model_dump_json().encode() + b"\n")
        file.flush()
        os.fsync(file.fileno())


def apply_decisions(items: Iterable[Item], decisions: Mapping[Subject, Decision]) -> None:
    """Reject what a person rejected, and hold back what is in doubt until one accepts it."""
    for item in (item for item in items if item.fate is None and (decisions or item.doubt)):
        decision = decisions.get((item.id, item.content_hash))
        if decision and decision.decision == "reject":
            item.drop(Fate.REJECTED, "reviewed_out", decision.note or "rejected in review")
        elif item.doubt and not decision:
            item.drop(Fate.REJECTED, AWAITING, item.doubt)
