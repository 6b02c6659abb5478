"""Make a start from a seed, and save and open one."""

import json
from random import Random
from typing import Any

from pydantic import ValidationError

from ..core.errors import InputError, first_fault
from ..core.hashing import digest
from ..schemas.simulated.key import Start
from .catalogue import open_world
from .episode import clean_win
from .world import AnyWorld

_DRAWS = 500


def draw_start(world: AnyWorld, seed: int) -> Any:
    """One that is not solved, and that the default solver wins in time."""
    rng = Random(f"{type(world).__name__} {world.version} {seed}")
    for _ in range(_DRAWS):
        state = world.draw(rng)
        if state is None or world.solved(state):
            continue
        if clean_win(world, state, world.plan(state, world.strategies[0], Random(0))):
            return state
    raise InputError(
        f"{type(world).__name__} drew {_DRAWS} starts, and each was ambiguous, solved already or "
        "too long for `max_steps`. Change the settings, or give it more varied assets."
    )


def state_hash(task: str, world: AnyWorld, state: Any) -> str:
    return digest(task, world.canonical(state))


def saved_start(task: str, setting: str, world: AnyWorld, state: Any) -> Start:
    return Start(
        task=task,
        setting=setting,
        version=world.version,
        settings=world.settings.model_dump(mode="json"),
        state=state.model_dump(mode="json"),
    )


def open_start(start: Start) -> tuple[AnyWorld, Any]:
    world = open_world(start.task, start.setting, start.settings)
    if start.version > world.version:
        raise InputError(
            f"this start is from version {start.version} of {start.task}, and this Benchloom has "
            f"version {world.version}. Upgrade Benchloom."
        )
    try:
        return world, world.state_type.model_validate_json(json.dumps(start.state))
    except ValidationError as error:
        raise InputError(f"not a state of {start.task}: {first_fault(error)}") from None
