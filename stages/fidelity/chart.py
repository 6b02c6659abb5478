"""Where the lines, ticks and labels of the error chart go. The template draws them."""

import math
from collections.abc import Callable, Mapping
from typing import Any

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
