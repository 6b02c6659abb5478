"""A release's tables to train on, as conversations that LLaMA-Factory trains on."""

import json
import re
from typing import Any

import pyarrow.parquet as pq

from ...core.errors import InputError
from ...core.files import write_json
from ...core.hashing import digest
from ...core.parquet import read_rows
from ...schemas.conversations import without_placeholders
from ...schemas.kinds import extra_tables
from .job import Job

_FILE = "train.jsonl"
_THOUGHT = re.compile(r"</?think>")
_SPEAKERS = {"user": "human", "assistant": "gpt", "tool": "observation"}


def write_sharegpt(job: Job) -> int:
    release, datasets, counts = job.release, {}, {}
    if release.part is not None:
        raise InputError(
            "sharegpt takes the tables to train on, which are in no split. Drop --split."
        )
    known = {name: own.made_by for name, own in extra_tables().items() if own.made_by}
    if not (tables := {name: path for name in known if (path := release.table(name))}):
        raise InputError(
            f"{release.folder} has no table to train on, and its items are for testing. "
            f"Build it with `{'` or `'.join(dict.fromkeys(known.values()))}`."
        )
    for table, path in tables.items():
        columns = pq.read_schema(path).names
        shown = "replies" in columns
        convert, name = (_conversation, _FILE) if shown else (_attempt, f"{table}.jsonl")
        lines = {row["id"]: json.dumps(convert(job, row)) for row in read_rows(path)}
        with (job.folder / name).open("w", encoding="ascii") as file:
            # The rows may be in the order of their tasks.
            file.writelines(f"{lines[row]}\n" for row in sorted(lines, key=digest))
        counts[name] = len(lines)
        datasets[job.name if shown else f"{job.name}_{table}"] = _described(columns, name)
    write_json(job.folder / "dataset_info.json", datasets)
    return job.write_readme("sharegpt", counts, datasets=datasets)


def _described(stored: list[str], file: str) -> dict[str, Any]:
    paired = "chosen" in stored
    own = ["system", "tools"] * ("tools" in stored) + ["chosen", "rejected"] * paired
    columns = {"messages": "conversations", "images": "images"} | {name: name for name in own}
    ranking = {"ranking": True} if paired else {}
    return {"file_name": file, "formatting": "sharegpt", **ranking, "columns": columns}


def _conversation(job: Job, row: dict[str, Any]) -> dict[str, Any]:
    images = [job.store_picture(image["bytes"]) for image in row["images"]]
    turns = []
    for prompt, reply in zip(row["prompts"], row["replies"], strict=True):
        asked = without_placeholders(prompt.removeprefix("<image>"))
        turns.append({"from": "human", "value": "<image>" * bool(images) + asked})
        turns.append({"from": "gpt", "value": without_placeholders(reply)})
    stats = {"step": len(row["replies"]), "reward": 1.0, "terminated": True, "truncated": False}
    own = {"episode": row["id"], "task": row["task"] or "", "stats": stats}
    return own | {"images": images, "conversations": turns}


def _attempt(job: Job, row: dict[str, Any]) -> dict[str, Any]:
    """Turns must alternate, so a turn's results and their pictures become one observation."""
    system, *messages = json.loads(row.get("messages") or row["prompt"])
    turns: list[dict[str, str]] = []
    for turn in map(_turn, messages):
        if (
            turns
            and turns[-1]["from"] == "observation"
            and turn["from"] in ("observation", "human")
        ):
            turns[-1]["value"] += "\n\n" + turn["value"]
        else:
            turns.append(turn)
    tools = [tool["function"] for tool in json.loads(row["tools"])]
    pair = {name: _turn(json.loads(row[name])[0]) for name in ("chosen", "rejected") if name in row}
    return {
        "id": row["id"],
        "system": _turn(system)["value"],
        "tools": json.dumps(tools) if tools else "",
        "images": [job.store_picture(image["bytes"]) for image in row["images"]],
        "conversations": turns,
    } | pair


def _turn(message: dict[str, Any]) -> dict[str, str]:
    """Beside its calls, a turn may hold nothing but a thought."""
    text = "".join(part.get("text", "<image>") for part in message["content"])
    if not (calls := [call["function"] for call in message.get("tool_calls", ())]):
        return {"from": _SPEAKERS.get(message["role"], "system"), "value": text}
    thought = _THOUGHT.sub("", text).strip()
    written = json.dumps(calls if len(calls) > 1 else calls[0], ensure_ascii=False)
    opening = f"<think>\n{thought}\n</think>\n\n" if thought else ""
    return {"from": "function_call", "value": opening + written}
