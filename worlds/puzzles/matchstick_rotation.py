"""Bring a stick onto a target, without knowing how far one unit moves it."""

import cmath
import math
from collections.abc import Mapping
from functools import cache
from random import Random
from typing import Annotated, ClassVar, Self

from PIL import Image, ImageDraw
from pydantic import Field, model_validator

from ...core.drawing.lettering import Colour, letter
from ..actions import Action
from ..payloads import Payload, Real, Several
from ..world import Frozen, Settings, World

_CANVAS, _LENGTH, _LARGEST_MOVE = 120, 20, 1000
# The margin shows all of a stick whose centre is on the canvas's edge.
_PIXELS, _MARGIN, _FINER = 2.8, 36, 3
_SIZE = round(_CANVAS * _PIXELS) + 2 * _MARGIN
_BLUE, _RED = (30, 90, 230), (225, 30, 30)
_COMPASS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))

Coordinate = Annotated[float, Field(ge=0, le=_CANVAS)]
# Within these, one move crosses the canvas, and one decimal is fine enough for any tolerance.
Scale = Annotated[float, Field(ge=0.2, le=5)]

_INSTRUCTION = """\
The picture shows a canvas of 120 by 120 units, with x to the right and y up. The solid blue stick \
is yours, and the dashed red one is the target. Each is 20 units long. Lay your stick on the \
target, then stop.

Actions:
- ('move', [dx, dy, angle]) shifts your stick and turns it about its centre. Each value is a \
number from -1000 to 1000. The stick shifts by dx and dy times a hidden scale, which lies between \
{low:g} and {high:g} and stays the same: watch a move to learn it. The angle is in degrees, \
counter-clockwise, and is not scaled. The stick's centre cannot leave the canvas.
- ('stop', 'stop') ends the episode. You win if the centres are then within {reach:g} units and \
the directions within {turn:g} degrees. The two ends of a stick are alike.

For example, ('move', [5, -2.5, 30]) shifts the stick right and down, and turns it by 30 degrees."""


class StickSettings(Settings):
    position_tolerance: Annotated[float, Field(ge=0.5, le=40)]
    angle_tolerance: Annotated[float, Field(ge=0.5, le=45)]
    scale: tuple[Scale, Scale] = (0.3, 3.0)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.scale[0] > self.scale[1]:
            raise ValueError("scale is the least value, then the greatest")
        return self


class Pose(Frozen):
    x: Coordinate
    y: Coordinate
    angle: Annotated[float, Field(ge=0, lt=180)]


class Sticks(Frozen):
    stick: Pose
    target: Pose
    scale: Scale

    @property
    def gap(self) -> tuple[float, float, float]:
        """From the stick to the target, with the shorter turn."""
        stick, target = self.stick, self.target
        return target.x - stick.x, target.y - stick.y, (target.angle - stick.angle + 90) % 180 - 90


class MatchstickRotation(World[StickSettings, Sticks]):
    state_type = Sticks
    presets: ClassVar[Mapping[str, Settings]] = {
        "easy": StickSettings(position_tolerance=10, angle_tolerance=15),
        "hard": StickSettings(position_tolerance=5, angle_tolerance=10, max_steps=30),
    }
    strategies = ("split", "probe")

    def draw(self, rng: Random) -> Sticks:
        scale = round(rng.uniform(*self.settings.scale), 3)
        return Sticks(stick=_random_pose(rng), target=_random_pose(rng), scale=scale)

    def functions(self, state: Sticks) -> Mapping[str, Payload]:
        return {"move": Several(*[Real(-_LARGEST_MOVE, _LARGEST_MOVE)] * 3)}

    def apply(self, state: Sticks, action: Action) -> Sticks:
        (dx, dy, turn), stick = action.payload, state.stick
        # Rounded, so that a move and its opposite give the very same state.
        pose = Pose(
            x=round(min(max(stick.x + dx * state.scale, 0), _CANVAS), 6),
            y=round(min(max(stick.y + dy * state.scale, 0), _CANVAS), 6),
            angle=round((stick.angle + turn) % 180, 6) % 180,
        )
        return state.model_copy(update={"stick": pose})

    def _errors(self, state: Sticks) -> tuple[float, float]:
        """Of position and of angle, in tolerances."""
        dx, dy, turn = state.gap
        return (
            round(math.hypot(dx, dy), 6) / self.settings.position_tolerance,
            round(abs(turn), 6) / self.settings.angle_tolerance,
        )

    def solved(self, state: Sticks) -> bool:
        return max(self._errors(state)) <= 1

    def distance(self, state: Sticks) -> float:
        return sum(self._errors(state))

    def fewest(self, state: Sticks) -> int:
        return int(not self.solved(state))

    def plan(self, state: Sticks, strategy: str, rng: Random) -> list[Action]:
        if self.solved(state):
            return []
        if strategy == "probe":
            dx, dy, _ = state.gap
            actions = [_move(*_COMPASS[round(math.atan2(dy, dx) / (math.pi / 4)) % 8], 0)] * 2
        else:
            weights = [rng.uniform(0.2, 1) for _ in range(3)]
            actions = [_towards(state, weight / sum(weights)) for weight in weights[:2]]
        for action in actions:
            state = self.apply(state, action)
        return [*actions, _towards(state, 1)]

    def detour(self, state: Sticks, upcoming: Action | None, rng: Random) -> list[Action]:
        # Towards the middle, as the edge would swallow a part of the move.
        dx = math.copysign(rng.uniform(1, 10), _CANVAS / 2 - state.stick.x)
        dy = math.copysign(rng.uniform(1, 10), _CANVAS / 2 - state.stick.y)
        turn = rng.uniform(-30, 30)
        return [_move(dx, dy, turn), _move(-dx, -dy, -turn)]

    def render(self, state: Sticks) -> Image.Image:
        image = _canvas().copy()
        _lay(image, state.stick, _BLUE, width=7, dashes=1)
        _lay(image, state.target, _RED, width=4, dashes=4)
        return image

    def instruction(self, state: Sticks, as_text: bool) -> str:
        settings = self.settings
        return _INSTRUCTION.format(
            low=settings.scale[0],
            high=settings.scale[1],
            reach=settings.position_tolerance,
            turn=settings.angle_tolerance,
        )


def _random_pose(rng: Random) -> Pose:
    x, y = (rng.randint(5 * _LENGTH, 10 * _CANVAS - 5 * _LENGTH) / 10 for _ in range(2))
    return Pose(x=x, y=y, angle=rng.randrange(1800) / 10)


def _move(*values: float) -> Action:
    # Adding 0.0 turns -0.0 into 0.0.
    return Action("move", tuple(round(value, 1) + 0.0 for value in values))


def _towards(state: Sticks, share: float) -> Action:
    dx, dy, turn = (share * part for part in state.gap)
    return _move(dx / state.scale, dy / state.scale, turn)


def _pixel(x: float, y: float) -> tuple[float, float]:
    return _MARGIN + x * _PIXELS, _MARGIN + (_CANVAS - y) * _PIXELS


@cache
def _canvas() -> Image.Image:
    image = Image.new("RGB", (_SIZE, _SIZE), "white")
    pen = ImageDraw.Draw(image)
    for at in range(0, _CANVAS + 1, 20):
        pen.line((_pixel(at, 0), _pixel(at, _CANVAS)), (215, 215, 215))
        pen.line((_pixel(0, at), _pixel(_CANVAS, at)), (215, 215, 215))
        letter(image, str(at), _pixel(at, -5), 16)
        letter(image, str(at), _pixel(-6.5, at), 16)
    pen.rectangle((_pixel(0, _CANVAS), _pixel(_CANVAS, 0)), outline=(90, 90, 90))
    return image


def _lay(image: Image.Image, pose: Pose, colour: Colour, width: int, dashes: int) -> None:
    """Drawn finer and reduced, so that a move of less than a pixel shows."""
    x, y = _pixel(pose.x, pose.y)
    left, top = int(x) - _MARGIN, int(y) - _MARGIN
    mask = Image.new("L", (2 * _MARGIN * _FINER,) * 2)
    pen, centre = ImageDraw.Draw(mask), complex(x - left, y - top) * _FINER
    whole = cmath.rect(_LENGTH * _PIXELS * _FINER, -math.radians(pose.angle))
    # A gap is half as long as a dash.
    for dash in range(dashes):
        ends = [centre + whole * ((3 * dash + end) / (3 * dashes - 1) - 0.5) for end in (0, 2)]
        pen.line([(end.real, end.imag) for end in ends], 255, width * _FINER)
    image.paste(colour, (left, top), mask.reduce(_FINER))
