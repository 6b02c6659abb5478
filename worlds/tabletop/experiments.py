"""The pictures of the reasoning questions: a ramp, a cascade of shelves, and boxes that close."""

from collections.abc import Mapping, Sequence
from math import atan, cos, degrees, hypot, radians, sin, tan
from typing import NamedTuple

from PIL import Image, ImageDraw

from ...core.drawing.lettering import Colour, letter
from .picture import SLOT, WALL, WOOD
from .scene import FRAME, Hue, Thing
from .sprites import (
    CASE_DEPTH,
    CASE_WIDTH,
    INK,
    PAINT,
    Point,
    Sketch,
    container_sprites,
    lit,
    project,
    shadow,
    thing_sprite,
)

_DESK_EDGE, _GROUND = 380, 425
_WATER, _STEEL, _PLANK = (70, 175, 240), (130, 138, 150), (150, 104, 62)


class Ramp(NamedTuple):
    # Height over base.
    slope: float
    # The base in centimetres, if it is shown with the height; if not, the angle is.
    run: int | None
    friction: float
    kilograms: int
    # Of the block and the ramp.
    colours: tuple[Hue, ...]
    falls_left: bool
    # How far up the block is, as a share of the way.
    along: float


class Cascade(NamedTuple):
    # By level from the top, in degrees; positive where the right end is the lower.
    tilts: Sequence[Sequence[float]]
    cups: Sequence[Hue]
    # From a shelf's middle to that of the shelf below its end, in pixels.
    reach: float
    # From 0 to 1, across the room that is left in the frame.
    shift: float


class Boxes(NamedTuple):
    # Both from the left.
    before: Mapping[Hue, Sequence[Thing]]
    after: Sequence[Hue]


def _room() -> Image.Image:
    image = Image.new("RGB", FRAME, WALL)
    ImageDraw.Draw(image).rectangle((-1, _DESK_EDGE, *FRAME), lit(WOOD, 1.18), INK)
    return image


def _prism(sketch: Sketch, outline: Sequence[Point], depth: float, colour: Colour) -> None:
    """`outline` is its front, as right and up, and runs anticlockwise."""
    ahead = project(0, 1)
    for (x, z), (to_x, to_z) in zip(outline, [*outline[1:], outline[0]], strict=True):
        outward = to_z - z, x - to_x
        if outward[0] * ahead[0] - outward[1] * ahead[1] > 0:
            light = 0.92 + 0.3 * (outward[1] - 0.5 * outward[0]) / hypot(*outward)
            corners = [(x, 0, z), (to_x, 0, to_z), (to_x, depth, to_z), (x, depth, z)]
            sketch.face(corners, lit(colour, light))
    sketch.face([(x, 0, z) for x, z in outline], colour)


def ramp_picture(ramp: Ramp) -> Image.Image:
    image, angle = _room(), atan(ramp.slope)
    length = min(400, 265 / ramp.slope)
    height, up = length * ramp.slope, 1 if ramp.falls_left else -1
    foot = FRAME[0] / 2 - up * length / 2

    def solid(outline: list[Point], depth: float, colour: Colour) -> None:
        _prism(sketch, [(up * x, z) for x, z in outline][::up], depth, colour)

    sketch = Sketch((-20, -360, 440, 4) if ramp.falls_left else (-420, -360, 40, 4))
    solid([(0, 0), (length, 0), (length, height)], 50, lit(PAINT[ramp.colours[1]], 1.55))
    start = ramp.along * hypot(length, height) - 40
    block = [
        (a * cos(angle) - b * sin(angle), a * sin(angle) + b * cos(angle))
        for a, b in ((start, 0), (start + 84, 0), (start + 84, 42), (start, 42))
    ]
    solid(block, 36, PAINT[ramp.colours[0]])
    if not ramp.run:
        arc = [angle * step / 12 for step in range(13)]
        sketch.line([(up * 70 * cos(turn), -70 * sin(turn)) for turn in arc], width=2)
    sketch.sprite().paste(image, (foot, _GROUND))

    if ramp.run:
        letter(image, f"base {ramp.run} cm", (FRAME[0] / 2, _GROUND + 20), 22, INK)
        beside = foot + up * (length + 52)
        letter(image, "height", (beside, _GROUND - height / 2 - 26), 22, INK)
        letter(image, f"{round(ramp.slope * ramp.run)} cm", (beside, _GROUND - height / 2), 22, INK)
    else:
        inside = foot + up * 104 * cos(angle / 2), _GROUND - 104 * sin(angle / 2)
        letter(image, f"{degrees(angle):.0f}°", inside, 24, INK)
    corner = FRAME[0] / 2 - up * 170
    letter(image, f"friction coefficient {ramp.friction:.2f}", (corner, 32), 22, INK)
    letter(image, f"block's mass {ramp.kilograms} kg", (corner, 62), 22, INK)
    return image


def cascade_picture(cascade: Cascade) -> Image.Image:
    image, levels, reach = _room(), len(cascade.tilts), cascade.reach
    middle = FRAME[0] / 2 + (cascade.shift - 0.5) * (FRAME[0] - 2 * levels * reach - 110)
    drop, half = 296 / levels, reach - 9
    top = 46 + drop / 2
    for level, row in enumerate(cascade.tilts):
        for at, tilt in enumerate(row):
            sketch, fall = Sketch((-90, -50, 90, 44)), half * tan(radians(tilt))
            ends = [(-half, fall - 8), (half, -fall - 8), (half, -fall), (-half, fall)]
            _prism(sketch, ends, 14, _PLANK)
            sketch.sprite().paste(image, (middle + (2 * at - level) * reach, top + level * drop))
    for at, hue in enumerate(cascade.cups):
        # A cup stands under the ends of the last shelves, on either side of it.
        inward = 9 * ((at == 0) - (at == levels))
        place = middle + (2 * at - levels) * reach + inward, _GROUND + 4
        shadow(30, 26).paste(image, place)
        thing_sprite(hue, "cup", "large").paste(image, place)
    pen = ImageDraw.Draw(image)
    pen.rectangle((middle - 3, 30, middle + 3, top - 5), _WATER)
    pen.ellipse((middle - 8, top - 10, middle + 8, top - 1), _WATER)
    pen.rectangle((middle - 9, -1, middle + 9, 24), _STEEL, INK)
    pen.rectangle((middle - 13, 24, middle + 13, 32), _STEEL, INK)
    return image


def boxes_picture(boxes: Boxes) -> Image.Image:
    pitch, panel = CASE_WIDTH + 26, FRAME[1] // 2
    image = Image.new("RGB", (len(boxes.after) * pitch + 24, FRAME[1]), WALL)
    for top, title, hues in ((0, "before", boxes.before), (panel, "after", boxes.after)):
        pen = ImageDraw.Draw(image)
        pen.rectangle((-1, top + 120, image.width, top + panel), lit(WOOD, 1.18), INK)
        pen.line((0, panel, image.width, panel), INK, 5)
        letter(image, title, (image.width / 2, top + 24), 26, INK)
        for at, hue in enumerate(hues):
            x, y = 10 + (at + 0.5) * pitch, top + 180
            back, front = container_sprites(hue, "box", title == "after")
            shadow(CASE_WIDTH, CASE_DEPTH).paste(image, (x, y))
            back.paste(image, (x, y))
            inside = boxes.before[hue] if title == "before" else ()
            for slot, thing in enumerate(inside):
                across, up = project((slot - (len(inside) - 1) / 2) * SLOT - 3, 14)
                thing_sprite(thing.colour, thing.shape, thing.size).paste(
                    image, (x + across, y + up)
                )
            front.paste(image, (x, y))
    return image
