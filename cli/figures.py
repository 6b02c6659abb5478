"""A figure with its interval, in the terminal."""

from collections.abc import Mapping
from typing import Any


def ranged(figure: Mapping[str, Any], scale: float = 100, digits: int = 1) -> str:
    if figure["value"] is None:
        return "-"
    value, low, high = (f"{scale * figure[end]:.{digits}f}" for end in ("value", "low", "high"))
    return value if figure["low"] == figure["high"] else f"{value} ({low} to {high})"
