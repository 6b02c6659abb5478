"""A task for an agent, the pages that it may find, and the trace of an attempt."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ..item import Item

TRACES = "traces"
# A release's table of documents.
CORPUS = "corpus"
# What a model's rollouts add to a release: figures, and three tables to train on.
ROLLOUTS = "rollouts"
TRAINING = EFFICIENT, PREFERENCES, RECOVERIES = "efficient", "preferences", "recoveries"
# The long side of a picture as an agent is shown it. Tools work on the whole picture.
VIEW_SIDE = 1024
TRACE_FORMAT = 1

Mode = Literal["functions", "code"]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class _Open(_Record):
    """Named as in Agentic-MME's tasks. Fields that we do not know are kept."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)


class Evidence(_Record):
    """A region of an input picture that has to be made legible."""

    image_index: int = 0
    # Left, top, right and bottom, in pixels.
    box: tuple[int, int, int, int]
    # What sets it upright: a left-right mirror, then degrees counter-clockwise.
    mirrored: bool = False
    turn: float = 0
    # What it reads, if it is writing.
    text: str | None = None


class Checkpoint(_Open):
    id: str
    axis: str
    description: str = ""
    tools: list[str] = []
    code_check: dict[str, Any] | None = None
    visual_check: dict[str, Any] | None = None
    answer_check: dict[str, Any] | None = None
    # With one of these, strict rules need no judge. A web tool's result must state the `fact`.
    evidence: Evidence | None = None
    fact: str | None = None


class Ordering(_Open):
    id: str = ""
    sequence: list[str]
    max_gap: int = 0


class Efficiency(_Open):
    reference_tool_calls: int = 0
    max_tool_calls: int = 0
    penalty_per_extra_call: float = 0


class Call(_Record):
    tool: str
    arguments: dict[str, Any] = {}
    # In a reference trace: why it is made.
    intent: str | None = None


class TraceKey(_Record):
    """An item of type `trace` holds it under `trace` in its `scoring`."""

    level: Annotated[int, Field(ge=1, le=3)] | None = None
    # How the evidence is hidden, in a generated task.
    cue: str | None = None
    match_type: str | None = None
    tolerance: float | None = None
    checkpoints: list[Checkpoint] = []
    ordering_constraints: list[Ordering] = []
    efficiency: Efficiency = Efficiency()
    # The fewest calls that expose the evidence. An imported task may have none.
    reference: list[Call] = []

    @property
    def scoring(self) -> str:
        return json.dumps({"trace": self.model_dump(exclude_none=True)})


def trace_key(item: Item) -> TraceKey | None:
    stored = json.loads(item.scoring or "{}").get("trace") if item.answer_type == "trace" else None
    return None if stored is None else TraceKey.model_validate(stored)


class Document(_Record):
    """A page of a corpus, which answers the web tools with no network."""

    url: str
    title: str
    text: str
    # By property, what a structured query gives for `title`, and what a live lookup does.
    facts: dict[str, str] = {}
    live: dict[str, str] = {}
    # An encoded picture, by which a reverse image search finds the page.
    image: bytes | None = None


class Event(_Record):
    """A call, or an operation that code really ran. Failed ones are events too."""

    tool: str
    arguments: dict[str, Any] = {}
    ok: bool
    # What the agent is told, in Agentic-MME's fields; `error` if it failed.
    output: dict[str, Any] = {}
    # The pictures that it added, by index. The inputs come first.
    images: list[int] = []
    # The model's turn, from 0.
    turn: int = 0
    by_code: bool = False
    # An imported event's other fields.
    meta: dict[str, Any] = {}


class Turn(_Record):
    """One reply of the model, with the calls that it asked for, as it wrote them."""

    text: str
    calls: list[tuple[str, str]] = []
    # The text that went back for each call, or for its code.
    results: list[str] = []


class Trace(_Record):
    format: int = TRACE_FORMAT
    item_id: str
    content_hash: str | None = None
    # Which of several attempts at the task.
    rollout: int = 0
    mode: Mode = "functions"
    turns: list[Turn] = []
    events: list[Event] = []
    # Each picture's file below the run's folder, by index; None for an input, which the item has.
    images: list[str | None] = []
    answer: str | None = None
    ending: Literal["answered", "out_of_turns", "truncated", "error"] = "answered"
    # An imported run's other fields.
    meta: dict[str, Any] = {}

    @model_validator(mode="after")
    def _has_its_pictures(self) -> Self:
        if any(not 0 <= at < len(self.images) for event in self.events for at in event.images):
            raise ValueError("an event names a picture that `images` lacks")
        return self
