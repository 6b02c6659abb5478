"""Turn a round cut of a photograph back to how it was."""

from collections.abc import Mapping
from functools import cache
from random import Random
from typing import ClassVar

from PIL import Image, ImageDraw
from pydantic import Field

from ...core.drawing.lettering import letter
from ..actions import Action
from ..assets import AssetSettings
from ..payloads import Payload, Whole
from ..world import Settings
from .base import PhotoWorld, Pictured
from .embedded import Picture, opened, packed
from .looks import symmetric
from .parts import in_parts, shortest_turn

_SIDE, _MARGIN, _TITLE = 128, 6, 22


class Turned(Pictured):
    photo: Picture
    # Clockwise from the original.
    angle: int = Field(ge=0, lt=360)


class TurnSettings(AssetSettings):
    tolerance: int = Field(ge=0, le=90)
    # How many turns the solver makes; from 2 to 4 at random if left out.
    parts: int | None = Field(default=None, ge=1, le=180)


class PhotoRotation(PhotoWorld[TurnSettings, Turned]):
    state_type = Turned
    presets: ClassVar[Mapping[str, Settings]] = {
        "easy": TurnSettings(tolerance=10),
        "hard": TurnSettings(tolerance=5, max_steps=30),
    }

    def draw(self, rng: Random) -> Turned | None:
        tolerance = self.settings.tolerance
        photo = self._photo(rng, _SIDE, square=True)
        if photo is None or symmetric(photo.image, tolerance):
            return None
        angle = rng.randrange(tolerance + 1, 360 - tolerance)
        return Turned(asset=photo.asset, photo=packed(photo.image), angle=angle)

    def functions(self, state: Turned) -> Mapping[str, Payload]:
        return {"rotate": Whole(-180, 180)}

    def apply(self, state: Turned, action: Action) -> Turned:
        return state.model_copy(update={"angle": (state.angle + action.payload) % 360})

    def distance(self, state: Turned) -> float:
        return abs(shortest_turn(state.angle))

    def solved(self, state: Turned) -> bool:
        return self.distance(state) <= self.settings.tolerance

    def fewest(self, state: Turned) -> int:
        return int(not self.solved(state))

    def plan(self, state: Turned, strategy: str, rng: Random) -> list[Action]:
        count = self.settings.parts or rng.randint(2, 4)
        return [Action("rotate", by) for by in in_parts(shortest_turn(-state.angle), count, rng)]

    def detour(self, state: Turned, upcoming: Action | None, rng: Random) -> list[Action]:
        angle = rng.choice((-1, 1)) * rng.randint(10, 60)
        return [Action("rotate", angle), Action("rotate", -angle)]

    def render(self, state: Turned) -> Image.Image:
        panel = _SIDE + 2 * _MARGIN
        image = Image.new("RGB", (2 * panel, _TITLE + _SIDE + _MARGIN), "white")
        for left, title, angle in ((0, "Target", 0), (panel, "Current", state.angle)):
            turned = opened(state.photo).resize(_disc().size)
            turned = turned.rotate(-angle, Image.Resampling.BICUBIC)
            image.paste(turned, (left + _MARGIN, _TITLE), _disc())
            letter(image, title, (left + panel / 2, _TITLE / 2), 14)
        return image

    def instruction(self, state: Turned, as_text: bool) -> str:
        return (
            "The picture shows one round cut of an image twice: the target on the left, and on "
            "the right a copy that has been turned. Turn the right one until it is within "
            f"{self.settings.tolerance} degrees of the target, then stop.\n\n"
            "Actions:\n"
            "- ('rotate', a) turns the right one by a degrees, a whole number from -180 to 180. "
            "Positive is clockwise.\n"
            "- ('stop', 'stop') ends the episode.\n\n"
            "For example, ('rotate', -30) turns it 30 degrees anticlockwise."
        )


@cache
def _disc() -> Image.Image:
    """A pixel short of the square, whose corners would otherwise show the turn."""
    large = Image.new("L", (4 * _SIDE, 4 * _SIDE))
    ImageDraw.Draw(large).ellipse((4, 4, 4 * _SIDE - 5, 4 * _SIDE - 5), 255)
    return large.reduce(4)
