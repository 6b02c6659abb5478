"""Paint flat shapes, back to front, at any size. A scene is 400 wide and 300 high, y down."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

from .drawings import DRAWINGS

WIDTH, HEIGHT = 400, 300
# A fourth value is the opacity.
Paint = tuple[int, ...]
Points = NDArray[np.float64]
Box = tuple[float, float, float, float]
BLACK, WHITE = (0, 0, 0), (255, 255, 255)
_TURN = np.linspace(0, 2 * np.pi, 20, endpoint=False)
_CIRCLE = np.stack([np.cos(_TURN), np.sin(_TURN)], axis=1)


@dataclass(frozen=True)
class Sprite:
    """Polygons with their corners in one array, so that they move in one operation."""

    corners: Points
    # Of each polygon: where its coordinates start and end, its fill and its outline.
    parts: tuple[tuple[int, int, Paint, Paint | None], ...]

    @property
    def box(self) -> Box:
        (left, top), (right, bottom) = self.corners.min(0).tolist(), self.corners.max(0).tolist()
        return left, top, right, bottom

    def at(self, x: float, y: float, across: float, up: float | None = None) -> "Sprite":
        """Scaled, and standing on that point. A negative `across` mirrors it."""
        scale = across, abs(across) if up is None else up
        return Sprite(self.corners * scale + (x, y), self.parts)


def sprite(polygons: Sequence[tuple[Points, Paint]], outlined: bool = False) -> Sprite:
    spans = pairwise(accumulate((points.size for points, _ in polygons), initial=0))
    parts = tuple(
        (start, end, fill, mix(fill, BLACK, 0.45) if outlined else None)
        for (start, end), (_, fill) in zip(spans, polygons, strict=True)
    )
    return Sprite(np.concatenate([points for points, _ in polygons]), parts)


def mix(one: Paint, other: Paint, share: float) -> Paint:
    return tuple([round(a + (b - a) * share) for a, b in zip(one, other, strict=True)])


def polygon(*numbers: float) -> Points:
    return np.array(numbers, float).reshape(-1, 2)


def oval(x: float, y: float, rx: float, ry: float) -> Points:
    return np.asarray(_CIRCLE * (rx, ry) + (x, y))


def box(left: float, top: float, right: float, bottom: float) -> Points:
    return polygon(left, top, right, top, right, bottom, left, bottom)


def blob(*numbers: float) -> Points:
    points = polygon(*numbers)
    for _ in range(2):
        step = np.roll(points, -1, axis=0) - points
        points = np.stack([points + step / 4, points + 3 * step / 4], axis=1).reshape(-1, 2)
    return points


def _line(width: float, *numbers: float) -> Points:
    points = polygon(*numbers)
    along = np.gradient(points, axis=0)
    aside = along[:, ::-1] * (width / 2, -width / 2) / np.linalg.norm(along, axis=1, keepdims=True)
    return np.concatenate([points + aside, (points - aside)[::-1]])


@cache
def _drawing(kind: str) -> list[tuple[Points, str]]:
    shapes = {"oval": oval, "box": box, "poly": polygon, "blob": blob, "line": _line}
    parts = (part.split() for part in re.split("[;\n]", DRAWINGS[kind].strip()))
    return [
        (shapes[shape](*map(float, numbers)) * (0.01, -0.01), colour)
        for shape, colour, *numbers in parts
    ]


@lru_cache(maxsize=512)
def figure(kind: str, main: Paint = WHITE, outlined: bool = True) -> Sprite:
    """About one unit in size, standing on the origin."""
    own = {"main": main, "dark": mix(main, BLACK, 0.18), "light": mix(main, WHITE, 0.35)}
    parts = [(points, own.get(name) or ImageColor.getrgb(name)) for points, name in _drawing(kind)]
    return sprite(parts, outlined)


def paint(sprites: Iterable[Sprite], width: int, under: Image.Image | None = None) -> Image.Image:
    """Edges are hard: paint at twice the size that is needed."""
    image = under.copy() if under else Image.new("RGB", (width, width * HEIGHT // WIDTH))
    pen = ImageDraw.Draw(image, "RGBA")
    for one in sprites:
        flat = (one.corners * (width / WIDTH)).ravel().tolist()
        for start, end, fill, outline in one.parts:
            pen.polygon(flat[start:end], fill, outline)
    return image


def silhouettes(sprites: Iterable[Sprite], width: int) -> NDArray[np.uint8]:
    """For each pixel, the number from 1 of the sprite that `paint` shows there, or 0."""
    image = Image.new("L", (width, width * HEIGHT // WIDTH))
    pen = ImageDraw.Draw(image)
    for number, one in enumerate(sprites, 1):
        flat = (one.corners * (width / WIDTH)).ravel().tolist()
        for start, end, _, _ in one.parts:
            pen.polygon(flat[start:end], number)
    return np.asarray(image)
