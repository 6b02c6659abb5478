"""The rules, solvers and picture that both rotation worlds share."""

import math
import warnings
from abc import abstractmethod
from collections.abc import Mapping
from functools import lru_cache
from random import Random
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from PIL import Image
from pydantic import AfterValidator, Field
from scipy.spatial.transform import Rotation

from ...core.drawing.lettering import letter
from ...core.hashing import bytes_digest
from ...schemas.section import Count, Keyword
from ..actions import Action
from ..payloads import Payload, Real, Several
from ..world import Frozen, Settings, World
from .gizmo import draw_gizmo
from .raster import VIEW, Floats, Solid, picture

# To SciPy, lower case means about fixed axes, in this order.
_AXES = "zyx"
_PANEL, _SOLID, _GIZMO = 256, 228, 40


def _unit(values: tuple[float, ...]) -> tuple[float, ...]:
    if abs(math.hypot(*values) - 1) > 1e-3:
        raise ValueError("a pose is a quaternion of length 1")
    return values


# x, y, z, w
Quaternion = Annotated[tuple[float, ...], Field(min_length=4, max_length=4), AfterValidator(_unit)]


class RotationSettings(Settings):
    # In degrees.
    tolerance: float = Field(default=10, ge=1, le=90)
    frame: Annotated[Literal["world", "object"], Keyword] = "world"
    # How `axis-angle` divides its turn.
    parts: Annotated[Count, Field(le=20)] = 3
    split: Annotated[Literal["equal", "random"], Keyword] = "equal"


class Shape(Frozen):
    @abstractmethod
    def solid(self) -> Solid: ...


class Posed(Frozen):
    shape: Shape
    pose: Quaternion
    target: Quaternion


C = TypeVar("C", bound=RotationSettings)
S = TypeVar("S", bound=Posed)


def random_turn(rng: Random) -> Rotation:
    """Uniform over all rotations."""
    return Rotation.from_quat([rng.gauss() for _ in range(4)])


def draw_poses(rng: Random) -> tuple[Quaternion, Quaternion]:
    """A start, and its target."""
    target = random_turn(rng)
    hidden = Rotation.from_euler(_AXES, [rng.uniform(-180, 180) for _ in _AXES], degrees=True)
    return _stored(hidden * target), _stored(target)


def matrix(pose: Quaternion) -> Floats:
    return np.asarray(Rotation.from_quat(pose).as_matrix())


def _stored(turn: Rotation) -> Quaternion:
    """Rounded, so that the last bits of a host's arithmetic do not count."""
    return tuple(round(float(value), 8) + 0.0 for value in turn.as_quat(canonical=True))


def _angles(turn: Rotation) -> list[float]:
    # At a pitch of 90 degrees SciPy warns that other angles would do as well.
    with warnings.catch_warnings(action="ignore"):
        return [round(float(angle), 1) + 0.0 for angle in turn.as_euler(_AXES, degrees=True)]


def _about(axis: int, angle: float) -> Action:
    return Action("rotate", [angle if at == axis else 0.0 for at in range(3)])


@lru_cache(maxsize=16)
def solid_of(shape: Shape) -> Solid:
    return shape.solid()


@lru_cache(maxsize=16)
def _panel(shape: Shape, pose: Quaternion) -> Image.Image:
    return picture(solid_of(shape), matrix(pose), _SOLID)


class RotationWorld(World[C, S]):
    strategies = ("by-axis", "axis-angle", "rotate-then-solve")
    # What the instruction calls the solid.
    noun: str

    def functions(self, state: S) -> Mapping[str, Payload]:
        return {"rotate": Several(*[Real(-180, 180)] * 3)}

    def apply(self, state: S, action: Action) -> S:
        turn = Rotation.from_euler(_AXES, action.payload, degrees=True)
        pose = Rotation.from_quat(state.pose)
        turned = turn * pose if self.settings.frame == "world" else pose * turn
        return state.model_copy(update={"pose": _stored(turned)})

    def _needed(self, state: S) -> Rotation:
        back, target = Rotation.from_quat(state.pose).inv(), Rotation.from_quat(state.target)
        return target * back if self.settings.frame == "world" else back * target

    def distance(self, state: S) -> float:
        # Without the rounding, a miss by exactly the tolerance could fall on either side.
        return round(math.degrees(self._needed(state).magnitude()), 4)

    def solved(self, state: S) -> bool:
        return self.distance(state) <= self.settings.tolerance

    def fewest(self, state: S) -> int:
        return int(not self.solved(state))

    def plan(self, state: S, strategy: str, rng: Random) -> list[Action]:
        if strategy == "axis-angle":
            return self._in_parts(state, rng)
        angles, plan = _angles(self._needed(state)), []
        # The object's axes turn with it, which reverses the order.
        for axis in (0, 1, 2) if self.settings.frame == "world" else (2, 1, 0):
            if strategy == "rotate-then-solve":
                plan += [_about(axis, 90.0) for _ in range(4)]
            if angles[axis]:
                plan.append(_about(axis, angles[axis]))
        return plan

    def _in_parts(self, state: S, rng: Random) -> list[Action]:
        equal = self.settings.split == "equal"
        sizes = [1 if equal else rng.uniform(0.2, 1) for _ in range(self.settings.parts)]
        plan = []
        for at, size in enumerate(sizes):
            # A share of what is left, so that rounding does not add up.
            part = self._needed(state) ** (size / sum(sizes[at:]))
            plan.append(Action("rotate", _angles(part)))
            state = self.apply(state, plan[-1])
        return plan

    def detour(self, state: S, upcoming: Action | None, rng: Random) -> list[Action]:
        axis, angle = rng.randrange(3), rng.choice((-1.0, 1.0)) * rng.randint(15, 90)
        return [_about(axis, angle), _about(axis, -angle)]

    def canonical(self, state: S) -> Any:
        """Where the corners lie in both panels, whichever way round the shape is stored."""
        points = solid_of(state.shape).points
        placed = (np.rint(100 * points @ matrix(pose).T) for pose in (state.pose, state.target))
        return [bytes_digest(np.unique(at.astype(np.int8), axis=0).tobytes()) for at in placed]

    def render(self, state: S) -> Image.Image:
        image = Image.new("RGB", (2 * _PANEL, _PANEL), "white")
        for left, title, pose in ((0, "Target", state.target), (_PANEL, "Current", state.pose)):
            corner = left + (_PANEL - _SOLID) // 2, _PANEL - _SOLID - 2
            image.paste(_panel(state.shape, pose), corner)
            letter(image, title, (left + _PANEL / 2, 13), 20)
        image.paste((200, 200, 200), (_PANEL - 1, 0, _PANEL + 1, _PANEL - 2 * _GIZMO - 4))
        axes = VIEW if self.settings.frame == "world" else VIEW @ matrix(state.pose)
        draw_gizmo(image, axes, (_PANEL, _PANEL - _GIZMO - 2), _GIZMO)
        return image

    def instruction(self, state: S, as_text: bool) -> str:
        axes = (
            "The arrows show the axes, which stay fixed: z points up, x to the lower left and "
            "towards you, y to the lower right and towards you."
            if self.settings.frame == "world"
            else "The arrows show the current solid's own axes, which turn with it after each "
            "action. A thick arrow points towards you, and a thin one away."
        )
        return (
            f"The picture shows one {self.noun} twice, from the same viewpoint: the target pose "
            "on the left and the current pose on the right. Turn the current one until it is "
            f"within {self.settings.tolerance:g} degrees of the target, then stop.\n"
            f"{axes} A positive angle turns anticlockwise, as seen from the arrow's tip.\n"
            "Functions:\n"
            "- ('rotate', [yaw, pitch, roll]) turns by yaw about z, then by pitch about y, then "
            "by roll about x. Each is in degrees, from -180 to 180. "
            "Example: ('rotate', [30, 0, -45])\n"
            "- ('stop', 'stop') ends the episode."
        )
