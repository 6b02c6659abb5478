"""Carry a cube to a marker with the Fetch arm."""

import math
from collections.abc import Mapping
from random import Random
from typing import ClassVar

import numpy as np

from ...schemas.simulated.key import ONLY
from ..actions import Action
from ..payloads import Payload, Whole
from ..solids.raster import Floats
from ..world import Settings
from .cameras import Camera, in_sight
from .fetch import NEAR, SPREAD, FetchSettings, FetchState, FetchWorld, towards
from .simulator import CUBE, GRIP, at_rest, place, rounded

_AIM = (1.3, 0.75, 0.62)
# In metres, as are the next.
_LEAST_GAP, _HIGHEST = 0.1, 0.45
# The solver crosses over at this height above the cube, and goes down once it is so well aligned.
_HOVER, _ALIGNED = 0.1, 0.03
# Fingers that are between so far apart hold the cube.
_EMPTY, _SLACK = 0.035, 0.06
_OPEN, _CLOSE = Action("gripper", 0), Action("gripper", 1)
# Among the joints: the two fingers', then the cube's place and turn.
_FINGERS, _CUBE_X = slice(13, 15), 15


class PickState(FetchState):
    scene = "FetchPickAndPlace-v4"

    @property
    def mover(self) -> Floats:
        return place(self.scene, self.physics, CUBE)


class FetchPickAndPlace(FetchWorld[PickState]):
    state_type = PickState
    presets: ClassVar[Mapping[str, Settings]] = {ONLY: FetchSettings(tolerance=0.05, max_steps=30)}
    # One axis at a time is too slow for far, high goals, which would then never be drawn.
    strategies = ("diagonal", "by-axis")

    def draw(self, rng: Random) -> PickState | None:
        scene = PickState.scene
        physics, camera = at_rest(scene), Camera.of_scene(_AIM, rng)
        grip = place(scene, physics, GRIP)
        below = np.array([*grip[:2], place(scene, physics, CUBE)[2]])
        cube, goal = (
            np.add(below, [rng.uniform(-SPREAD, SPREAD), rng.uniform(-SPREAD, SPREAD), 0])
            for _ in range(2)
        )
        if rng.random() < 0.5:
            goal[2] += rng.uniform(0, _HIGHEST)
        positions = list(physics.positions)
        positions[_CUBE_X : _CUBE_X + 2] = rounded(cube[:2], 4)
        physics = physics.model_copy(update={"positions": tuple(positions)})
        seen = all(in_sight(scene, physics, camera, point) for point in (cube, goal))
        if not seen or math.dist(cube, below) < _LEAST_GAP:
            return None
        return PickState(physics=physics, goal=rounded(goal, 4), camera=camera)

    def functions(self, state: PickState) -> Mapping[str, Payload]:
        return {**super().functions(state), "gripper": Whole(0, 1)}

    def next_action(self, state: PickState, strategy: str) -> Action | None:
        cube = state.mover
        gap = cube - state.grip
        aligned = abs(gap[:2]).max() < _ALIGNED
        around = aligned and abs(gap[2]) < _ALIGNED + NEAR
        opening = sum(state.physics.positions[_FINGERS])
        if around and state.closed and opening > _EMPTY:
            return _CLOSE if opening > _SLACK else towards(np.subtract(state.goal, cube), strategy)
        if self.solved(state):
            return None
        if aligned and not state.closed:
            return towards(gap, strategy) or _CLOSE
        # From beside the cube, rise first, or the fingers would push it along.
        if not aligned and -gap[2] < _HOVER - 2 * NEAR:
            return Action("move", [0, 0, 1])
        return towards(np.add(gap, (0, 0, _HOVER)), strategy) or _OPEN

    def instruction(self, state: PickState, as_text: bool) -> str:
        return self.briefing(
            "Pick up the green cube and bring its centre within "
            f"{100 * self.settings.tolerance:g} cm of the centre of the red ball, then stop. You "
            "need not let go. The cube is 5 cm wide. The ball, on the table or in the air, is "
            "only a marker: things pass through it, and the cube can hide it.",
            "- ('gripper', g) opens the fingers if g is 0 and closes them if it is 1. They stay "
            "so until you change them, and start closed. Example: ('gripper', 0)",
        )
