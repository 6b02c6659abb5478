"""Generated scenes: a landscape, and things in it that never hide one another."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..hashing import digest
from .landscape import Landscape, landscape
from .painter import (
    HEIGHT,
    WHITE,
    WIDTH,
    Box,
    Paint,
    Sprite,
    figure,
    oval,
    paint,
    silhouettes,
    sprite,
)

COLOURS: dict[str, Paint] = {
    "red": (222, 44, 40),
    "yellow": (250, 208, 36),
    "blue": (36, 100, 226),
    "purple": (146, 62, 200),
    "brown": (140, 84, 44),
    "white": (244, 242, 236),
}
PAINTED = ("red", "yellow", "blue", "purple")


class Kind(NamedTuple):
    home: Literal["land", "sky", "water"]
    size: float
    colours: tuple[str, ...] = ()


KINDS = {
    "house": Kind("land", 50, PAINTED),
    "windmill": Kind("land", 60),
    "tree": Kind("land", 58),
    "pine": Kind("land", 54),
    "tent": Kind("land", 34, PAINTED),
    "car": Kind("land", 38, PAINTED),
    "tractor": Kind("land", 36, PAINTED),
    "sheep": Kind("land", 29),
    "cow": Kind("land", 33),
    "pig": Kind("land", 29),
    "horse": Kind("land", 33, ("brown", "white")),
    "hen": Kind("land", 25),
    "rabbit": Kind("land", 26),
    "mushroom": Kind("land", 23),
    "pumpkin": Kind("land", 24),
    "sailboat": Kind("water", 34, PAINTED),
    "duck": Kind("water", 20),
    "balloon": Kind("sky", 32, PAINTED),
    "kite": Kind("sky", 31, PAINTED),
    "bird": Kind("sky", 25),
    "plane": Kind("sky", 38, PAINTED),
}
# These are never asked about: a pine is a tree too, and so may a far bush be.
GREENERY = ("tree", "pine")
_SHADOW = sprite([(oval(0, 0, 0.42, 0.07), (10, 30, 20, 60))])
_TRIES = 40
_GAP = 2


class Thing(NamedTuple):
    kind: str
    colour: str | None
    sprite: Sprite
    shadow: Sprite | None
    box: Box


@dataclass(frozen=True)
class OutdoorScene:
    id: str
    land: Landscape
    things: list[Thing]

    @property
    def sprites(self) -> list[Sprite]:
        shadows = [thing.shadow for thing in self.things if thing.shadow]
        return [*self.land.sprites, *shadows, *(thing.sprite for thing in self.things)]

    def picture(self, side: int, square: bool = False) -> Image.Image:
        """With a long side of `side`. `square` keeps the middle only."""
        width = side * WIDTH // HEIGHT if square else side
        image = paint(self.sprites, 2 * width).reduce(2)
        left = (width - side) // 2
        return image.crop((left, 0, left + side, image.height)) if square else image

    def masks(self, count: int, side: int) -> list[NDArray[np.bool_]]:
        """Of the first `count` things."""
        numbers = silhouettes((thing.sprite for thing in self.things[:count]), side)
        return [numbers == number for number in range(1, count + 1)]


def kinds_at(*homes: str) -> list[str]:
    return [name for name, kind in KINDS.items() if kind.home in homes and name not in GREENERY]


def mistakable(kind: str) -> tuple[str, ...]:
    """What a question about this kind could be taken to mean."""
    birds = ("bird", "hen", "duck")
    return birds if kind in birds else (kind,)


def extras(rng: Random, on_land: int, in_sky: int, without: Sequence[str] = ()) -> list[str]:
    """Kinds to fill a scene with, the largest first."""
    chosen = rng.choices(GREENERY, k=4)
    for home, count in (("land", on_land), ("sky", in_sky), ("water", 2)):
        chosen += rng.choices([kind for kind in kinds_at(home) if kind not in without], k=count)
    return sorted(chosen, key=lambda kind: -KINDS[kind].size)


def compose(
    rng: Random, cast: Sequence[str], others: Sequence[str], zoom: float = 1
) -> OutdoorScene:
    """All of `cast` is there, smaller if it must be, and as many `others` as then find room."""
    name = digest("scene", rng.getrandbits(64), cast, others, zoom)
    rng = Random(name)
    airborne = bool(cast) and KINDS[cast[0]].home == "sky"
    land = landscape(rng, rng.uniform(160, 180) if airborne else rng.uniform(100, 130))
    things: list[Thing] = []
    while len(things) < len(cast):
        if thing := _place(rng, cast[len(things)], zoom, land, things):
            things.append(thing)
        else:
            things, zoom = [], zoom * 0.95
    for kind in others:
        if thing := _place(rng, kind, zoom, land, things):
            things.append(thing)
    return OutdoorScene(name, land, things)


def _place(
    rng: Random, name: str, zoom: float, land: Landscape, taken: list[Thing]
) -> Thing | None:
    kind = KINDS[name]
    colour = rng.choice(kind.colours) if kind.colours else None
    drawing = figure(name, COLOURS[colour] if colour else land.leaves if name == "tree" else WHITE)
    drawing = drawing.at(0, 0, zoom * kind.size * rng.uniform(0.9, 1.1) * rng.choice((-1, 1)))
    left, top, right, bottom = drawing.box
    boxes = [thing.box for thing in taken]
    for _ in range(_TRIES):
        x, y = _spot(rng, kind, land)
        near = 0.8 + 0.35 * (y - land.horizon) / (HEIGHT - land.horizon)
        scale = near if kind.home == "land" else 1
        box = x + left * scale, y + top * scale, x + right * scale, y + bottom * scale
        inside = min(box[0], box[1], WIDTH - box[2], HEIGHT - box[3]) >= _GAP
        wet = kind.home == "land" and _touch((box[0], y - 4, box[2], y), land.lake)
        if inside and not wet and not any(_touch(box, other) for other in boxes):
            shadow = _SHADOW.at(x, y, box[2] - box[0]) if kind.home == "land" else None
            return Thing(name, colour, drawing.at(x, y, scale), shadow, box)
    return None


def _spot(rng: Random, kind: Kind, land: Landscape) -> tuple[float, float]:
    if kind.home == "water":
        left, top, right, bottom = land.lake
        return rng.uniform(left + 30, right - 30), rng.uniform(top + 16, bottom - 12)
    low, high = (20, land.horizon - 24) if kind.home == "sky" else (land.horizon + 10, HEIGHT)
    return rng.uniform(0, WIDTH), rng.uniform(low, high)


def _touch(one: Box, other: Box) -> bool:
    return (
        one[0] - _GAP < other[2]
        and other[0] - _GAP < one[2]
        and one[1] - _GAP < other[3]
        and other[1] - _GAP < one[3]
    )
