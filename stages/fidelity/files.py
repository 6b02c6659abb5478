"""The files that hold fidelity figures, in a release or by themselves."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...evaluator.files import write_text
from ..outputs import require_outside_release, require_room
from ..pages.render import render

FORMAT = 2
FIGURES, PLOT, PAGE = "fidelity.json", "fidelity.svg", "fidelity.html"
_RENAMED_SINCE_1 = {"random": "uniform", "random-by-dimension": "random"}


def read_fidelity(path: Path) -> dict[str, Any]:
    figures: dict[str, Any] = json.loads(path.read_bytes())
    if figures.pop("format") == 1:
        parts = [
            (figures, "methods"),
            *[(figures["reference"], "agreement")] * bool(figures["reference"]),
        ]
        for owner, key in parts:
            owner[key] = {_RENAMED_SINCE_1.get(name, name): own for name, own in owner[key].items()}
    return figures


def fidelity_files(figures: Mapping[str, Any]) -> dict[str, str]:
    return {
        FIGURES: json.dumps({"format": FORMAT, **figures}, indent=2) + "\n",
        PLOT: render(PLOT, fidelity=figures),
    }


def require_room_for_fidelity(out: Path) -> None:
    require_outside_release(out)
    require_room(out, [FIGURES, PLOT, PAGE])


def write_fidelity(out: Path, name: str, figures: Mapping[str, Any]) -> Path:
    for file, text in fidelity_files(figures).items():
        write_text(out / file, text)
    return write_text(out / PAGE, render(PAGE, name=name, fidelity=figures))
