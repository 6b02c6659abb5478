"""Ask for a whole plan at once, and score it."""

import json
from collections.abc import Sequence

import numpy as np

from ...prompts.library import Prompts
from ...schemas.simulated.settings import PlanPrompt
from ...worlds.actions import STOP, Action, InvalidActionError
from ..outcomes import Outcome
from .games import Game
from .records import PlanCause, PlanResult


def plan_prompt(prompts: Prompts, game: Game, goal: str, variant: PlanPrompt) -> str:
    return prompts.render(
        "play_plan", rules=game.desk.rules(game.start), goal=goal, variant=variant
    )


def plan_reply(actions: Sequence[Action]) -> str:
    """The reply that the standard prompt asks for."""
    steps = [{"action": own.name, "target": own.payload} for own in actions if own != STOP]
    return json.dumps({"actions": steps})


def plan_outcome(game: Game, response: str) -> Outcome:
    if (steps := game.plan_in(response)) is None:
        return Outcome("unparsed", 0.0, detail="format_error", result=PlanResult("format_error"))
    steps = steps[: steps.index(STOP)] if STOP in steps else steps
    cause = _replayed(game, steps)
    score = edit_score(steps, game.desk.shortest_plans(game.start))
    return Outcome("scored", score, json.dumps(steps), cause, result=PlanResult(cause))


def edit_score(steps: Sequence[Action | None], shortest: Sequence[Sequence[Action]]) -> float:
    """One minus the Levenshtein distance to the nearest of `shortest`, over the longer length."""
    codes: dict[Action | None, int] = {}
    plans = np.array([[codes.setdefault(own, len(codes)) for own in plan] for plan in shortest])
    places = np.arange(plans.shape[1] + 1)
    # A row for each plan: the distance of the steps so far from each of its beginnings.
    distances = np.tile(places, (len(plans), 1))
    for step in steps:
        replaced = distances[:, :-1] + (plans != codes.get(step, -1))
        distances += 1
        distances[:, 1:] = np.minimum(distances[:, 1:], replaced)
        distances = np.minimum.accumulate(distances - places, axis=1) + places
    return 1 - int(distances[:, -1].min()) / max(len(steps), int(places[-1]))


def _replayed(game: Game, steps: Sequence[Action | None]) -> PlanCause | None:
    state = game.start
    for step in steps:
        if step is None:
            return "unknown_step"
        try:
            state = game.world.apply(state, step)
        except InvalidActionError:
            return "illegal_step"
    return None if game.world.solved(state) else "goal_missed"
