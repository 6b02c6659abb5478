"""Sorted rollouts as rows in TRL's conversational forms, and what a release says of them."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import datasets
import pyarrow as pa

from ....core.pages import picture_url
from ....evaluator.agent_tasks.records import share
from ....evaluator.agent_tasks.showing import trace_board
from ....evaluator.storyboards import Storyboard, fitting, in_turn
from ....models.chat.messages import Message, Picture, Tool
from ....schemas.agent_tasks.key import EFFICIENT, PREFERENCES, RECOVERIES, TRAINING
from ....schemas.conversations import without_placeholders
from .sorting import REASONS, Sorted

_BOARDS = 9
_NAMES = {EFFICIENT: "efficient", PREFERENCES: "wasteful", RECOVERIES: "recovery"}
_TEXT, _COUNT, _SHARE = (datasets.Value(kind) for kind in ("string", "int64", "float64"))
# Each tool has arguments of its own, which no one struct could hold.
_MESSAGES = datasets.Json()
_COMMON = {
    "tools": _TEXT,
    "images": datasets.List(datasets.Image()),
    "id": _TEXT,
    "task": _TEXT,
    "level": _COUNT,
    "s": _SHARE,
    "v": _SHARE,
    "calls": _COUNT,
    "reference_calls": _COUNT,
    "license": _TEXT,
}
_OWN = {
    EFFICIENT: {"messages": _MESSAGES},
    RECOVERIES: {"messages": _MESSAGES, "mistakes": datasets.List(_COUNT)},
    PREFERENCES: dict.fromkeys(("prompt", "chosen", "rejected"), _MESSAGES)
    | {"rejected_calls": _COUNT},
}
_SURROGATE = re.compile("[\ud800-\udfff]")


def rollout_figures(everything: Sequence[Sorted]) -> dict[str, Any]:
    """`rollouts` is the sum of `kept` and `dropped`."""
    levels: dict[int, list[Sorted]] = defaultdict(list)
    for own in everything:
        levels[own.rollout.key.level or 0].append(own)
    figures = _counts(everything)
    return figures | {
        "reasons": {reason: REASONS[reason] for reason in figures["dropped"]},
        "levels": {str(level): _counts(levels[level]) for level in sorted(levels) if level},
    }


def _counts(some: Sequence[Sorted]) -> dict[str, Any]:
    fates = Counter(own.fate for own in some)
    results = [own.rollout.result for own in some if own.fate != "call_failed"]
    return {
        "tasks": len({own.rollout.item.id for own in some}),
        "rollouts": len(some),
        "accuracy": share([result.correct for result in results]),
        "s": share([result.s for result in results]),
        "v": share([result.v for result in results]),
        "kept": {name: fates[name] for name in TRAINING},
        "dropped": {reason: fates[reason] for reason in REASONS if fates[reason]},
    }


def rollout_examples(everything: Sequence[Sorted]) -> list[dict[str, Any]]:
    """For the report. One of each fate comes before a second of any."""
    fates = (name for name in (*TRAINING, *REASONS) if name not in ("call_failed", "duplicate"))
    chosen = in_turn([own for own in everything if own.fate == fate] for fate in fates)
    boards = [
        asdict(board) for board in fitting([partial(_board, own) for own in chosen[:_BOARDS]])
    ]
    for panel in (panel for board in boards for panel in board["panels"]):
        panel["picture"] = panel["picture"] and picture_url(panel["picture"])
    return [{"gate": "rollouts", "picture": None, "board": board} for board in boards]


def _board(own: Sorted) -> Storyboard:
    name, rollout = _NAMES.get(own.fate, f"dropped ({own.fate.replace('_', ' ')})"), own.rollout
    return trace_board(name, rollout.item, rollout.key, rollout.pictures, rollout.result)


def table_schema(name: str) -> pa.Schema:
    return datasets.Features(_OWN[name] | _COMMON).arrow_schema


def table_row(own: Sorted, tools: Sequence[Tool]) -> dict[str, Any]:
    """Of a pair, the figures are those of the preferred rollout."""
    rollout = own.preferred or own.rollout
    messages, result = rollout.ended.messages, rollout.result
    if own.preferred:
        turn = own.turns[0]
        chosen, rejected = (_reply(one.ended.messages, turn) for one in (rollout, own.rollout))
        messages = messages[:chosen]
        parts = {
            "prompt": messages,
            "chosen": rollout.ended.messages[chosen : chosen + 1],
            "rejected": own.rollout.ended.messages[rejected : rejected + 1],
        }
    else:
        parts = {"messages": messages}
    sent = {name: list(_conversation(part)) for name, part in parts.items()}
    replies = [at for at, one in enumerate(sent.get("messages", ())) if one["role"] == "assistant"]
    described = [
        {"name": tool.name, "description": tool.description, "parameters": tool.schema}
        for tool in tools
    ]
    return {name: _json(part) for name, part in sent.items()} | {
        "tools": json.dumps([{"type": "function", "function": tool} for tool in described]),
        "images": [{"bytes": p.read(), "path": None} for one in messages for p in one.pictures],
        "id": f"{rollout.item.id}-{own.rollout.trace.rollout}",
        "task": rollout.item.id,
        "level": rollout.key.level,
        "s": result.s,
        "v": result.v,
        "calls": result.calls,
        "reference_calls": result.reference_calls,
        "license": rollout.item.license,
        "mistakes": [replies[turn] for turn in own.turns] if replies else None,
        "rejected_calls": own.rollout.result.calls,
    }


def _reply(messages: Sequence[Message], turn: int) -> int:
    return [at for at, message in enumerate(messages) if message.role == "assistant"][turn]


def _json(messages: list[dict[str, Any]]) -> str:
    """A processor takes the text `<image>` for a picture's place."""
    return without_placeholders(_SURROGATE.sub("?", json.dumps(messages, ensure_ascii=False)))


def _conversation(messages: Sequence[Message]) -> Iterator[dict[str, Any]]:
    """TRL puts no picture in a tool's message, so they follow the last result as the user's.

    Content is always a list: TRL would put every picture before a user's plain text.
    """
    results: list[Picture] = []
    for message, following in zip(messages, [*messages[1:], None], strict=True):
        entry: dict[str, Any] = {"role": message.role}
        if message.role == "tool":
            results += message.pictures
            entry |= {"name": message.tool_calls[0].name, "content": _content([message.text])}
        else:
            entry["content"] = _content(message.parts)
        if message.role == "assistant" and message.tool_calls:
            calls = ((c.name, json.loads(c.arguments or "{}")) for c in message.tool_calls)
            entry["tool_calls"] = [
                {"type": "function", "function": {"name": name, "arguments": arguments}}
                for name, arguments in calls
            ]
        yield entry
        if results and (following is None or following.role != "tool"):
            yield {"role": "user", "content": _content(results)}
            results = []


def _content(parts: Sequence[str | Picture]) -> list[dict[str, str]]:
    return [{"type": "text", "text": p} if isinstance(p, str) else {"type": "image"} for p in parts]
