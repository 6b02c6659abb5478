"""An item's world and start, and what a reply does there."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

from ...core.errors import BenchloomError, RowError
from ...core.hashing import digest
from ...schemas.release_reader import Entry
from ...schemas.simulated.key import WorldKey, world_key
from ...worlds.actions import STOP, Action
from ...worlds.episode import Episode, Step
from ...worlds.solving import solve
from ...worlds.starts import open_start
from ...worlds.tabletop.rules import PRIMITIVES
from ...worlds.tabletop.scene import Scene
from ...worlds.tabletop.world import Tabletop
from ...worlds.world import AnyWorld
from .items import NO_START
from .records import NO_ACTION
from .written_plans import Written, read_action_text, read_plan

_VERB_WORDS = 2
# "Place the ball in the box" names its target last, and "grasp the ball in the box" first.
_BEFORE_TARGET = {
    "place": re.compile(r"\b(?:in|into|inside|on top of|on|onto|at|to)\b|,", re.IGNORECASE),
    "move": re.compile(r"\b(?:to|over|above|towards?)\b", re.IGNORECASE),
}
_AFTER_TARGET = re.compile(r"\b(?:in|inside|on|from|with)\b|\(", re.IGNORECASE)


def steps_in(world: Tabletop, scene: Scene, response: str) -> list[Action | None] | None:
    """None for no plan, and for a step that names no action or no thing of this scene."""
    names = scene.task.names

    def meant(step: Written) -> Action | None:
        actions = _readings(world, scene, step)
        return next((own for own in actions if own == STOP or own.payload in names), None)

    def is_step(step: Written) -> bool:
        """A sentence is one only if its target is known, too."""
        return any(_readings(world, scene, step)) if step[1] else meant(step) is not None

    written = read_plan(response, is_step)
    return None if written is None else list(map(meant, written))


def _readings(world: Tabletop, scene: Scene, step: Written) -> Iterator[Action]:
    for name, target in [step] if step[1] else _cuts(step[0]):
        action = world.read_step(scene, name, target)
        # "Finish by closing the box" is no stop.
        if action == STOP and (step[1] or not target):
            yield action
        elif action.name in PRIMITIVES:
            if marker := _BEFORE_TARGET.get(action.name):
                target = marker.split(target)[-1]
            yield world.read_step(scene, name, _AFTER_TARGET.split(target)[0])


def _cuts(phrase: str) -> list[Written]:
    words = phrase.split()
    sizes = range(min(len(words), _VERB_WORDS), 0, -1)
    return [(" ".join(words[:size]), " ".join(words[size:])) for size in sizes]


@dataclass(frozen=True)
class Game:
    key: WorldKey
    world: AnyWorld
    start: Any

    @property
    def start_hash(self) -> str:
        return digest(self.key.start and self.key.start.model_dump())[:16]

    @property
    def fewest(self) -> int:
        return self.key.fewest or self.world.fewest(self.start)

    @property
    def desk(self) -> Tabletop:
        if not isinstance(self.world, Tabletop):
            raise RowError("no_world", f"{self.key.task} has no plans, only episodes")
        return self.world

    def solution(self) -> list[Action]:
        """With the stop."""
        if (actions := solve(self.world, self.start, Random(0))) is None:
            raise RowError("no_world", f"the solver of {self.key.task} no longer wins this start")
        return actions

    def step(self, episode: Episode, response: str, stop: str = "finished") -> Step:
        """A reply that was cut off or refused takes a step, whatever it said until then."""
        return episode.step(self._action_text(episode, response) if stop == "finished" else "")

    def _action_text(self, episode: Episode, response: str) -> str:
        text = read_action_text(response, episode.functions)
        if not isinstance(self.world, Tabletop):
            return text
        # The tabletop forgives in a turn what it forgives in a plan, but takes one action only.
        steps = self.plan_in(text if text.startswith("(") else response)
        return steps[0].text if steps and len(steps) == 1 and steps[0] else text

    def plan_in(self, response: str) -> list[Action | None] | None:
        return steps_in(self.desk, self.start, response)


def open_game(entry: Entry) -> Game:
    """Raises `RowError` for an item that cannot be played here."""
    if not (key := world_key(entry.item)) or not key.start:
        raise RowError(*NO_START.split(": "))
    try:
        return Game(key, *open_start(key.start))
    except BenchloomError as error:
        raise RowError("no_world", str(error)) from None


def step_text(step: Step) -> str:
    return step.action.text if step.action else NO_ACTION
