"""A scene as the fixed camera sees it, and how much of each object shows."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from ...core.drawing.lettering import letter
from .rules import DESK, HAND, ROOM
from .scene import COLUMNS, FRAME, Container, Scene, Thing
from .sprites import (
    CASE_DEPTH,
    CASE_WIDTH,
    INK,
    Point,
    Point3,
    Sketch,
    Sprite,
    container_sprites,
    extent,
    gripper_sprite,
    project,
    shadow,
    thing_sprite,
)

# The share of an object that must show for a question to be asked about it.
LEAST_SHOWN = 0.3
# From one object in a container to the next.
SLOT = 49
WALL, WOOD = (226, 231, 238), (206, 186, 158)

_ORIGIN = (16, 446)
_COLUMN, _ROW = 88, 82
# Each row stands a little further right, so that a stack does not hide what is behind it.
_LEAN = 11
_BACK = ROOM * _ROW + 14 + CASE_DEPTH / 2
_RAIL = 10


class Layer(NamedTuple):
    name: str
    sprite: Sprite
    at: Point


def _pixel(point: Point3) -> Point:
    x, y = project(*point)
    return _ORIGIN[0] + x, _ORIGIN[1] + y


def _floor(container: Container) -> Point3:
    return (container.column + 1) * _COLUMN, _BACK, 0


def positions(scene: Scene) -> dict[str, Point3]:
    """Where each object stands that is neither held nor shut in."""
    things, supports = {thing.name: thing for thing in scene.things}, scene.supports
    floors = {container.name: _floor(container) for container in scene.containers}

    def position(thing: Thing) -> Point3:
        support, (column, row) = supports[thing.name], thing.place
        if below := things.get(support):
            x, y, z = position(below)
            return x, y, z + extent(below.shape, below.size)[1]
        if support in floors:
            x, y, _ = floors[support]
            return x + (row - 1) * SLOT - 3, y + 14, 0
        x = (column + 0.5) * _COLUMN + (row - 1) * _LEAN + thing.jitter[0]
        return x, (row + 0.5) * _ROW + (2.6 if support == DESK else 1.2) * thing.jitter[1], 0

    away = (HAND, *scene.now.closed)
    return {name: position(thing) for name, thing in things.items() if supports[name] not in away}


def layers(scene: Scene) -> list[Layer]:
    """From the back to the front."""
    standing, placed = positions(scene), []
    for thing in scene.things:
        if point := standing.get(thing.name):
            sprite = thing_sprite(thing.colour, thing.shape, thing.size)
            placed.append(((-point[1], point[2]), Layer(thing.name, sprite, _pixel(point))))
    for own in scene.containers:
        sprites = container_sprites(own.colour, own.build, own.name in scene.now.closed)
        for sprite, depth in zip(sprites, (_BACK + CASE_DEPTH, _BACK), strict=True):
            placed.append(((-depth, own.column), Layer(own.name, sprite, _pixel(_floor(own)))))
    return [layer for _, layer in sorted(placed, key=lambda pair: pair[0])]


def covers(scene: Scene) -> dict[str, dict[str, float]]:
    """For each object in sight, the share of its mask in which each thing shows, itself too."""
    drawn, names = layers(scene), scene.task.names
    # With a margin, since a very tall stack leaves the frame.
    seen = np.zeros((2 * FRAME[1], FRAME[0]), np.uint8)
    masks: dict[str, tuple[NDArray[np.uint8], NDArray[np.bool_]]] = {}
    for name, sprite, (x, y) in drawn:
        left, top, right, bottom = sprite.box((x, y + FRAME[1]))
        window = seen[top:bottom, left:right]
        mask = np.asarray(sprite.image.getchannel("A"))[:, : window.shape[1]] > 127
        window[mask] = names.index(name)
        masks[name] = window, mask
    shares = {}
    for name in masks.keys() & scene.supports.keys():
        window, mask = masks[name]
        counts = np.bincount(window[mask], minlength=len(names))
        shares[name] = dict(zip(names, (counts / counts.sum()).tolist(), strict=True))
    return dict(sorted(shares.items()))


@cache
def _desk() -> Image.Image:
    image, sketch = Image.new("RGB", FRAME, WALL), Sketch((-20, -320, 630, 40))
    sketch.cuboid((-8, -30, -10), (COLUMNS * _COLUMN + 8, _BACK + 1.5 * CASE_DEPTH, 0), WOOD)
    sketch.sprite().paste(image, _ORIGIN)
    ImageDraw.Draw(image).rectangle((-1, _RAIL - 4, FRAME[0], _RAIL + 3), (160, 166, 178), INK)
    return image


@cache
def _mat() -> Sprite:
    sketch, x, y = Sketch((-60, -180, 100, 24)), _COLUMN / 2 - 3, ROOM * _ROW
    sketch.face([(-x, 0, 0), (x, 0, 0), (x, y, 0), (-x, y, 0)], (248, 248, 246))
    sketch.face([(-x, -27, 0), (x, -27, 0), (x, 0, 0), (-x, 0, 0)], (62, 66, 78))
    return sketch.sprite()


def picture(scene: Scene) -> Image.Image:
    image, standing = _desk().copy(), positions(scene)
    for zone in scene.zones:
        middle = (zone.column + 0.5) * _COLUMN
        _mat().paste(image, _pixel((middle, 0, 0)))
        letter(image, zone.name, _pixel((middle, -14, 0)), 17, (255, 255, 255))
    for container in scene.containers:
        x, y, _ = _floor(container)
        if container.build == "drawer":
            shadow(CASE_WIDTH, CASE_DEPTH - 8).paste(image, _pixel((x, y + CASE_DEPTH - 8, 0)))
        if container.build == "box" or container.name not in scene.now.closed:
            shadow(CASE_WIDTH, CASE_DEPTH).paste(image, _pixel((x, y, 0)))
    widths = {thing.name: extent(thing.shape, thing.size)[0] for thing in scene.things}
    for name, sprite, at in layers(scene):
        if name in standing:
            # On a block, a shadow must not fall beyond the top.
            width = min(widths[name], widths.get(scene.supports[name], _COLUMN) - 16)
            shadow(0.85 * width, 0.7 * width).paste(image, at)
        sprite.paste(image, at)
    _gripper(image, scene)
    return image


def aim(scene: Scene) -> Point | None:
    """The point that the gripper's arrow touches."""
    if not scene.now.over:
        return None
    for name, sprite, at in layers(scene):
        if name == scene.now.over[-1] and name in scene.supports:
            return at[0], sprite.box(at)[1] + 7
    target = scene.now.over[0]
    for own in scene.containers:
        if own.name == target:
            x, y, _ = _floor(own)
            shut_drawer = own.build == "drawer" and target in scene.now.closed
            # On its front, by a line that passes between two slots.
            return _pixel((x - 18, y + CASE_DEPTH * (shut_drawer - 0.5), 8))
    column = next(zone.column for zone in scene.zones if zone.name == target)
    return _pixel(((column + 0.5) * _COLUMN - 30, -4, 0))


def _gripper(image: Image.Image, scene: Scene) -> None:
    """It stays up on its rail, where it hides nothing."""
    x, white = scene.gantry, (255, 255, 255)
    if point := aim(scene):
        pen, tip = ImageDraw.Draw(image), round(point[1])
        for y in range(tip - 14, _RAIL + 40, -13):
            pen.rectangle((x - 2, y - 8, x + 2, y), INK, white)
        pen.polygon([(x - 9, tip - 15), (x + 9, tip - 15), (x, tip + 1)], INK, white)
    pairs = zip(scene.things, scene.now.rests, strict=True)
    load = next((thing for thing, support in pairs if support == HAND), None)
    gap = 0.85 * extent(load.shape, load.size)[0] if load else 46
    gripper_sprite(gap).paste(image, (x, _RAIL))
    if load:
        sprite = thing_sprite(load.colour, load.shape, load.size)
        sprite.paste(image, (x, _RAIL + 32 - sprite.corner[1]))
