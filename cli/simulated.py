"""A model's figures in the worlds, in the terminal. The page has the finer parts."""

from collections.abc import Mapping
from typing import Any

from ..api import ScoreResult
from ..evaluator.simulated.metrics import part_name, switch_words
from .terminal import plain, print_counts, print_table, ranged


def print_play(result: ScoreResult, play: Mapping[str, Any]) -> None:
    if switches := switch_words(play["switches"]):
        print(plain(f"  played with {switches}"))
    print()
    offline = [
        (
            part_name(row),
            f"{row['items']:,}",
            ranged(row["score"]),
            ranged(row["success"]) if "success" in row else "",
        )
        for row in (*play["questions"], *play["plans"])
        if not row["kind"] and not row["setting"]
    ]
    if offline:
        print_table(("tabletop level", "items", "score", "plan works"), offline)
    played = [
        (
            part_name(row),
            f"{row['items']:,}",
            ranged(row["success"]),
            "-" if row["step_ratio"] is None else f"{row['step_ratio']:.2f}",
        )
        for row in play["episodes"]
        if not (row["level"] and row["setting"])
    ]
    if played:
        print_table(("closed loop", "episodes", "success", "step ratio"), played)


def print_demonstrations(figures: Mapping[str, Any]) -> None:
    if taught := figures["gym"].get("demonstrations"):
        print_counts("demonstrations", taught)
