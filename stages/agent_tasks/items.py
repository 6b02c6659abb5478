"""Agent tasks as items of a release."""

from collections.abc import Sequence

import pyarrow as pa

from ...core.hashing import digest
from ...schemas.agent_tasks.records import TRACES, trace_key
from ...schemas.item import Fate, Item

# The code and the detail of a rejection.
Fault = tuple[str, str]
_COLUMNS = pa.schema(
    [(name, pa.string()) for name in ("id", "level", "cue")]
    + [("reference_calls", pa.int64()), ("reference_tools", pa.list_(pa.string()))]
)


def bare_item(source_id: str) -> Item:
    return Item(TRACES, source_id, f"{TRACES}-{digest(TRACES, source_id)[:16]}", source_id)


def level_name(level: int) -> str:
    return f"Level {level}"


def reject(item: Item, fault: Fault) -> None:
    item.drop(Fate.REJECTED, fault[0], f"{item.origin}: {fault[1]}")


def trace_columns(items: Sequence[Item]) -> pa.Table | None:
    """The keys of the agent tasks among `items`, as typed columns of a release."""
    rows = [
        {
            "id": item.id,
            "level": key.level and str(key.level),
            "cue": key.cue,
            "reference_calls": key.efficiency.reference_tool_calls,
            "reference_tools": [call.tool for call in key.reference],
        }
        for item in items
        if (key := trace_key(item))
    ]
    return pa.Table.from_pylist(rows, _COLUMNS) if rows else None
