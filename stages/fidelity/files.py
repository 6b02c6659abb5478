"""The files that hold fidelity figures, and where the lines of their chart go."""

import json
import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ...core.files import write_text
from ...core.pages import render
from ...schemas.output_files import require_outside_release, require_room

# Where the lines, ticks and labels of the error chart go. The template draws them.
_LEFT, _RIGHT, _TOP, _BOTTOM = 62, 560, 28, 350
# Told apart by their dashes as well, for readers who do not see the colours.
_STYLES = {
    "uniform": ("#1d2530", "7 4"),
    "random": ("#8a94a3", "2 3"),
    "kmeans": ("#d9730d", "9 3 2 3"),
    "spread": ("#2563a8", "none"),
    "spread+results": ("#17915a", "none"),
}
_LEAST_ERROR = 0.01
FORMAT = 2
FIGURES, PLOT, PAGE = "fidelity.json", "fidelity.svg", "fidelity.html"
_RENAMED_SINCE_1 = {"random": "uniform", "random-by-dimension": "random"}


def _log_axis(
    values: list[float], start: int, end: int
) -> tuple[Callable[[float], float], list[tuple[float, str]]]:
    low, high = min(values) / 1.15, max(values) * 1.15

    def place(value: float) -> float:
        return round(start + (end - start) * math.log(value / low) / math.log(high / low), 1)

    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)))
    steps = (1, 2, 5) if high / low > 8 else (1, 1.5, 2, 3, 5, 7)
    ticks = [step * 10.0**power for power in powers for step in steps]
    return place, [(place(tick), f"{tick:,g}") for tick in ticks if low <= tick <= high]


def error_chart(fidelity: Mapping[str, Any]) -> dict[str, Any]:
    curves = {
        name: [(point["size"], max(point["error"], _LEAST_ERROR)) for point in method["curve"]]
        for name, method in fidelity["methods"].items()
    }
    sizes, errors = zip(*(point for curve in curves.values() for point in curve), strict=True)
    x, x_ticks = _log_axis(list(sizes), _LEFT, _RIGHT)
    y, y_ticks = _log_axis([*errors, fidelity["wanted_error"]], _BOTTOM, _TOP)
    return {
        "left": _LEFT,
        "right": _RIGHT,
        "top": _TOP,
        "bottom": _BOTTOM,
        "x_ticks": x_ticks,
        "y_ticks": y_ticks,
        "size": x(fidelity["size"]),
        "wanted": y(fidelity["wanted_error"]),
        "lines": [
            (name, *_STYLES[name], [(x(size), y(error)) for size, error in curve])
            for name, curve in curves.items()
        ],
    }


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
