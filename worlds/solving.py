"""Demonstrations: a world's plan, padded to a length, and proved by replay."""

from random import Random
from typing import Any

from ..core.errors import InputError, suggestion
from .actions import STOP, Action
from .episode import clean_win
from .world import AnyWorld

_PLANS = 20
_DETOURS = 50


def solve(
    world: AnyWorld, state: Any, rng: Random, strategy: str | None = None, length: int | None = None
) -> list[Action] | None:
    """Ends in stop, which `length` counts. None if the strategy does not win within the limit."""
    strategy = strategy or world.strategies[0]
    if strategy not in world.strategies:
        raise InputError(
            f"no strategy is named {strategy!r}. {suggestion(strategy, world.strategies)}"
        )
    for attempt in range(_PLANS):
        # The last is the plan that admitted the start.
        plan = world.plan(state, strategy, rng if attempt < _PLANS - 1 else Random(0))
        if clean_win(world, state, plan):
            return [*_padded(world, state, plan, (length or 0) - 1, rng), STOP]
    return None


def _padded(
    world: AnyWorld, start: Any, plan: list[Action], size: int, rng: Random
) -> list[Action]:
    """A detour may overshoot `size`, but never the limit."""
    for _ in range(_DETOURS):
        if len(plan) >= size:
            break
        at, state = rng.randint(0, len(plan)), start
        for action in plan[:at]:
            state = world.apply(state, action)
        detour = world.detour(state, plan[at] if at < len(plan) else None, rng)
        longer = [*plan[:at], *detour, *plan[at:]]
        if detour and clean_win(world, start, longer):
            plan = longer
    return plan
