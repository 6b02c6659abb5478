"""Which items are planned or played in a world. Nothing here loads one."""

from ...schemas.release_reader import ASKS_REASON, Entry

NO_START = "no_start: it was imported, or published with its answer hidden"


def needs_world(entry: Entry) -> bool:
    """Hiding an answer hides the key. A user's own plans have an answer and no key."""
    item = entry.item
    keyed = "world" in entry.scoring or item.answer is None
    return item.answer_type in ("plan", "episode") and keyed


def is_episode(entry: Entry) -> bool:
    return entry.item.answer_type == "episode" and needs_world(entry)


def has_start(entry: Entry) -> bool:
    return "start" in entry.scoring.get("world", ())


def right_reason(entry: Entry) -> int | None:
    reason: int | None = entry.scoring.get("world", {}).get("reason")
    return reason


def asks_reason(entry: Entry) -> bool:
    return right_reason(entry) is not None or bool(entry.scoring.get(ASKS_REASON))
