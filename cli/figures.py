"""A figure with its interval, in the terminal."""

from collections.abc import Mapping
from typing import Any


def ranged(figure: Mapping[str, Any], scale: float = 100, digits: int = 1) -> str:
    if figure["value"] is None:
        return "-"
    value = f"{scale * figure['value']:.{digits}f}"
    if figure["low"] == figure["high"]:
        return value
    return f"{value} ({scale * figure['low']:.{digits}f} to {scale * figure['high']:.{digits}f})"
