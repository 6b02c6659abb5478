"""What the written steps of a reply mean on the tabletop."""

import re
from collections.abc import Iterator

from ...worlds.actions import STOP, Action
from ...worlds.tabletop.rules import PRIMITIVES
from ...worlds.tabletop.scene import Scene
from ...worlds.tabletop.world import Tabletop
from .written_plans import Written, read_plan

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
