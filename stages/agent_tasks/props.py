"""What the scenes share. They are laid out on the painter's 400 by 300."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from PIL import Image, ImageDraw

from ...core.drawing.painter import (
    BLACK,
    WHITE,
    WIDTH,
    Box,
    Paint,
    Points,
    Sprite,
    box,
    figure,
    mix,
    oval,
    sprite,
)

SIZE = (2560, 1920)
SCALE = SIZE[0] / WIDTH
Shapes = list[tuple[Points, Paint]]
SHADE = (0, 0, 0, 50)
COLOURS: dict[str, Paint] = {
    "red": (206, 52, 46),
    "yellow": (240, 200, 50),
    "green": (56, 150, 78),
    "blue": (44, 104, 204),
    "purple": (140, 72, 186),
}
# No two could be taken for each other.
EMBLEMS = (
    "house windmill tent tree car tractor sheep cow pig horse hen rabbit mushroom pumpkin snowman "
    "sailboat balloon kite plane rocket"
).split()
_PANEL = (176, 214, 226)
_EMBLEM_PAINTS = {"tree": (58, 136, 62), "horse": (140, 84, 44)}


class Holder(NamedTuple):
    """A thing that bears a label. `phrase` fits no other in its scene."""

    noun: str
    phrase: str
    # The middle of a free square, 36 a side.
    x: float
    y: float


@dataclass
class Backdrop:
    # How a label is related to its holder.
    labelled: str = "on"
    holders: list[Holder] = field(default_factory=list)
    sprites: list[Sprite] = field(default_factory=list)
    # Pictures laid over the sprites, by their top left pixel.
    cutouts: list[tuple[Image.Image, tuple[int, int]]] = field(default_factory=list)

    def add(self, shapes: Shapes) -> None:
        self.sprites.append(sprite(shapes))

    def picture(self) -> Image.Image:
        image = Image.new("RGB", SIZE)
        # At this size, blending what is opaque would be most of a build's time.
        pens = {3: ImageDraw.Draw(image), 4: ImageDraw.Draw(image, "RGBA")}
        for one in self.sprites:
            flat = (one.corners * SCALE).ravel().tolist()
            for start, end, fill, outline in one.parts:
                pens[len(fill)].polygon(flat[start:end], fill, outline)
        for cutout, corner in self.cutouts:
            image.paste(cutout, corner, cutout)
        return image

    def mark(self, noun: str, look: tuple[str, str], left: float, y: float) -> None:
        """An emblem and the place of a label, side by side on a face that is 74 wide."""
        colour, emblem = look
        x = left + 19
        self.add([(oval(x, y, 16, 16), WHITE), (oval(x, y, 14.8, 14.8), _PANEL)])
        self.sprites.append(fitted(emblem, (x - 11, y - 11, x + 11, y + 11)))
        phrase = f"the {colour} {noun} with the {emblem} emblem"
        self.holders.append(Holder(noun, phrase, left + 55, y))


def fitted(kind: str, into: Box, main: Paint = (232, 126, 48)) -> Sprite:
    drawing = figure(kind, _EMBLEM_PAINTS.get(kind, main))
    left, top, right, bottom = drawing.box
    scale = min((into[2] - into[0]) / (right - left), (into[3] - into[1]) / (bottom - top))
    x = (into[0] + into[2] - (left + right) * scale) / 2
    return drawing.at(x, (into[1] + into[3] - (top + bottom) * scale) / 2, scale)


def looks(rng: Random) -> Iterator[tuple[str, str]]:
    """Up to 14 pairs of colour and emblem. Each part recurs, so neither alone names a holder."""
    pairs = [(c, e) for e in rng.sample(EMBLEMS, 7) for c in rng.sample(sorted(COLOURS), 2)]
    rng.shuffle(pairs)
    return iter(pairs)


def darker(colour: Paint, share: float = 0.2) -> Paint:
    return mix(colour, BLACK, share)


def lighter(colour: Paint, share: float = 0.25) -> Paint:
    return mix(colour, WHITE, share)


def framed(edges: Box, fill: Paint, rim: Paint, width: float = 1.5) -> Shapes:
    left, top, right, bottom = edges
    inner = box(left + width, top + width, right - width, bottom - width)
    return [(box(*edges), rim), (inner, fill)]


def bands(top: float, bottom: float, first: Paint, last: Paint, count: int = 12) -> Shapes:
    step = (bottom - top) / count
    return [
        (box(0, top + at * step, WIDTH, top + (at + 1) * step), mix(first, last, at / (count - 1)))
        for at in range(count)
    ]


def wheel(x: float, y: float, radius: float) -> Shapes:
    hub = radius * 0.45
    return [(oval(x, y, radius, radius), (38, 38, 43)), (oval(x, y, hub, hub), (190, 194, 202))]
