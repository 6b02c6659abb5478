"""A task for an agent: its key, and the tables that come with it."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from ..item import Item
from ..kinds import ExtraTable, ItemKind

if TYPE_CHECKING:
    import pyarrow as pa


TRACES = "traces"
# A release's table of documents.
CORPUS = "corpus"
# What a model's rollouts add to a release: figures, and three tables to train on.
ROLLOUTS = "rollouts"
TRAINING = EFFICIENT, PREFERENCES, RECOVERIES = "efficient", "preferences", "recoveries"


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class _Open(Record):
    """Named as in Agentic-MME's tasks. Fields that we do not know are kept."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)


class Evidence(Record):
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


class Call(Record):
    tool: str
    arguments: dict[str, Any] = {}
    # In a reference trace: why it is made.
    intent: str | None = None


class TraceKey(Record):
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


class AgentTask(ItemKind):
    name = "trace"
    key_type, key_field = TraceKey, "trace"
    column_notes = {
        ("level", "cue", "reference_calls", "reference_tools"): "of an agent's task: its level, "
        "how its evidence is hidden, and the fewest calls that solve it"
    }
    tables = {
        CORPUS: ExtraTable(needed=True),
        **dict.fromkeys(TRAINING, ExtraTable(made_by="traces.rollouts")),
    }

    def columns(self, items: Sequence[Item]) -> "pa.Table | None":
        import pyarrow as pa

        schema = pa.schema(
            [(name, pa.string()) for name in ("id", "level", "cue")]
            + [("reference_calls", pa.int64()), ("reference_tools", pa.list_(pa.string()))]
        )
        rows = [
            {
                "id": item.id,
                "level": key.level and str(key.level),
                "cue": key.cue,
                "reference_calls": key.efficiency.reference_tool_calls,
                "reference_tools": [call.tool for call in key.reference],
            }
            for item in items
            if (key := trace_key(item))
        ]
        return pa.Table.from_pylist(rows, schema) if rows else None

    def hidden_scoring(self, item: Item) -> dict[str, Any]:
        return {"trace": key.model_dump(include={"level"})} if (key := trace_key(item)) else {}

    def why_key_is_fixed(self, item: Item) -> None:
        return None
