"""A model's reply to an item, and what became of it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..schemas.agent_tasks.records import Trace
from ..schemas.scoring import Coordinates
from .agent_tasks.records import TraceResult
from .simulated.records import EpisodeResult, PlanResult, Playthrough
from .tool_use.paper import Selection

Status = Literal["scored", "unparsed", "truncated", "error", "missing", "unscorable"]
Stop = Literal["finished", "truncated", "refused", "error", "not_asked"]


@dataclass(frozen=True, slots=True)
class SavedReply:
    response: str
    # For `error` and `not_asked`, the response says why.
    stop: Stop = "finished"
    content_hash: str | None = None
    # What the prompt asked for, and the width and height of the first picture as it was sent.
    coordinates: Coordinates | None = None
    picture_size: tuple[int, int] | None = None
    # For an episode, whose `response` is its actions.
    play: Playthrough | None = None
    # For an agent's task, whose `response` is the last reply; and where its pictures are.
    trace: Trace | None = None
    folder: Path | None = None


# By model, then by item id.
Replies = dict[str, dict[str, SavedReply]]


@dataclass(frozen=True, slots=True)
class Outcome:
    """With no score, the item is left out of the denominator."""

    status: Status
    score: float | None = None
    extracted: str | None = None
    # A code, and after a colon whatever else is known.
    detail: str | None = None
    # For a scene of tool use: all its metrics, and how many of the names await the judge.
    scene: Selection | None = None
    unjudged: int = 0
    play: EpisodeResult | PlanResult | None = None
    trace: TraceResult | None = None


UNPARSED = Outcome("unparsed", 0.0)
