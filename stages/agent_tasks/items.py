"""Agent tasks as items of a release."""

from ...core.hashing import digest
from ...schemas.agent_tasks.key import TRACES
from ...schemas.item import Fate, Item

# The code and the detail of a rejection.
Fault = tuple[str, str]


def bare_item(source_id: str) -> Item:
    return Item(TRACES, source_id, f"{TRACES}-{digest(TRACES, source_id)[:16]}", source_id)


def level_name(level: int) -> str:
    return f"Level {level}"


def reject(item: Item, fault: Fault) -> None:
    item.drop(Fate.REJECTED, fault[0], f"{item.origin}: {fault[1]}")
