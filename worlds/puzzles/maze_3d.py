"""A maze seen from inside."""

from collections.abc import Mapping
from functools import cache
from random import Random
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import Field, model_validator

from ..actions import Action
from ..payloads import Payload, Whole
from ..world import Settings, World
from .mazes import WALL, Cell, Maze, MazeSettings, Rows, cells_away, draw_maze, openings, route
from .memory import forget, remembered

# The view up a maze's plan. Lengths are in cells, and the eye is half a cell high.
Floats = NDArray[np.float64]
_SIZE = 336
# The eye is this far behind its cell's centre, so that the ways out of that cell are in view.
_BEHIND = 0.4
_BALL_RADIUS = 0.15
_TEXELS = 128
# Right or down for each cell ahead, by pixel. The view is 90° wide.
_SLOPES = (np.arange(_SIZE) + 0.5) / (_SIZE / 2) - 1
_LEFT, _RIGHT, _AROUND = 1, 2, 3
_QUARTERS_LEFT = {_LEFT: 1, _AROUND: 2, _RIGHT: 3}
_TURN_BY = {quarters: turn for turn, quarters in _QUARTERS_LEFT.items()}
_INSTRUCTION = """\
You are inside a maze of {inner} by {inner} square cells, some of which are brick walls. The \
picture is what you see ahead. Each floor tile is one cell, and the nearest tile is the one you \
stand on. You start in a corner, and a red ball floats in the opposite corner. Walk into the \
ball's cell, then stop. You are there when the ball is over your own tile and is more than a third \
as wide as the picture.

Actions:
- ('move', 0) takes you one cell forward. You cannot enter a wall.
- ('turn', t) turns you on the spot: t is 1 for a quarter turn left, 2 for a quarter turn right \
and 3 for a half turn.
- ('stop', 'stop') ends the episode. You win if you are then in the ball's cell.

For example, ('turn', 2) makes you face what was on your right."""


class Plan(NamedTuple):
    rows: Rows
    agent: Cell
    goal: Cell


def view(plan: Plan) -> Image.Image:
    depth, along, facing = _cast(plan)
    # Each column of pixels shows one column of the texture, under one light.
    light = _light(depth) * np.where(facing, 1, 0.72)
    strips = (_bricks()[:, (along * _TEXELS).astype(int) % _TEXELS] * light[:, None]).astype("u1")
    height = 0.5 + _SLOPES[:, None] * depth
    texel = (height * _TEXELS).astype(int).clip(0, _TEXELS - 1)
    walls = Image.fromarray(strips.reshape(-1, 3).take(texel * _SIZE + np.arange(_SIZE), axis=0))
    image = Image.composite(walls, _hall(), Image.fromarray((height >= 0) & (height <= 1)))
    ahead = plan.agent[0] - plan.goal[0] + _BEHIND
    if ahead > 0:
        ball, outline = _ball(plan.goal[1] - plan.agent[1], ahead)
        image.paste(ball, mask=Image.fromarray(outline & (depth > ahead)))
    return image


def _cast(plan: Plan) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """For each column's nearest wall: its depth, the place along it, and if it faces the eye."""
    walls = np.array([[mark == WALL for mark in row] for row in plan.rows])
    side, slopes = len(walls), _SLOPES[:, None]
    # A ray enters a cell across one of the lines ahead, or across one of those to its side.
    count = np.arange(1, side)
    ahead_depth = np.broadcast_to(count - 0.5 + _BEHIND, (_SIZE, side - 1))
    side_depth = (count - 0.5) / np.abs(slopes)
    ahead = np.hstack([np.broadcast_to(count, side_depth.shape), np.rint(side_depth - _BEHIND)])
    right = np.hstack([np.rint(ahead_depth * slopes), count * np.sign(slopes)])
    rows = (plan.agent[0] - ahead).clip(0, side - 1).astype(int)
    columns = (plan.agent[1] + right).clip(0, side - 1).astype(int)
    depths = np.where(walls[rows, columns], np.hstack([ahead_depth, side_depth]), np.inf)
    depth, facing = depths.min(axis=1), depths.argmin(axis=1) < side - 1
    return depth, np.where(facing, depth * _SLOPES, depth - _BEHIND) % 1, facing


def _light(depth: Floats) -> Floats:
    return 1 / (0.92 + 0.1 * depth)


@cache
def _bricks() -> Floats:
    rng, course = Random(0), _TEXELS // 8
    texture = np.full((_TEXELS, _TEXELS, 3), (150.0, 138.0, 118.0))
    for row in range(8):
        strip = texture[row * course : (row + 1) * course]
        for left in range(0, _TEXELS, 2 * course):
            shade = rng.uniform(0.86, 1.04)
            strip[2:, left + 2 : left + 2 * course] = np.multiply((226, 196, 140), shade)
        strip[:] = np.roll(strip, row % 2 * course, axis=1)
    return texture


@cache
def _hall() -> Image.Image:
    """Floor and ceiling, which look alike from every cell."""
    depth = np.broadcast_to(0.5 / np.abs(_SLOPES[:, None]), (_SIZE, _SIZE))
    ahead, right = depth - _BEHIND, depth * _SLOPES
    off_centre = np.maximum(np.abs(ahead - np.rint(ahead)), np.abs(right - np.rint(right)))
    colour = np.where(_SLOPES[:, None, None] > 0, (120, 150, 165), (232, 236, 240))
    shade = np.where(off_centre > 0.47, 0.5, 1) * _light(depth)
    return Image.fromarray((colour * shade[..., None]).astype("u1"))


@remembered(32)
def _ball(right: int, ahead: float) -> tuple[Image.Image, NDArray[np.bool_]]:
    across, down = _SLOPES[None, :], _SLOPES[:, None]
    # How near each ray passes to the centre, squared, in radii.
    along = (across * right + ahead) ** 2 / (across**2 + down**2 + 1)
    miss = (right**2 + ahead**2 - along) / _BALL_RADIUS**2
    shade = 0.6 + 0.4 * np.sqrt((1 - miss).clip(0))
    return Image.fromarray((shade[..., None] * (245, 25, 25)).astype("u1")), miss < 1


class Walker(Maze):
    # An index of DIRECTIONS.
    heading: Annotated[int, Field(ge=0, le=3)]

    @model_validator(mode="after")
    def _has_one_way(self) -> Self:
        """With a loop, the way with the fewest cells might not need the fewest actions."""
        cells = cells_away(self.rows, self.goal)
        if sum(len(openings(self.rows, cell)) for cell in cells) != 2 * (len(cells) - 1):
            raise ValueError("the maze has a loop")
        return self


class Maze3D(World[MazeSettings, Walker]):
    state_type = Walker
    presets: ClassVar[Mapping[str, Settings]] = {
        "easy": MazeSettings(side=7, max_moves=17),
        "hard": MazeSettings(side=9, min_moves=18, max_moves=27, max_steps=30),
    }

    def draw(self, rng: Random) -> Walker | None:
        forget()
        # From a corner, the wall cell diagonally next to it always hides the goal.
        maze = draw_maze(self.settings.side, rng)
        state = Walker(**dict(maze), heading=rng.choice(openings(maze.rows, maze.agent)))
        return state if self.fewest(state) in self.settings.lengths else None

    def functions(self, state: Walker) -> Mapping[str, Payload]:
        return {"move": Whole(0, 0), "turn": Whole(1, 3)}

    def apply(self, state: Walker, action: Action) -> Walker:
        if action.name == "move":
            return state.walked(state.heading)
        heading = (state.heading + _QUARTERS_LEFT[action.payload]) % 4
        return state.model_copy(update={"heading": heading})

    def solved(self, state: Walker) -> bool:
        return state.agent == state.goal

    def distance(self, state: Walker) -> float:
        return self.fewest(state)

    def plan(self, state: Walker, strategy: str, rng: Random) -> list[Action]:
        actions, heading = [], state.heading
        for direction in route(state):
            if direction != heading:
                actions.append(Action("turn", _TURN_BY[(direction - heading) % 4]))
            actions.append(Action("move", 0))
            heading = direction
        return actions

    def detour(self, state: Walker, upcoming: Action | None, rng: Random) -> list[Action]:
        return [Action("turn", _LEFT), Action("turn", _RIGHT)]

    def canonical(self, state: Walker) -> Any:
        """From inside, a maze looks the same however it lies on the map."""
        return min(_turned(state, heading) for heading in range(4))

    def render(self, state: Walker) -> Image.Image:
        return view(_turned(state, state.heading))

    def instruction(self, state: Walker, as_text: bool) -> str:
        return _INSTRUCTION.format(inner=len(state.rows) - 2)


def _turned(maze: Maze, heading: int) -> Plan:
    """The plan, turned until `heading` points up."""
    rows, agent, goal, last = maze.rows, maze.agent, maze.goal, len(maze.rows) - 1
    for _ in range((heading - 1) % 4):
        rows = tuple(map("".join, zip(*reversed(rows), strict=True)))
        agent, goal = (agent[1], last - agent[0]), (goal[1], last - goal[0])
    return Plan(rows, agent, goal)
