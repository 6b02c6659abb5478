"""Find a world by its name. A world's code, and the extra that it needs, load only then."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from pydantic import ValidationError

from ..core.errors import InputError, first_fault, suggestion
from ..schemas.simulated.key import TASKS
from .world import AnyWorld

_CLASSES = {
    "maze_2d": "puzzles.maze_2d:Maze2D",
    "maze_3d": "puzzles.maze_3d:Maze3D",
    "sliding_block": "puzzles.sliding_block:SlidingBlock",
    "patch_reassembly": "puzzles.patch_reassembly:PatchReassembly",
    "matchstick_equation": "puzzles.matchstick_equation:MatchstickEquation",
    "matchstick_rotation": "puzzles.matchstick_rotation:MatchstickRotation",
    "mental_rotation_3d_cube": "solids.cube:CubeRotation",
    "mental_rotation_3d_objaverse": "solids.mesh:MeshRotation",
    "colorization": "photos.colorization:Colorization",
    "counting": "photos.counting:Counting",
    "referring_dot_pointing": "photos.dot_pointing:DotPointing",
    "jigsaw": "photos.jigsaw:Jigsaw",
    "zoom_in_puzzle": "photos.zoom:ZoomPuzzle",
    "video_unshuffle": "photos.video:VideoUnshuffle",
    "mental_rotation_2d": "photos.rotation:PhotoRotation",
    "fetch_reach": "robots.reach:FetchReach",
    "fetch_pick_and_place": "robots.pick_and_place:FetchPickAndPlace",
    "tabletop": "tabletop.world:Tabletop",
}


def world_type(task: str) -> type[AnyWorld]:
    if task not in TASKS:
        raise InputError(f"no world is named {task!r}. {suggestion(task, TASKS)}")
    module, name = _CLASSES[task].split(":")
    found: type[AnyWorld] = getattr(import_module(f".{module}", __package__), name)
    return found


def open_world(task: str, setting: str, changes: Mapping[str, Any] | None = None) -> AnyWorld:
    kind = world_type(task)
    if setting not in kind.presets:
        raise InputError(f"{task} has no setting {setting!r}. {suggestion(setting, kind.presets)}")
    preset = kind.presets[setting]
    try:
        return kind(type(preset).model_validate(dict(preset) | dict(changes or {})))
    except ValidationError as error:
        raise InputError(f"{task}: {first_fault(error)}") from None
