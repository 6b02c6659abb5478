"""Move the Fetch arm's gripper to a marker."""

from collections.abc import Mapping
from random import Random
from typing import ClassVar

import numpy as np

from ...schemas.simulated.key import ONLY
from ..actions import Action
from ..solids.raster import Floats
from ..world import Settings
from .cameras import Camera, in_sight
from .fetch import SPREAD, FetchSettings, FetchState, FetchWorld, towards
from .simulator import GRIP, at_rest, place, rounded

_AIM = (1.3, 0.75, 0.55)


class ReachState(FetchState):
    scene = "FetchReach-v4"

    @property
    def mover(self) -> Floats:
        return self.grip


class FetchReach(FetchWorld[ReachState]):
    state_type = ReachState
    presets: ClassVar[Mapping[str, Settings]] = {ONLY: FetchSettings()}
    strategies = ("by-axis", "diagonal")

    def draw(self, rng: Random) -> ReachState | None:
        scene = ReachState.scene
        physics, camera = at_rest(scene), Camera.of_scene(_AIM, rng)
        goal = place(scene, physics, GRIP) + [rng.uniform(-SPREAD, SPREAD) for _ in range(3)]
        if not in_sight(scene, physics, camera, goal):
            return None
        return ReachState(physics=physics, goal=rounded(goal, 4), camera=camera)

    def next_action(self, state: ReachState, strategy: str) -> Action | None:
        return towards(np.subtract(state.goal, state.grip), strategy)

    def instruction(self, state: ReachState, as_text: bool) -> str:
        return self.briefing(
            f"Bring the gripper's fingers within {100 * self.settings.tolerance:g} cm of the "
            "centre of the red ball, then stop. The ball is 4 cm wide and is only a marker: things "
            "pass through it."
        )
