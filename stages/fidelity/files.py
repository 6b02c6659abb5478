"""The files that hold fidelity figures, in a release or by themselves."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...core.files import write_text
from ...core.pages import render
from ...schemas.output_files import require_outside_release, require_room
from .chart import error_chart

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


def plot(figures: Mapping[str, Any]) -> str:
    return render(PLOT, fidelity=figures, error_chart=error_chart)


def fidelity_files(figures: Mapping[str, Any]) -> dict[str, str]:
    return {
        FIGURES: json.dumps({"format": FORMAT, **figures}, indent=2) + "\n",
        PLOT: plot(figures),
    }


def require_room_for_fidelity(out: Path) -> None:
    require_outside_release(out)
    require_room(out, [FIGURES, PLOT, PAGE])


def write_fidelity(out: Path, name: str, figures: Mapping[str, Any]) -> Path:
    for file, text in fidelity_files(figures).items():
        write_text(out / file, text)
    return write_text(out / PAGE, render(PAGE, name=name, fidelity=figures, plot=plot(figures)))
