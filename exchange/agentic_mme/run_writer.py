"""Attempts at agents' tasks as Agentic-MME's run folders, MODE/MODEL/TASK, with their scores."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ...core.files import write_json, write_text
from ...core.hashing import digest
from ...evaluator.agent_tasks.image_store import Pictures
from ...evaluator.agent_tasks.items import is_task, key_of, result_of, trace_of
from ...evaluator.agent_tasks.records import TraceResult
from ...evaluator.agent_tasks.steps import NEVER_RAN, code_in, told
from ...evaluator.agent_tasks.upstream import METRICS, RUN_META, call_count, log_of, raw_name
from ...evaluator.outcomes import Outcome, Replies, SavedReply
from ...schemas.agent_tasks.records import Event, Trace
from ...schemas.release_reader import Entry, Release
from ..exports.job import picture_suffix
from ..exports.placement import exporting
from . import run_reader as files
from .writer import task_numbers

_MODES = {"functions": ("atomic", "atomic"), "code": ("general", "general_rollout")}


def write_runs(
    out: Path, release: Release, replies: Replies, outcomes: Mapping[str, Sequence[Outcome]]
) -> None:
    tasks = {entry.item.id: at for at, entry in enumerate(release.entries) if is_task(entry)}
    modes = {
        m: next((trace.mode for trace in map(trace_of, own.values()) if trace), None)
        for m, own in replies.items()
    }
    if not any(modes.values()):
        raise InputError("--runs-out: the predictions hold no trace to write.")
    numbers, names = task_numbers(release), _folder_names(list(replies))
    with exporting(out, "agentic-mme runs", release.manifest.name) as root:
        for entry, inputs in release.pictures([release.entries[at] for at in tasks.values()]):
            item = entry.item.id
            for model, mode in modes.items():
                outcome = outcomes[model][tasks[item]]
                if mode and outcome.status != "missing":
                    folder = root / _MODES[mode][0] / names[model] / numbers.get(item, _plain(item))
                    _write_run(
                        folder, model, entry, replies[model][item], inputs, result_of(outcome)
                    )


def _plain(name: str) -> str:
    return re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)[:100].strip("._") or "model"


def _folder_names(models: Sequence[str]) -> dict[str, str]:
    uses = Counter(_plain(model).lower() for model in models)
    return {m: _plain(m) + f"_{digest(m)[:6]}" * (uses[_plain(m).lower()] > 1) for m in models}


def _write_run(
    folder: Path,
    model: str,
    entry: Entry,
    reply: SavedReply,
    inputs: list[bytes],
    result: TraceResult | None,
) -> None:
    (folder / files.RESULTS).mkdir(parents=True)
    trace = trace_of(reply) or Trace(item_id=entry.item.id, images=[None] * len(inputs))
    paths = _store_pictures(folder, Pictures(trace, reply.folder, inputs))
    task_id = trace.meta.get(RUN_META, {}).get("task_id") or _task_id(entry)
    if reply.stop == "error" or not trace_of(reply):
        write_json(folder / files.CONVERSATION, {"task_id": task_id, "messages": []})
        return
    write_text(folder / files.ANSWER, trace.answer or "")
    log = [_logged(at, own.event, paths) for at, own in enumerate(log_of(trace))]
    write_json(folder / files.LOG, log)
    listed = list(_image_index(trace, paths))
    write_json(folder / files.IMAGE_INDEX, listed)
    recorded = trace.meta.get(files.RECORDED) or {"messages": list(_messages(entry, trace))}
    said = {"task_id": task_id, "images": listed, "final_answer": trace.answer or ""}
    write_json(folder / files.CONVERSATION, {"tools": "[]"} | recorded | said)
    for number, turn in enumerate(trace.turns):
        calls = "".join(f"\nTool: {name}\nArguments: {given}" for name, given in turn.calls)
        text = turn.text + (f"\n{files.CALLS_MARK}{calls}" if calls else "")
        write_text(folder / f"raw_model_output_turn_{number}.txt", text)
        if trace.mode == "code" and (code := code_in(turn.text)):
            write_text(folder / f"model_code_turn_{number}.py", code)
    if metrics := trace.meta.get(METRICS):
        write_json(folder / files.RESULTS / "metrics.json", metrics)
    meta = {
        "task_id": task_id,
        "task_file": f"json/{folder.name}.json",
        "mode": _MODES[trace.mode][1],
        "driver": "benchloom",
        "effective_tool_calls": call_count(trace),
        "total_images": len(paths),
    } | trace.meta.get(RUN_META, {})
    meta |= {"model": model, "ending": trace.ending, "content_hash": entry.content_hash}
    write_json(folder / files.META, meta)
    if trace.mode == "code" and RUN_META not in trace.meta:
        inputs_kept = [name and path for name, path in zip(trace.images, paths, strict=True)]
        moved = trace.model_copy(update={"images": inputs_kept})
        exact = files.Exact(digest=files.written_digest(folder), trace=moved)
        write_json(folder / files.EXACT, exact.model_dump())
    if result:
        write_json(folder / "result_scored.json", meta | _scored(entry, trace, result))


def _task_id(entry: Entry) -> str:
    """As in the task's file: the source's own for an imported one, which has no reference."""
    return entry.item.id if key_of(entry).reference else entry.item.source_id or entry.item.id


def _store_pictures(folder: Path, pictures: Pictures) -> list[str]:
    """The path of each. The bytes stay as they are, so stored verdicts on them still apply."""
    count, paths = len(pictures.trace.images) - len(pictures.results), []
    for index in range(len(pictures.trace.images)):
        data = pictures.data(index)
        if index < count:
            paths.append("orig.png" if count == 1 else f"orig_{index}.png")
        else:
            suffix = picture_suffix(data) if data and pictures.open(index) else "png"
            paths.append(f"{files.RESULTS}/transformed_image_{index - count + 1}.{suffix}")
        if data:
            (folder / paths[-1]).write_bytes(data)
    return paths


def _logged(index: int, event: Event, paths: list[str]) -> dict[str, Any]:
    output = event.output or {"ok": str(event.ok).lower()}
    made = {"output_path": paths[event.images[-1]]} if event.images else {}
    names = {"index": index, "tool_name": event.tool, "raw_tool_name": raw_name(event)}
    own = {"arguments": event.arguments, "output": output | made, "turn": event.turn}
    return {**names, "timestamp": None, **event.meta.get(files.FIELDS, {}), **own}


def _image_index(trace: Trace, paths: list[str]) -> Iterator[dict[str, Any]]:
    makers = {index: event for event in trace.events for index in event.images}
    for index, path in enumerate(paths):
        if (event := makers.get(index)) is None:
            yield {"index": index, "path": path, "label": "input"}
        elif not event.meta.get(NEVER_RAN):
            label = f"generated in turn {event.turn}" if event.by_code else event.tool
            yield {"index": index, "path": path, "label": label}


def _messages(entry: Entry, trace: Trace) -> Iterator[dict[str, str]]:
    yield {"role": "user", "content": entry.item.question}
    for number, turn in enumerate(trace.turns):
        if turn.text:
            yield {"role": "assistant", "content": turn.text}
        for event in (own for own in trace.events if own.turn == number and not own.by_code):
            call = {"name": event.tool, "arguments": event.arguments, "turn": number}
            yield {"role": "tool_call", "content": json.dumps(call)}
            content = told(event) if event.ok else json.dumps(event.output)
            yield {"role": "tool_response", "content": content}
        for text in () if turn.calls else turn.results:
            yield {"role": "user", "content": text}


def _scored(entry: Entry, trace: Trace, result: TraceResult) -> dict[str, Any]:
    places = {own.place: at for at, own in enumerate(log_of(trace)) if own.place is not None}
    answers = {"model_answer": trace.answer or "", "golden_answer": entry.item.answer}
    scores = {
        "checkpoint_results": {
            mark.id: {
                "axis": mark.axis,
                "passed": mark.passed,
                "hit_index": None if mark.event is None else places.get(mark.event),
            }
            for mark in result.marks
        },
        "scores": {"S": result.s, "V": result.v, "base": result.base, "penalty": result.penalty},
        "efficiency": {
            "effective_tool_calls": result.calls,
            "reference_tool_calls": result.reference_calls,
            "excess_calls": max(0, result.calls - result.reference_calls),
        },
        "final_answer_accuracy": answers
        | {"correct": result.correct, "match_type": key_of(entry).match_type or "contains"},
    }
    return answers | {"eval": scores}
