"""A generated backdrop: sky, mountains, fields and a lake, with nothing in it that is counted."""

import math
from dataclasses import dataclass
from itertools import pairwise
from random import Random

import numpy as np

from .painter import (
    BLACK,
    HEIGHT,
    WHITE,
    WIDTH,
    Box,
    Paint,
    Points,
    Sprite,
    blob,
    box,
    figure,
    mix,
    oval,
    polygon,
    sprite,
)

# The top of the sky, its foot, and the clouds.
_SKIES = (
    ((44, 116, 214), (176, 220, 246), (255, 255, 255)),
    ((40, 160, 196), (206, 240, 230), (255, 255, 255)),
    ((104, 84, 186), (255, 186, 140), (255, 226, 222)),
    ((216, 96, 128), (255, 212, 130), (255, 236, 214)),
    ((226, 130, 70), (255, 232, 160), (255, 244, 224)),
    ((150, 96, 196), (250, 190, 214), (255, 236, 244)),
)
_ROCKS = ((92, 104, 150), (128, 98, 138), (150, 104, 88), (78, 120, 132))
_GRASSES = ((104, 176, 76), (140, 184, 70), (78, 164, 104), (186, 176, 78))
_CROPS = ((226, 188, 78), (158, 124, 204), (166, 112, 70), (208, 100, 92), (214, 128, 176))
_LEAVES = ((58, 136, 62), (84, 148, 52), (206, 128, 44), (44, 124, 88))
_PETALS = (WHITE, (255, 226, 92), (246, 150, 190), (150, 170, 250))
_ACROSS = np.linspace(0, WIDTH, 26)


@dataclass(frozen=True)
class Landscape:
    sprites: list[Sprite]
    # Land lies below this, and sky or mountains above.
    horizon: float
    lake: Box
    leaves: Paint


def landscape(rng: Random, horizon: float) -> Landscape:
    top, haze, cloud = rng.choice(_SKIES)
    grass, leaves = rng.choice(_GRASSES), rng.choice(_LEAVES)
    x, y = rng.uniform(50, 350), rng.uniform(horizon + 50, HEIGHT - 30)
    rx, ry = rng.uniform(52, 80), rng.uniform(22, 30)
    sprites = [
        *_sky(rng, horizon, top, haze, cloud),
        _mountains(rng, horizon, haze),
        *_hills(rng, horizon, mix(grass, haze, 0.3), leaves),
        _fields(rng, horizon, grass),
        *_undergrowth(rng, horizon, grass),
        _lake(rng, x, y, rx, ry, mix((44, 140, 206), top, 0.2)),
    ]
    return Landscape(sprites, horizon, (x - rx, y - ry, x + rx, y + ry), leaves)


def _sky(rng: Random, horizon: float, top: Paint, haze: Paint, cloud: Paint) -> list[Sprite]:
    levels = range(0, round(horizon) + 8, 3)
    shapes = [(box(0, y, WIDTH, y + 3), mix(top, haze, y / levels.stop)) for y in levels]
    x, y = rng.uniform(30, 370), rng.uniform(20, horizon / 2)
    shapes += [(oval(x, y, glow, glow), (255, 246, 200, 44)) for glow in (34, 26, 20)]
    shapes.append((oval(x, y, 14, 14), (255, 240, 160)))
    clouds = [
        figure("cloud", cloud, False).at(
            left + rng.uniform(0, 80), rng.uniform(18, horizon * 0.6), _facing(rng, 36, 84)
        )
        for left in range(0, WIDTH, 80)
    ]
    return [sprite(shapes), *clouds]


def _mountains(rng: Random, horizon: float, haze: Paint) -> Sprite:
    rock, foot = rng.choice(_ROCKS), horizon + 8
    shapes: list[tuple[Points, Paint]] = []
    for mist, tallest in ((0.5, 0.66), (0.15, 0.48)):
        lit = mix(rock, haze, mist)
        for left in rng.sample(range(-20, WIDTH, 105), 4):
            x, rise = left + rng.uniform(0, 105), horizon * tallest * rng.uniform(0.55, 1)
            peak, half, bend = foot - rise, rise * rng.uniform(1.1, 1.6), rng.uniform(-0.1, 0.2)
            place, scale = np.array([x, peak]), (half, rise)
            snow = polygon(0, 0, 0.3, 0.3, 0.14, 0.24, 0.05, 0.36, -0.08, 0.23, -0.27, 0.27)
            shade = polygon(0, 0, 1, 1, 0.25, 1, bend, 0.66, 0.12, 0.4)
            shapes += [
                (polygon(0, 0, 1, 1, -1, 1) * scale + place, lit),
                (snow * scale + place, mix(WHITE, haze, mist / 2)),
                (shade * scale + place, (20, 20, 70, 46)),
            ]
    return sprite(shapes)


def _wave(rng: Random, level: float, swing: float) -> Points:
    """Heights across the scene. They lean, so that its left edge does not continue its right."""
    length, phase = rng.uniform(40, 80), rng.uniform(0, math.tau)
    lean = rng.uniform(-1.6, 1.6) * (_ACROSS / WIDTH - 0.5)
    return level + swing * (np.sin(_ACROSS / length + phase) + lean)


def _below(heights: Points) -> Points:
    return np.concatenate([np.stack([_ACROSS, heights], 1), polygon(WIDTH, HEIGHT, 0, HEIGHT)])


def _hills(rng: Random, horizon: float, colour: Paint, leaves: Paint) -> list[Sprite]:
    ridge = _wave(rng, horizon - 9, 6)
    bush = figure("bush", mix(leaves, colour, 0.3), False)
    places = [rng.uniform(0, WIDTH) for _ in range(16)]
    bushes = [bush.at(x, np.interp(x, _ACROSS, ridge) + 4, rng.uniform(9, 17)) for x in places]
    return [sprite([(_below(ridge), colour)]), *bushes]


def _fields(rng: Random, horizon: float, grass: Paint) -> Sprite:
    """Bands that widen towards the viewer, cut into meadows and furrowed crops."""
    depths = ((0, 3), (0.16, 5), (0.4, 8), (0.7, 9))
    edges = [_wave(rng, horizon + (HEIGHT - horizon) * depth, swing) for depth, swing in depths]
    shapes: list[tuple[Points, Paint]] = []
    for far, near in pairwise([*edges, np.full_like(_ACROSS, HEIGHT + 10)]):
        shapes.append((_below(far), mix(grass, rng.choice((BLACK, WHITE)), rng.uniform(0, 0.16))))
        first = rng.randrange(-3, 21)
        columns = np.arange(max(first, 0), min(first + rng.randint(8, 13), len(_ACROSS)))
        # Sides that point at the middle of the horizon give depth.
        spread = WIDTH / 2 + (_ACROSS[columns] - WIDTH / 2) * 1.25
        back = np.stack([_ACROSS[columns], far[columns]], 1)
        front = np.stack([spread, np.interp(spread, _ACROSS, near) + 2], 1)
        crop = rng.choice(_CROPS)
        shapes.append((np.concatenate([back, front[::-1]]), crop))
        furrow = mix(crop, BLACK, 0.13)
        for (x, y), (u, v) in zip(back.tolist(), front.tolist(), strict=True):
            shapes.append((polygon(x - 1, y, x + 1, y, u + 2, v, u - 2, v), furrow))
    return sprite(shapes)


def _undergrowth(rng: Random, horizon: float, grass: Paint) -> list[Sprite]:
    tuft = figure("tuft", mix(grass, BLACK, 0.3), False)
    flowers = [figure("flower", petals, False) for petals in rng.sample(_PETALS, 2)]
    plants = []
    for plant in [tuft] * 50 + flowers * 18:
        depth = rng.uniform(0.1, 1)
        y = horizon + depth * (HEIGHT - horizon)
        plants.append(plant.at(rng.uniform(0, WIDTH), y, 3 + 5 * depth))
    return plants


def _lake(rng: Random, x: float, y: float, rx: float, ry: float, water: Paint) -> Sprite:
    rim = oval(0, 0, 1, 1)[::2] * [[rng.uniform(0.92, 1.1)] for _ in range(10)]
    shore = blob(*rim.ravel())
    shapes = [
        (shore * (rx + 4, ry + 3) + (x, y), (226, 206, 150)),
        (shore * (rx, ry) + (x, y), water),
    ]
    for _ in range(7):
        u, v = x + rx * rng.uniform(-0.55, 0.55), y + ry * rng.uniform(-0.6, 0.6)
        shapes.append((oval(u, v, rng.uniform(4, 10), 0.6), mix(water, WHITE, 0.4)))
    return sprite(shapes)


def _facing(rng: Random, least: float, most: float) -> float:
    return rng.uniform(least, most) * rng.choice((-1, 1))
