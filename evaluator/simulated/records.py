"""Play format 1, which a run keeps of an episode; and what scoring makes of play."""

from dataclasses import dataclass
from typing import Any, Literal

PLAY_FORMAT = 1
# Stands for a reply that was no action, in a log and in a list of actions.
NO_ACTION = "(no action)"

EpisodeCause = Literal["stopped_unsolved", "out_of_steps", "never_stopped", "too_many_invalid"]
PlanCause = Literal["format_error", "truncated", "unknown_step", "illegal_step", "goal_missed"]
Mode = Literal["looping", "mismanagement", "early_stop", "ignored_evidence"]


@dataclass(frozen=True, slots=True)
class Turn:
    response: str
    stop: Literal["finished", "truncated", "refused"]
    # What the world made of the reply. Later turns rest on it, so a replay has to agree.
    action: str
    outcome: str
    # The text of the request's newest message. A baseline is sent none.
    prompt: str | None = None
    usage: dict[str, Any] | None = None


@dataclass(frozen=True, slots=True)
class Playthrough:
    format: int
    # The hash of the start, which an item's content hash does not cover.
    start: str
    world_version: int
    parser: int
    prompt_version: str | None
    environment: str
    switches: dict[str, Any]
    turns: tuple[Turn, ...]


@dataclass(frozen=True, slots=True)
class EpisodeResult:
    # None for a pass.
    cause: EpisodeCause | None
    at_goal: bool
    # Steps taken, without the stop, over the fewest that win; None short of the goal.
    step_ratio: float | None
    steps: int
    invalid: int
    # Among the invalid steps.
    unreadable: int
    truncated: int
    modes: tuple[Mode, ...]


@dataclass(frozen=True, slots=True)
class PlanResult:
    # None if the plan replays to the goal.
    cause: PlanCause | None
