"""A model's figures on tasks for agents, in the terminal. The page has the finer parts."""

from collections.abc import Mapping
from typing import Any

from ..api import ScoreResult
from .terminal import listing, print_table

_HEADINGS = ("level", "tasks", "accuracy", "S", "V", "order", "calls", "overthink")


def _shown(value: float | None, scale: int = 100, digits: int = 1) -> str:
    return "-" if value is None else f"{scale * value:.{digits}f}"


def print_traces(result: ScoreResult, levels: Mapping[str, Any]) -> None:
    print(f"  by the {result.rules} rules:\n")
    rows = [
        (
            name,
            f"{row['denominator']:,}",
            *(_shown(row[key]["value"]) for key in ("accuracy", "s", "v")),
            _shown(row["order"]),
            *(_shown(row[key], 1, 2) for key in ("calls", "overthink")),
        )
        for name, row in levels.items()
    ]
    print_table(_HEADINGS, rows)
    found = levels["all"]["failures"].items()
    if classes := [f"{count:,} {name.replace('_', ' ')}" for name, count in found if count]:
        print(f"  in {levels['all']['wrong']:,} wrong answers: {', '.join(classes)}")


def print_rollouts(figures: Mapping[str, Any]) -> None:
    print(f"Rollouts kept:    {listing(figures['rollouts']['kept'])}")
    print(f"Rollouts dropped: {listing(figures['rollouts']['dropped']) or 'none'}")
