"""The formats that a release can be written in."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...core.errors import InputError, suggestion
from ...core.registry import Registry
from ...schemas.release_reader import Release
from ...stages.formats.table import column_key
from .job import Job
from .placement import exporting

# Each may add warnings, and returns the number of items written.
FORMATS: Registry[Callable[[Job], int]] = Registry(
    "format",
    {
        "lmms-eval": "exchange.exports.lmms_eval:write_lmms_eval",
        "vlmevalkit": "exchange.exports.vlmevalkit:write_vlmevalkit",
        "inspect": "exchange.exports.inspect_ai:write_inspect",
        "jsonl": "exchange.exports.rows:write_jsonl",
        "csv": "exchange.exports.rows:write_csv",
        "phystool-bench": "exchange.phystool.writer:write_phystool",
        "agentic-mme": "exchange.agentic_mme.writer:write_agentic_mme",
        "sharegpt": "exchange.exports.sharegpt:write_sharegpt",
    },
)
_HARNESSES = ("lmms-eval", "vlmevalkit", "inspect")
_OTHER_NAMES = {"inspectai": "inspect", "jsonlines": "jsonl"}


def export_release(
    origin: Path, to: str, out: Path, split: str | None, media_root: Path | None = None
) -> dict[str, Any]:
    names = {column_key(name): name for name in FORMATS} | _OTHER_NAMES
    if not (name := names.get(column_key(to))):
        raise InputError(f"--to {to}: unknown format. {suggestion(to, FORMATS)}")
    if media_root and name not in _HARNESSES:
        raise InputError(f"--media-root is for {', '.join(_HARNESSES)}. Leave it out for {name}.")
    release = Release.open(origin, split)
    if not release.entries:
        raise InputError(f"{origin} has no items{f' in {split}' * bool(split)} to export.")
    with exporting(out, name, release.manifest.name) as folder:
        items = FORMATS[name](job := Job(release, folder, media_root, release.manifest.audit_notes))
    return {"format": name, "out": out, "items": items, "warnings": job.warnings}
