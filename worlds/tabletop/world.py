"""A desk with objects, containers and zones, and a gripper that must bring about a goal."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar

from PIL import Image

from ..actions import STOP, Action
from ..payloads import Payload
from ..world import Settings, World
from .layouts import TabletopSettings, disturb, draw_scene
from .picture import aim, picture
from .rules import PRIMITIVES, Goal
from .scene import Scene
from .solver import solver

RULES = """\
The picture shows a desk from the front and above.
- An object is a block, a ball, a cylinder or a cup, which has a handle. It is red, orange, \
yellow, green, blue or purple. Name it by colour and shape, as in "red ball".
- The containers stand at the back. Each is a box, which has a lid, or a drawer, which slides out \
of its case. Name it by colour and kind, as in "blue box". It holds up to 3 objects, and if it is \
closed at the start, it is empty.
- The white mats are "zone A", "zone B" and "zone C". Each holds up to 3 objects. An object is in \
a zone only if it stands on the mat itself.
- The gripper hangs from the rail at the top, with whatever it holds. A dashed arrow points to \
what it is over. It starts empty and over nothing.

There are five actions, and each has one target:
- move: takes the gripper and its load over a container, a zone, or an object that is neither held \
nor shut in. Over a container, the gripper is also over what is in it.
- grasp: picks up an object. The gripper must be empty and over it, and the object must have \
nothing on it and not be shut in.
- place: sets the load down. The gripper must be over the target, which is an open container with \
room, a zone with room, or a block that has nothing on it and is not in a container. The gripper \
is then over both the target and the object.
- open: opens a closed container. The gripper must be empty and over the container.
- close: closes an open container. The gripper must be empty and over the container.
An action whose conditions are not met changes nothing."""
_VERBS = {
    "move": "moveto, moveover, moveabove, go, goto, reach, approach",
    "grasp": "grab, grip, pick, pickup, take, lift",
    "place": "put, putdown, putin, puton, placein, placeon, placeat, setdown, drop, release",
    "open": "",
    "close": "shut",
    STOP.name: "done, finish, finished, end",
}
_VERB = {word: verb for verb, words in _VERBS.items() for word in words.split(", ") if word}
_SYNONYMS = {
    "cube": "block",
    "brick": "block",
    "sphere": "ball",
    "mug": "cup",
    "can": "cylinder",
    "bin": "box",
    "crate": "box",
    "cabinet": "drawer",
    "violet": "purple",
    "mat": "zone",
    "area": "zone",
}
# A size adds nothing to a name, which is unique without it.
_FILLER = {"the", "an", "small", "little", "large", "big"}
_FORMAT = """\
Write an action as a pair, such as ('move', 'red ball'). ('stop', 'stop') ends the episode, and \
you win if the goal then holds."""


def goal_words(goals: tuple[Goal, ...]) -> str:
    parts = [_part(goal) for goal in goals]
    return f"At the end, {', '.join(parts)}{',' * (len(parts) > 1)} and the gripper is empty."


def _part(goal: Goal) -> str:
    if goal.kind == "at":
        return f"the {goal.subject} is in {goal.target}"
    return f"the {goal.subject} is {goal.kind}" + (f" the {goal.target}" if goal.target else "")


def read_step(names: tuple[str, ...], name: str, target: str) -> Action:
    """A target that fits none of `names` is kept for the rules to refuse."""
    verb = "".join(_words(name))
    verb = _VERB.get(verb, verb)
    if verb == STOP.name:
        return STOP
    words = [_SYNONYMS.get(word, word) for word in _words(target) if word not in _FILLER]
    # "a" is an article before a name, and a zone's letter otherwise.
    if len(words) > 1 and words[0] == "a" and words[1:] != ["zone"]:
        del words[0]
    if len(words) == 1 and len(words[0]) == 1:
        words.insert(0, "zone")
    spellings = "".join(words), "".join(reversed(words))
    known = (own for own in names if "".join(_words(own)) in spellings)
    return Action(verb, next(known, " ".join(words)))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


@dataclass(frozen=True)
class _Name:
    """Any text is read: whether a thing of that name is in sight is for the rules to say."""

    known: tuple[str, ...]

    def read(self, value: object) -> str:
        if not isinstance(value, str):
            raise ValueError("a name in quotes")
        return value

    def sample(self, rng: Random) -> str:
        return rng.choice(self.known)


class Tabletop(World[TabletopSettings, Scene]):
    state_type = Scene
    presets: ClassVar[Mapping[str, Settings]] = {
        "easy": TabletopSettings(actions=(4, 6)),
        "medium": TabletopSettings(actions=(7, 12)),
        "hard": TabletopSettings(actions=(13, 20)),
    }
    free_stop = True

    def draw(self, rng: Random) -> Scene | None:
        # Otherwise the tiers would share a seed's layout.
        rng = Random(f"{self.settings.actions} {rng.random()}")
        scene = draw_scene(self.settings, rng)
        return disturb(scene, rng) if scene and self.settings.disturbed else scene

    def functions(self, state: Scene) -> Mapping[str, Payload]:
        return dict.fromkeys(PRIMITIVES, _Name(state.task.names))

    def apply(self, state: Scene, action: Action) -> Scene:
        after = state.after(action)
        point = aim(after)
        return after.model_copy(update={"gantry": round(point[0])}) if point else after

    def solved(self, state: Scene) -> bool:
        return state.task.solved(state.now)

    def fewest(self, state: Scene) -> int:
        return solver(state.task).fewest(state.now)

    def distance(self, state: Scene) -> float:
        return self.fewest(state)

    def limit(self, start: Scene) -> int:
        own = self.settings
        return min(own.limit_factor * self.fewest(start) + own.limit_slack, own.max_steps)

    def plan(self, state: Scene, strategy: str, rng: Random) -> list[Action]:
        return list(next(solver(state.task).plans(state.now)))

    def shortest_plans(self, state: Scene) -> list[list[Action]]:
        """All of them. The first is the reference plan."""
        return [list(plan) for plan in solver(state.task).plans(state.now)]

    def detour(self, state: Scene, upcoming: Action | None, rng: Random) -> list[Action]:
        away = Action("move", rng.choice((*state.task.containers, *state.task.zones)))
        if upcoming is None or upcoming.name == "move":
            return [away]
        return [away, Action("move", upcoming.payload)]

    def canonical(self, state: Scene) -> Any:
        calm = {"now": state.now._replace(slip=None), "landing": None}
        return super().canonical(state.model_copy(update=calm))

    def render(self, state: Scene) -> Image.Image:
        return picture(state)

    def goal(self, state: Scene) -> str:
        return goal_words(state.goals)

    def rules(self, state: Scene) -> str:
        """The same on both tracks: a player has to notice a drop unwarned."""
        return RULES

    def instruction(self, state: Scene, as_text: bool) -> str:
        return f"{self.rules(state)}\n\nGoal: {self.goal(state)}\n\n{_FORMAT}"

    def read_step(self, state: Scene, name: str, target: str) -> Action:
        """Forgives case, spacing, articles and synonyms. The action may still be illegal."""
        return read_step(state.task.names, name, target)
