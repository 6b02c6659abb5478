"""Give a repainted disc of a photograph its colour back."""

import math
from collections.abc import Mapping
from functools import cache, lru_cache
from random import Random
from typing import Annotated, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from pydantic import Field, model_validator

from ...core.drawing.lettering import letter
from ..actions import Action
from ..assets import AssetSettings
from ..payloads import Payload, Whole
from ..world import Frozen, Settings
from .base import PhotoWorld, Pictured
from .embedded import Picture, opened, packed
from .parts import in_parts, shortest_turn

_SIDE, _WHEEL = 256, 100
_DISC, _RING, _AROUND = 20, 30, 38
_CANDIDATES, _REACH = 50, 10
_MOST_VARIANCE = 1500
# Below these a pixel is too grey or dark to have a hue that can be seen.
_LEAST_SATURATION, _LEAST_CHROMA = 50, 28
# So much of what lies just outside the ring must be within this gap of the answer.
_LEAST_AROUND, _NEAR = 0.6, 42
_Level = Annotated[int, Field(ge=0, le=255)]
_Place = Annotated[int, Field(ge=_RING, lt=_SIDE - _RING)]


class Tint(Frozen):
    hue: int = Field(ge=0, lt=360)
    saturation: _Level


class Repainted(Pictured):
    photo: Picture
    # The disc's column and row.
    centre: tuple[_Place, _Place]
    answer: Tint
    chosen: Tint

    @model_validator(mode="after")
    def _square(self) -> Self:
        if opened(self.photo).size != (_SIDE, _SIDE):
            raise ValueError(f"the photograph is {_SIDE} pixels square")
        return self

    @property
    def needed(self) -> tuple[int, int]:
        """The turn of hue and the change of saturation."""
        answer, chosen = self.answer, self.chosen
        return shortest_turn(answer.hue - chosen.hue), answer.saturation - chosen.saturation


class ColourSettings(AssetSettings):
    tolerance: float = Field(gt=0, le=300)


def _hsv(photo: Image.Image) -> NDArray[np.int32]:
    """With the hue in degrees."""
    levels = np.array(photo.convert("HSV"), np.int32)
    levels[..., 0] = np.rint((levels[..., 0] + 0.5) * 360 / 255) % 360
    return levels


def _hue_turned(photo: Image.Image, rng: Random) -> Image.Image:
    hue, *rest = photo.convert("HSV").split()
    turn = rng.randrange(255)
    turned = hue.point([(level + turn) % 255 for level in range(256)])
    return Image.merge("HSV", [turned, *rest]).convert("RGB")


def _from_centre(hsv: NDArray[np.int32], x: int, y: int, reach: int) -> NDArray[np.int32]:
    """How a square differs from its middle pixel. Hue goes round, so red is as flat as green."""
    gaps: NDArray[np.int32] = hsv[y - reach : y + reach + 1, x - reach : x + reach + 1] - hsv[y, x]
    gaps[..., 0] = (gaps[..., 0] + 180) % 360 - 180
    return gaps


@cache
def _outside_ring() -> NDArray[np.bool_]:
    away = np.hypot(*np.mgrid[-_AROUND : _AROUND + 1, -_AROUND : _AROUND + 1])
    return np.asarray((away > _RING) & (away <= _AROUND))


def _flat_place(hsv: NDArray[np.int32], rng: Random) -> tuple[int, int] | None:
    kept = []
    for _ in range(_CANDIDATES):
        x, y = (rng.randrange(_AROUND, _SIDE - _AROUND) for _ in range(2))
        _, saturation, value = hsv[y, x]
        if saturation < _LEAST_SATURATION or saturation * value < 255 * _LEAST_CHROMA:
            continue
        near = _from_centre(hsv, x, y, _REACH).reshape(-1, 3)
        variance = float(near.var(axis=0) @ (2, 1, 1))
        if variance > _MOST_VARIANCE or not 25 <= value + near[:, 2].mean() <= 230:
            continue
        around = _from_centre(hsv, x, y, _AROUND)[_outside_ring()]
        if (np.hypot(2 * around[:, 0], around[:, 1]) <= _NEAR).mean() >= _LEAST_AROUND:
            kept.append((round(variance, 3), x, y))
    return rng.choice(sorted(kept)[: math.ceil(len(kept) / 5)])[1:] if kept else None


class Colorization(PhotoWorld[ColourSettings, Repainted]):
    state_type = Repainted
    presets: ClassVar[Mapping[str, Settings]] = {
        "easy": ColourSettings(tolerance=84.1),
        "hard": ColourSettings(tolerance=42, max_steps=30),
    }
    strategies = ("split",)

    def draw(self, rng: Random) -> Repainted | None:
        if (photo := self._photo(rng, _SIDE, square=True)) is None:
            return None
        # A generated scene is mostly grass, and green would win without a look.
        data = packed(photo.image if self.settings.assets else _hue_turned(photo.image, rng))
        hsv = _hsv(opened(data))
        if (centre := _flat_place(hsv, rng)) is None:
            return None
        hue, saturation, _ = hsv[centre[::-1]].tolist()
        return Repainted(
            asset=photo.asset,
            photo=data,
            centre=centre,
            answer=Tint(hue=hue, saturation=saturation),
            chosen=Tint(hue=rng.randrange(360), saturation=rng.randrange(256)),
        )

    def functions(self, state: Repainted) -> Mapping[str, Payload]:
        return {"rotate": Whole(-360, 360), "saturate": Whole(-255, 255)}

    def apply(self, state: Repainted, action: Action) -> Repainted:
        hue, saturation = state.chosen.hue, state.chosen.saturation
        if action.name == "rotate":
            hue = (hue + action.payload) % 360
        else:
            saturation = min(max(saturation + action.payload, 0), 255)
        return state.model_copy(update={"chosen": Tint(hue=hue, saturation=saturation)})

    def distance(self, state: Repainted) -> float:
        turn, change = state.needed
        return math.hypot(2 * turn, change)

    def solved(self, state: Repainted) -> bool:
        return self.distance(state) <= self.settings.tolerance

    def fewest(self, state: Repainted) -> int:
        turn, change = state.needed
        both = min(2 * abs(turn), abs(change)) > self.settings.tolerance
        return 0 if self.solved(state) else 1 + both

    def plan(self, state: Repainted, strategy: str, rng: Random) -> list[Action]:
        turn, change = state.needed
        return [
            *(Action("rotate", by) for by in in_parts(turn, rng.randint(2, 4), rng)),
            *(Action("saturate", by) for by in in_parts(change, rng.randint(1, 3), rng)),
        ]

    def detour(self, state: Repainted, upcoming: Action | None, rng: Random) -> list[Action]:
        name, by = rng.choice(("rotate", "saturate")), rng.choice((-1, 1)) * rng.randint(5, 20)
        if name == "saturate" and not 0 <= state.chosen.saturation + by <= 255:
            by = -by
        return [Action(name, by), Action(name, -by)]

    def render(self, state: Repainted) -> Image.Image:
        photo, (x, y) = opened(state.photo), state.centre
        brightness = photo.crop((x - _DISC, y - _DISC, x + _DISC + 1, y + _DISC + 1))
        brightness = brightness.convert("HSV").getchannel("V")
        image = Image.new("RGB", (2 * _SIDE, _SIDE))
        image.paste(_wheel(int(np.asarray(brightness)[_DISC, _DISC])))
        image.paste(photo, (_SIDE, 0))
        pen, chosen = ImageDraw.Draw(image), state.chosen
        pen.circle((_SIDE + x, y), _RING, (128, 128, 128))
        levels = int(chosen.hue * 255 / 360), chosen.saturation
        bands = [*(Image.new("L", brightness.size, level) for level in levels), brightness]
        disc = Image.new("L", brightness.size)
        ImageDraw.Draw(disc).circle((_DISC, _DISC), _DISC, 255)
        image.paste(Image.merge("HSV", bands).convert("RGB"), (_SIDE + x - _DISC, y - _DISC), disc)
        pen.circle((_SIDE + x, y), _DISC + 1, outline="black")
        marker = _on_wheel(chosen.hue, _WHEEL * chosen.saturation / 255)
        pen.circle(marker, 8, outline="black", width=5)
        pen.circle(marker, 6, outline="white", width=2)
        return image

    def instruction(self, state: Repainted, as_text: bool) -> str:
        return (
            "On the right is an image in which the disc inside the grey ring has been repainted. "
            "Give the disc the colour that the image had at its centre, judging by what lies "
            "around the ring, then stop. The brightness is right already.\n"
            "On the left, a marker on a wheel shows the disc's present colour. Hue runs "
            "anticlockwise in degrees: 0 is red, 120 green and 240 blue. Saturation runs from 0 "
            "in the middle to 255 at the rim. You win if sqrt((2 * hue error)^2 + "
            f"(saturation error)^2) is at most {self.settings.tolerance:g}.\n\n"
            "Actions:\n"
            "- ('rotate', a) adds a to the hue, a whole number from -360 to 360.\n"
            "- ('saturate', d) adds d to the saturation, a whole number from -255 to 255. It "
            "stops at 0 and at 255.\n"
            "- ('stop', 'stop') ends the episode.\n\n"
            "For example, ('rotate', 60) turns red into yellow, and ('saturate', -40) makes the "
            "colour greyer."
        )


def _on_wheel(hue: float, radius: float) -> tuple[float, float]:
    turn = math.radians(hue)
    return _SIDE / 2 + radius * math.cos(turn), _SIDE / 2 - radius * math.sin(turn)


@lru_cache(maxsize=16)
def _wheel(brightness: int) -> Image.Image:
    down, across = np.mgrid[:_SIDE, :_SIDE] - _SIDE / 2
    away = np.hypot(down, across) / _WHEEL
    hue = np.arctan2(-down, across) / math.tau % 1
    bands = hue * 255, np.where(away > 1, 0, away * 255), np.where(away > 1, 255, brightness)
    image = Image.merge("HSV", [Image.fromarray(band.astype(np.uint8)) for band in bands])
    image = image.convert("RGB")
    for degrees in range(0, 360, 60):
        letter(image, str(degrees), _on_wheel(degrees, _WHEEL + 15), 15)
    return image
