"""The formats that a release can be written in."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...core.errors import InputError, suggestion
from ...schemas.release_reader import Release
from ...stages.formats.table import column_key
from ..agentic_mme.writer import write_agentic_mme
from ..phystool.writer import write_phystool
from .inspect_ai import write_inspect
from .job import Job
from .lmms_eval import write_lmms_eval
from .placement import exporting
from .rows import write_csv, write_jsonl
from .sharegpt import write_sharegpt
from .vlmevalkit import write_vlmevalkit

# Each may add warnings, and returns the number of items written.
_HARNESSES: dict[str, Callable[[Job], int]] = {
    "lmms-eval": write_lmms_eval,
    "vlmevalkit": write_vlmevalkit,
    "inspect": write_inspect,
}
FORMATS = _HARNESSES | {
    "jsonl": write_jsonl,
    "csv": write_csv,
    "phystool-bench": write_phystool,
    "agentic-mme": write_agentic_mme,
    "sharegpt": write_sharegpt,
}
_NAMES = {column_key(name): name for name in FORMATS} | {
    "inspectai": "inspect",
    "jsonlines": "jsonl",
}


def export_release(
    origin: Path, to: str, out: Path, split: str | None, media_root: Path | None = None
) -> dict[str, Any]:
    if not (name := _NAMES.get(column_key(to))):
        raise InputError(f"--to {to}: unknown format. {suggestion(to, FORMATS)}")
    if media_root and name not in _HARNESSES:
        raise InputError(f"--media-root is for {', '.join(_HARNESSES)}. Leave it out for {name}.")
    if split and name == "sharegpt":
        raise InputError(
            "sharegpt takes the tables to train on, which are in no split. Drop --split."
        )
    release = Release.open(origin, split)
    if not release.entries:
        raise InputError(f"{origin} has no items{f' in {split}' * bool(split)} to export.")
    with exporting(out, name, release.manifest.name) as folder:
        items = FORMATS[name](job := Job(release, folder, media_root, release.manifest.audit_notes))
    return {"format": name, "out": out, "items": items, "warnings": job.warnings}
