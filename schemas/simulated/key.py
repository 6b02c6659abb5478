"""The names of the simulated worlds, and the key of an item that one of them made."""

import json
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from ..item import Item

TABLETOP = "tabletop"
# The setting of a task that has only one. Its Gymnasium id names none.
ONLY = "single"
_TWO = ("easy", "hard")

TASKS: dict[str, tuple[str, ...]] = {
    "maze_2d": _TWO,
    "maze_3d": _TWO,
    "sliding_block": _TWO,
    "patch_reassembly": _TWO,
    "matchstick_equation": _TWO,
    "matchstick_rotation": _TWO,
    "mental_rotation_3d_cube": _TWO,
    "colorization": _TWO,
    "counting": _TWO,
    "referring_dot_pointing": (ONLY,),
    "jigsaw": _TWO,
    "zoom_in_puzzle": _TWO,
    "video_unshuffle": _TWO,
    "mental_rotation_2d": _TWO,
    "mental_rotation_3d_objaverse": _TWO,
    "fetch_reach": (ONLY,),
    "fetch_pick_and_place": (ONLY,),
    TABLETOP: ("easy", "medium", "hard"),
}


Level = Literal["perception", "reasoning", "planning", "execution"]


def setting_name(task: str, setting: str) -> str:
    return task if setting == ONLY else f"{task}-{setting}"


class Start(BaseModel):
    """All that an episode needs, pictures included."""

    model_config = ConfigDict(frozen=True)

    task: str
    setting: str
    # The world's version: its rules and how a seed becomes a state.
    version: int
    settings: dict[str, Any]
    state: dict[str, Any]


class WorldKey(BaseModel):
    """An item holds it under `world` in its `scoring`."""

    model_config = ConfigDict(frozen=True)

    task: str
    setting: str
    # Of the start or the scene. The tabletop's levels share scenes, and so this hash.
    state_hash: str
    # The id of the photograph, clip or mesh that the start holds.
    asset: str | None = None
    # The tabletop's level, and the type of question or the track: clean or disturbed.
    level: Level | None = None
    kind: str | None = None
    # For a plan or an episode: where it starts, and the least actions that win, without the stop.
    start: Start | None = None
    fewest: int | None = None
    # For physical reasoning: the right one of the reasons that the question numbers from 1.
    reason: int | None = None

    @property
    def held_out(self) -> list[str]:
        """What no other split may have."""
        return [self.state_hash, *filter(None, [self.asset])]

    @property
    def scoring(self) -> str:
        return json.dumps({"world": self.model_dump(exclude_none=True)})


def world_key(item: Item) -> WorldKey | None:
    stored = json.loads(item.scoring).get("world") if '"world"' in (item.scoring or "") else None
    return WorldKey.model_validate(stored) if stored else None
