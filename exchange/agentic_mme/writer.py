"""A release's agent tasks as Agentic-MME's task folder."""

import io
import json
import shutil
from collections import Counter
from itertools import count
from typing import Any

from ...core.errors import InputError
from ...core.files import write_json
from ...core.media.pictures import decode_picture
from ...schemas.agent_tasks.key import CORPUS, TraceKey, trace_key
from ...schemas.item import Item
from ...schemas.release import table_file
from ...schemas.release_reader import Release
from ..exports.job import Job, picture_suffix
from .reader import CORPUS_FILE, EXTENSION, NUMBER, PROCESS, REST, Extension

_UPSTREAM_SEARCHES = {"google_search", "google_lens_search"}


def write_agentic_mme(job: Job) -> int:
    release = job.release
    keys = {entry.item.id: key for entry in release.entries if (key := trace_key(entry.item))}
    if not keys:
        raise InputError(f"{release.folder} has no tasks for agents, which are all that fit.")
    tasks = [entry for entry in release.entries if entry.item.id in keys]
    others = release.columns(["meta", "license"])
    metas = {name: json.loads(others[name]["meta"] or "{}") for name in keys}
    numbers = _numbers(metas)
    for folder in ("json", "images"):
        (job.folder / folder).mkdir()
    for entry, embedded in release.pictures(tasks):
        item, number = entry.item, numbers[entry.item.id]
        suffixes = [f"_{at + 1}" * (len(embedded) > 1) for at in range(len(embedded))]
        paths = [
            _store(job, number + own, data) for own, data in zip(suffixes, embedded, strict=True)
        ]
        task = _task(item, keys[item.id], metas[item.id], paths, others[item.id]["license"])
        write_json(job.folder / "json" / f"{number}.json", task)
    if CORPUS in release.manifest.tables:
        table = release.file(table_file(CORPUS))
        shutil.copyfile(table, job.folder / CORPUS_FILE)
        job.warnings.append(
            f"the facts are in {CORPUS_FILE}, not on the web that upstream searches"
        )
    job.note(len(release.entries) - len(tasks), "are not tasks for agents, and were left out")
    job.note(sum(not entry.item.pictures for entry in tasks), "lack their pictures")
    job.note(
        sum(map(_beyond_upstream, keys.values())), "have a checkpoint that upstream never passes"
    )
    return len(tasks)


def task_numbers(release: Release) -> dict[str, str]:
    """What the file of each task is called, and so the folder of a run on it."""
    metas = release.columns(["meta"])
    tasks = (entry.item.id for entry in release.entries if trace_key(entry.item))
    return _numbers({name: json.loads(metas[name]["meta"] or "{}") for name in tasks})


def _numbers(metas: dict[str, dict[str, Any]]) -> dict[str, str]:
    """An imported task keeps its number, by which runs name it."""
    own = {
        name: str(meta.get(NUMBER, "")).zfill(4) for name, meta in metas.items() if meta.get(NUMBER)
    }
    uses = Counter(own.values())
    free = (f"{number:04}" for number in count(1) if f"{number:04}" not in uses)
    kept = {name: n for name, n in own.items() if uses[n] == 1 and n.isdigit() and len(n) < 20}
    return {name: kept.get(name) or next(free) for name in metas}


def _store(job: Job, name: str, data: bytes) -> str:
    if (suffix := picture_suffix(data)) not in ("png", "jpg"):
        decode_picture(data).save(buffer := io.BytesIO(), suffix := "png")
        data = buffer.getvalue()
    (job.folder / (path := f"images/image_{name}.{suffix}")).write_bytes(data)
    return path


def _task(
    item: Item, key: TraceKey, meta: dict[str, Any], paths: list[str], licence: str | None
) -> dict[str, Any]:
    fields, rest = key.model_dump(exclude_none=True), meta.get(REST, {})
    first_id = meta.get("first_source", {}).get("source_id") or item.source_id
    sections: dict[str, dict[str, Any]] = {
        "meta": {"level": key.level},
        "input": {"prompt": item.question, "image": paths[0] if len(paths) == 1 else paths},
        "golden_answer": {
            "value": item.answer,
            "match_type": key.match_type,
            "tolerance": key.tolerance,
        },
        "process_evaluation": {name: fields[name] for name in PROCESS},
    }
    task: dict[str, Any] = {"task_id": first_id if REST in meta else item.id} | rest
    for name, own in sections.items():
        task[name] = rest.get(name, {}) | {k: v for k, v in own.items() if v is not None}
    extension = Extension(
        cue=key.cue, reference=key.reference, answers=item.answers, license=licence
    )
    return task | {EXTENSION: extension.model_dump(exclude_none=True)}


def _beyond_upstream(key: TraceKey) -> bool:
    """Its scorer knows no web tool but the two searches."""
    return any(own.axis == "S" and not _UPSTREAM_SEARCHES & {*own.tools} for own in key.checkpoints)
