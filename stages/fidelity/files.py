"""The files that hold fidelity figures, in a release or by themselves."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...evaluator.files import write_text
from ...schemas.errors import InputError
from ...schemas.release import is_release
from ..pages.render import render

FORMAT = 1


def fidelity_files(figures: Mapping[str, Any]) -> dict[str, str]:
    return {
        "fidelity.json": json.dumps({"format": FORMAT, **figures}, indent=2) + "\n",
        "fidelity.svg": render("fidelity.svg", fidelity=figures),
    }


def require_outside_release(out: Path) -> None:
    if is_release(out):
        raise InputError(
            f"{out} is a release, whose files are checked. Give `--out` another folder."
        )


def write_fidelity(out: Path, name: str, figures: Mapping[str, Any]) -> Path:
    for file, text in fidelity_files(figures).items():
        write_text(out / file, text)
    return write_text(out / "fidelity.html", render("fidelity.html", name=name, fidelity=figures))
