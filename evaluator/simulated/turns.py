"""The text of a turn. Demonstrations use it too, so that training and evaluation agree."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from ...prompts.library import Prompts
from ...worlds.world import AnyWorld

# The long side of a gym frame, as it is sent.
GYM_SIDE = 336

_shipped = cache(Prompts)


def turn_prompt(
    world: AnyWorld,
    start: Any,
    step: int,
    feedback: str | None,
    as_text: bool = False,
    *,
    oldest: bool = False,
    think: bool = False,
    goal: bool = False,
    log: Sequence[tuple[str, str | None]] = (),
) -> str:
    """What follows the picture, or its ASCII form. `step` counts from 0.

    The first turn has the instruction, and so has the `oldest` of a shortened history. A `log`
    of actions and their results takes the place of the last one's `feedback`.
    """
    return _shipped().render(
        "play_turn",
        instruction=world.instruction(start, as_text) if oldest or not step else None,
        step=step,
        # The tabletop's cap would give away the length of its shortest plan.
        limit=None if world.free_stop else world.limit(start),
        feedback=feedback,
        log=log,
        as_text=as_text,
        think=think,
        goal=goal,
    )


def reply_text(action_text: str, think: bool = False) -> str:
    """The reply that the prompt asks for."""
    return f"<think></think><answer>{action_text}</answer>" if think else action_text
