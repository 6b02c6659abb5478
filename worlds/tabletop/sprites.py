"""Shaded pictures of single things. The camera has no perspective, so each is drawn only once."""

from collections.abc import Sequence
from functools import cache
from math import cos, pi, sin
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFilter

from ...core.drawing.lettering import Colour
from .scene import Build, Hue, Shape, Size

Point = tuple[float, float]
# Right, away and up, in pixels of the front plane.
Point3 = tuple[float, float, float]

PAINT: dict[Hue, Colour] = {
    "red": (218, 38, 42),
    "orange": (250, 138, 22),
    "yellow": (250, 226, 48),
    "green": (46, 166, 70),
    "blue": (44, 104, 228),
    "purple": (150, 66, 200),
}
INK = (38, 38, 44)
# A step away goes this far right and this far up in the picture.
SHEAR, RISE = 0.2, 0.7
CASE_WIDTH, CASE_DEPTH, CASE_HEIGHT = 160, 78, 36
_WIDTHS: dict[Size, int] = {"small": 25, "large": 41}
_TALLNESS: dict[Shape, float] = {"block": 0.85, "ball": 0.85, "cylinder": 1.1, "cup": 0.8}
_TOP, _FRONT, _SIDE = 1.18, 0.98, 0.74
_FINE = 3


def project(x: float, y: float, z: float = 0) -> Point:
    return x + SHEAR * y, -RISE * y - z


def lit(colour: Colour, light: float) -> Colour:
    """Darker below 1, and paler above."""
    r, g, b = (round(v * light if light <= 1 else v + (255 - v) * (light - 1)) for v in colour)
    return r, g, b


class Sprite(NamedTuple):
    image: Image.Image
    # Of the image, from the point on which the thing stands.
    corner: tuple[int, int]

    def box(self, at: Point) -> tuple[int, int, int, int]:
        left, top = round(at[0]) + self.corner[0], round(at[1]) + self.corner[1]
        return left, top, left + self.image.width, top + self.image.height

    def paste(self, onto: Image.Image, at: Point) -> None:
        onto.paste(self.image, self.box(at), self.image)


class Sketch:
    """Draws large and then shrinks, which smooths the edges. `area` is around the origin."""

    def __init__(self, area: tuple[int, int, int, int]) -> None:
        self._left, self._top, right, bottom = area
        size = (right - self._left) * _FINE, (bottom - self._top) * _FINE
        self._image = Image.new("RGBA", size)
        self._pen = ImageDraw.Draw(self._image)

    def _fine(self, points: Sequence[Point]) -> list[Point]:
        return [((x - self._left) * _FINE, (y - self._top) * _FINE) for x, y in points]

    def line(self, points: Sequence[Point], colour: Colour = INK, width: float = 1) -> None:
        self._pen.line(self._fine(points), colour, round(width * _FINE), "curve")

    def polygon(self, points: Sequence[Point], fill: Colour, edged: bool = True) -> None:
        self._pen.polygon(self._fine(points), fill)
        if edged:
            self.line([*points, points[0]])

    def oval(self, at: Point, rx: float, ry: float, fill: Colour, edged: bool = True) -> None:
        box = self._fine([(at[0] - rx, at[1] - ry), (at[0] + rx, at[1] + ry)])
        self._pen.ellipse(box, fill, INK if edged else None, _FINE)

    def face(self, corners: Sequence[Point3], fill: Colour) -> None:
        self.polygon([project(*corner) for corner in corners], fill)

    def cuboid(self, low: Point3, high: Point3, colour: Colour) -> None:
        (a, b, c), (x, y, z) = low, high
        self.face([(x, b, c), (x, y, c), (x, y, z), (x, b, z)], lit(colour, _SIDE))
        self.face([(a, b, z), (x, b, z), (x, y, z), (a, y, z)], lit(colour, _TOP))
        self.face([(a, b, c), (x, b, c), (x, b, z), (a, b, z)], lit(colour, _FRONT))

    def sprite(self) -> Sprite:
        image = self._image.reduce(_FINE)
        box = image.getbbox() or (0, 0, 1, 1)
        return Sprite(image.crop(box), (self._left + box[0], self._top + box[1]))


def extent(shape: Shape, size: Size) -> tuple[float, float]:
    """Width and height."""
    return _WIDTHS[size], _WIDTHS[size] * _TALLNESS[shape]


@cache
def thing_sprite(colour: Hue, shape: Shape, size: Size) -> Sprite:
    sketch, paint = Sketch((-36, -66, 36, 20)), PAINT[colour]
    width, height = extent(shape, size)
    r = width / 2
    if shape == "block":
        sketch.cuboid((-r * 0.92, -r * 0.8, 0), (r * 0.92, r * 0.8, height), paint)
    elif shape == "ball":
        sketch.oval((0, -r * 0.7), r * 1.06, r * 1.06, lit(paint, 0.7))
        for step in range(24):
            part = step / 24
            left, at = r * (1 - part), (-0.35 * r * part, -r * 0.7 - 0.4 * r * part)
            sketch.oval(at, left, left, lit(paint, 0.72 + 0.75 * part), edged=False)
    elif shape == "cylinder":
        _barrel(sketch, r * 0.88, r * 0.88, height, paint)
    else:
        turns = [pi * (step / 12 - 0.6) for step in range(15)]
        handle = [(r * (0.7 + 0.55 * cos(t)), -height * (0.42 + 0.32 * sin(t))) for t in turns]
        sketch.line(handle, INK, r * 0.24 + 2)
        sketch.line(handle, paint, r * 0.24)
        _barrel(sketch, r * 0.62, r * 0.9, height, paint)
        sketch.oval((0, -height), r * 0.74, r * 0.74 * RISE, lit(paint, 0.5))
    return sketch.sprite()


def _barrel(sketch: Sketch, foot: float, rim: float, height: float, paint: Colour) -> None:
    turns = [pi * step / 24 for step in range(25)]
    low = [(-foot * cos(t), foot * RISE * sin(t)) for t in turns]
    high = [(-rim * cos(t), rim * RISE * sin(t) - height) for t in turns]
    for at, turn in enumerate(turns[:-1]):
        strip = [low[at], low[at + 1], high[at + 1], high[at]]
        sketch.polygon(strip, lit(paint, 0.84 + 0.26 * cos(turn - 1)), edged=False)
    sketch.line([high[0], *low, high[-1]])
    sketch.oval((0, -height), rim + 0.5, rim * RISE + 0.5, lit(paint, _TOP))


@cache
def shadow(width: float, depth: float) -> Sprite:
    """It falls to the right, of a footprint centred on the origin."""
    reach = round(width / 2 + depth / 2) + 16
    veil = Image.new("L", (2 * reach, 2 * reach))
    x, y = width / 2, depth / 2
    corners = [project(*corner) for corner in ((-x, -y), (x, -y), (x, y), (-x, y))]
    ImageDraw.Draw(veil).polygon([(reach + a + 6, reach + b + 2) for a, b in corners], 85)
    image = Image.new("RGBA", veil.size)
    image.putalpha(veil.filter(ImageFilter.GaussianBlur(3.5)))
    return Sprite(image, (-reach, -reach))


@cache
def container_sprites(colour: Hue, build: Build, closed: bool) -> tuple[Sprite, Sprite]:
    """What is behind its contents, and what is in front. The origin is the middle of its floor."""
    area = (-100, -140, 116, 36)
    back, front, paint = Sketch(area), Sketch(area), PAINT[colour]
    x, y, z = CASE_WIDTH / 2, CASE_DEPTH / 2, CASE_HEIGHT
    if build == "drawer":
        back.cuboid((-x - 3, y, 0), (x + 3, 3 * y - 8, z + 12), paint)
        mouth = [(-x + 2, y, 3), (x - 2, y, 3), (x - 2, y, z + 6), (-x + 2, y, z + 6)]
        back.face(mouth, lit(paint, 0.3))
        if closed:
            back.cuboid((-x + 5, y - 3, 4), (x - 5, y, z + 3), paint)
        else:
            _tray(back, front, x - 3, paint)
        face = y - 3 if closed else -y
        front.cuboid((-24, face - 6, z / 2 - 4), (24, face, z / 2 + 2), (215, 218, 224))
    elif closed:
        front.cuboid((-x, -y, 0), (x, y, z), paint)
        front.cuboid((-x - 3, -y - 3, z), (x + 3, y + 3, z + 10), paint)
    else:
        back.cuboid((-x - 2, y, z), (x + 2, y + 6, z + 56), paint)
        panel = [(-x + 6, y, z + 6), (x - 6, y, z + 6), (x - 6, y, z + 49), (-x + 6, y, z + 49)]
        back.face(panel, lit(paint, 1.35))
        _tray(back, front, x, paint)
    return back.sprite(), front.sprite()


def _tray(back: Sketch, front: Sketch, x: float, paint: Colour) -> None:
    """Its lining is pale, so that an object of its own colour stands out."""
    y, z, lining = CASE_DEPTH / 2, CASE_HEIGHT - 4, (236, 232, 224)
    back.face([(-x, -y, 0), (x, -y, 0), (x, y, 0), (-x, y, 0)], lining)
    back.face([(-x, y, 0), (x, y, 0), (x, y, z), (-x, y, z)], lit(lining, 0.84))
    back.face([(-x, -y, 0), (-x, y, 0), (-x, y, z), (-x, -y, z)], lit(lining, 0.7))
    back.line([project(-x, -y, z), project(-x, y, z), project(x, y, z)], lit(paint, 0.8), 3)
    front.cuboid((x - 3, -y, 0), (x, y, z), paint)
    front.cuboid((-x, -y, 0), (x, -y + 4, z), paint)


@cache
def gripper_sprite(gap: float) -> Sprite:
    """The origin is on the rail, and the fingers are `gap` apart."""
    sketch, steel = Sketch((-44, -12, 44, 70)), (120, 128, 142)
    sketch.cuboid((-5, 0, -22), (5, 4, 0), steel)
    sketch.cuboid((-18, 0, -9), (18, 5, 6), (70, 76, 90))
    for side in (-gap / 2 - 6, gap / 2):
        sketch.cuboid((side, 0, -62), (side + 6, 5, -26), steel)
    sketch.cuboid((-gap / 2 - 8, 0, -28), (gap / 2 + 8, 5, -19), (70, 76, 90))
    return sketch.sprite()
