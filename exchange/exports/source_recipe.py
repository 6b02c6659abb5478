"""The recipe with which `build` reads an export again, and a count of what it will not restore."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

import yaml

from ...core.files import write_text
from ...schemas.release_reader import Entry
from ...schemas.scoring import Scoring
from ...stages.sources.free_answers import prose_type, typed_answer
from .job import Job

# What `build` takes for an item that has a mask.
_MASK_RULES = {"metric": "share_in_mask", "coordinates": "unit"}


def write_recipe(job: Job, files: Mapping[str, Sequence[Entry]]) -> None:
    """A source has one type of answer and one scoring rule, where a release has one an item."""
    licences = {item: row["license"] for item, row in job.release.columns(["license"]).items()}
    sources, changed = [], 0
    for name, entries in files.items():
        free = [entry for entry in entries if not entry.item.choices and not _has_mask(entry)]
        settings = {
            "answer_type": _shared([entry.item.answer_type for entry in free]),
            "scoring": _shared([_rules(entry) for entry in entries]),
            "license": _shared([licences[entry.item.id] for entry in entries]),
        }
        masks = {"mask": "mask"} if any(map(_has_mask, entries)) else {}
        source = {
            "name": PurePosixPath(name).stem[-100:].lstrip("-"),
            "path": name,
            "columns": {"group": "group", **masks},
            "answer_format": "letter",
            "missing_media": "keep",
        }
        sources.append(source | {key: value for key, value in settings.items() if value})
        retyped = set() if settings["answer_type"] else _retyped(free)
        changed += sum(
            entry.item.id in retyped or _loses_rules(entry, settings["scoring"] or {})
            for entry in entries
        )
    recipe = {
        "name": job.name,
        "sources": sources,
        "dimensions": {"method": "column"},
        "select": {"size": "all"},
    }
    write_text(job.folder / "recipe.yaml", yaml.safe_dump(recipe, sort_keys=False))
    job.note(
        changed,
        "would get another type of answer or scoring rule in a build from these files; "
        "a build from the release keeps them",
    )


def _has_mask(entry: Entry) -> bool:
    return bool(entry.scoring.get("mask"))


def _shared(values: Sequence[Any]) -> Any:
    return values[0] if values and all(value == values[0] for value in values) else None


def _rules(entry: Entry) -> dict[str, Any]:
    return {key: value for key, value in entry.scoring.items() if key in Scoring.model_fields}


def _loses_rules(entry: Entry, shared: dict[str, Any]) -> bool:
    own = {key: value for key, value in entry.scoring.items() if key != "mask"}
    return own != (_MASK_RULES | shared if _has_mask(entry) else shared)


def _retyped(entries: Sequence[Entry]) -> set[str]:
    """The items whose type is not the one that their answer suggests."""
    items = [entry.item for entry in entries]
    kinds = {i.id: typed_answer(i.answer, None, None)[1] for i in items if i.answer is not None}
    prose = prose_type([i.answer for i in items if i.answer is not None and not kinds[i.id]])
    return {item.id for item in items if item.answer_type != (kinds.get(item.id) or prose)}
