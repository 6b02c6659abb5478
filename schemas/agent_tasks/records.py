"""The pages that an agent may find, and the trace of its attempt."""

from typing import Any, Literal, Self

from pydantic import model_validator

from .key import Record

# The long side of a picture as an agent is shown it. Tools work on the whole picture.
VIEW_SIDE = 1024
TRACE_FORMAT = 1

Mode = Literal["functions", "code"]


class Document(Record):
    """A page of a corpus, which answers the web tools with no network."""

    url: str
    title: str
    text: str
    # By property, what a structured query gives for `title`, and what a live lookup does.
    facts: dict[str, str] = {}
    live: dict[str, str] = {}
    # An encoded picture, by which a reverse image search finds the page.
    image: bytes | None = None


class Event(Record):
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


class Turn(Record):
    """One reply of the model, with the calls that it asked for, as it wrote them."""

    text: str
    calls: list[tuple[str, str]] = []
    # The text that went back for each call, or for its code.
    results: list[str] = []


class Trace(Record):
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
