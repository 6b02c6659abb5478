"""What the manifest, the card and the report say of the tasks that a build made."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import mean
from typing import Any

from ...schemas.agent_tasks.key import TraceKey, trace_key
from ...schemas.item import Item, reason_code


def trace_figures(items: Sequence[Item], drawn: bool) -> dict[str, Any]:
    levels: dict[str, list[TraceKey]] = defaultdict(list)
    for key in filter(None, (trace_key(item) for item in items if item.fate is None)):
        levels[str(key.level)].append(key)
    return {
        "drawn": drawn,
        "rejected": Counter(reason_code(item.reason) for item in items if item.reason),
        "levels": {level: _of_level(levels[level]) for level in sorted(levels)},
    }


def _of_level(keys: Sequence[TraceKey]) -> dict[str, Any]:
    return {
        "tasks": len(keys),
        "checkpoints": round(mean(len(key.checkpoints) for key in keys), 2),
        "calls": round(mean(len(key.reference) for key in keys), 2),
        "cues": Counter(sorted(str(key.cue) for key in keys)),
        "tools": Counter(sorted(call.tool for key in keys for call in key.reference)),
    }
