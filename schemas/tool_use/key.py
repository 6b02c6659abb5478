"""The answer key of a tool-use scene. An item of type `tools` holds it as its `scoring`."""

import json
from collections.abc import Iterable
from typing import Self

import pyarrow as pa
from pydantic import BaseModel, ConfigDict, model_validator

from ..item import Item

_TEXTS = pa.list_(pa.string())
_BOX = pa.struct(
    [("tool", pa.string())]
    + [(name, pa.float64()) for name in ("left", "top", "right", "bottom", "visible")]
)
_COLUMNS = pa.schema(
    [
        ("id", pa.string()),
        ("targets", _TEXTS),
        ("steps", pa.list_(pa.int64())),
        ("ordered", pa.bool_()),
        ("distractors", _TEXTS),
        ("boxes", pa.list_(_BOX)),
    ]
)


class Box(BaseModel):
    """Edges as shares of the picture's width and height, around the whole tool."""

    model_config = ConfigDict(frozen=True)

    tool: str
    left: float
    top: float
    right: float
    bottom: float
    # The share of the tool that no other covers, where that is known.
    visible: float | None = None


class SceneKey(BaseModel):
    targets: list[str]
    # One for each target. Equal steps may swap, and a lower step comes first.
    steps: list[int]
    ordered: bool = True
    distractors: list[str] = []
    # Another name, to the tool of this scene that it means.
    aliases: dict[str, str] = {}
    boxes: list[Box] = []
    # A real photograph, which serves as a control for rendered scenes.
    photograph: bool = False

    @model_validator(mode="after")
    def _a_step_each(self) -> Self:
        if len(self.steps) != len(self.targets):
            raise ValueError(f"{len(self.targets)} targets have {len(self.steps)} steps")
        return self

    @property
    def tools(self) -> list[str]:
        """Everything on show, each once."""
        return list(dict.fromkeys([*self.targets, *self.distractors]))

    @property
    def answer(self) -> str:
        """One valid plan, as the item's `answer`."""
        pairs = sorted(zip(self.steps, self.targets, strict=True), key=lambda pair: pair[0])
        return ", ".join(target for _, target in pairs)

    @property
    def scoring(self) -> str:
        return self.model_dump_json()


def scene_key(item: Item) -> SceneKey | None:
    """An item of type `tools` that came with only an answer has none."""
    scoring = json.loads(item.scoring or "{}") if item.answer_type == "tools" else {}
    return SceneKey.model_validate(scoring) if scoring.get("targets") else None


def scene_columns(items: Iterable[Item]) -> pa.Table | None:
    """The keys of the scenes among `items`, as typed columns of a release."""
    rows = [key.model_dump() | {"id": item.id} for item in items if (key := scene_key(item))]
    return pa.Table.from_pylist(rows, _COLUMNS) if rows else None


# Past these a key is refused, which bounds the work of matching names.
MOST_TOOLS = 200
LONGEST_NAME = 200


def scene_name(set_id: str, slot: int) -> str:
    """As PhysTool-Bench names one of the scenes that share a set of targets."""
    return f"{set_id}_slot_{slot}"
