"""What a release says of its rollouts: counts, and a few of them step by step."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from ....core.pages import picture_url
from ....evaluator.agent_tasks.records import share
from ....evaluator.agent_tasks.showing import trace_board
from ....evaluator.storyboards import Storyboard, fitting, in_turn
from ....schemas.agent_tasks.key import EFFICIENT, PREFERENCES, RECOVERIES, TRAINING
from .sorting import REASONS, Sorted

_BOARDS = 9
_NAMES = {EFFICIENT: "efficient", PREFERENCES: "wasteful", RECOVERIES: "recovery"}


def rollout_figures(everything: Sequence[Sorted]) -> dict[str, Any]:
    """`rollouts` is the sum of `kept` and `dropped`."""
    levels: dict[int, list[Sorted]] = defaultdict(list)
    for own in everything:
        levels[own.rollout.key.level or 0].append(own)
    figures = _counts(everything)
    return figures | {
        "reasons": {reason: REASONS[reason] for reason in figures["dropped"]},
        "levels": {str(level): _counts(levels[level]) for level in sorted(levels) if level},
    }


def _counts(some: Sequence[Sorted]) -> dict[str, Any]:
    fates = Counter(own.fate for own in some)
    results = [own.rollout.result for own in some if own.fate != "call_failed"]
    return {
        "tasks": len({own.rollout.item.id for own in some}),
        "rollouts": len(some),
        "accuracy": share([result.correct for result in results]),
        "s": share([result.s for result in results]),
        "v": share([result.v for result in results]),
        "kept": {name: fates[name] for name in TRAINING},
        "dropped": {reason: fates[reason] for reason in REASONS if fates[reason]},
    }


def rollout_examples(everything: Sequence[Sorted]) -> list[dict[str, Any]]:
    """For the report. One of each fate comes before a second of any."""
    fates = (name for name in (*TRAINING, *REASONS) if name not in ("call_failed", "duplicate"))
    chosen = in_turn([own for own in everything if own.fate == fate] for fate in fates)
    boards = [
        asdict(board) for board in fitting([partial(_board, own) for own in chosen[:_BOARDS]])
    ]
    for panel in (panel for board in boards for panel in board["panels"]):
        panel["picture"] = panel["picture"] and picture_url(panel["picture"])
    return [{"gate": "rollouts", "picture": None, "board": board} for board in boards]


def _board(own: Sorted) -> Storyboard:
    name, rollout = _NAMES.get(own.fate, f"dropped ({own.fate.replace('_', ' ')})"), own.rollout
    return trace_board(name, rollout.item, rollout.key, rollout.pictures, rollout.result)
