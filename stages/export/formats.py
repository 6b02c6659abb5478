"""The formats that a release can be written in."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...evaluator.suite import Suite, open_suite
from ...schemas.errors import InputError, suggestion
from ..formats.table import column_key
from .phystool import write_phystool
from .placement import exporting

# Each writes into an empty folder, may add warnings, and returns the number of items written.
FORMATS: dict[str, Callable[[Suite, Path, list[str]], int]] = {"phystool-bench": write_phystool}


def export_release(release: Path, to: str, out: Path, split: str | None) -> dict[str, Any]:
    if not (name := next((n for n in FORMATS if column_key(n) == column_key(to)), None)):
        raise InputError(f"--to {to}: unknown format. {suggestion(to, FORMATS)}")
    suite = open_suite(release, split)
    warnings: list[str] = []
    with exporting(out, name, suite.manifest.name) as folder:
        items = FORMATS[name](suite, folder, warnings)
    return {"format": name, "out": out, "items": items, "warnings": warnings}
