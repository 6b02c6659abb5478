"""Generated clips: one thing moves or changes in front of a scene, as its caption says."""

from random import Random
from typing import NamedTuple

from PIL import Image

from ...core.drawing.painter import HEIGHT, WHITE, WIDTH, Sprite, box, figure, paint, sprite
from ...core.drawing.scenes import COLOURS, KINDS, compose, extras, mistakable
from ..world import Asset
from .clips import Clip
from .embedded import packed
from .ordering import TILE
from .samplers import GLANCE, Sampler, sample

_FRAMES = 25
_GROUND = HEIGHT - 14
_PATH = sprite([(box(0, _GROUND - 16, WIDTH, HEIGHT), (190, 168, 128))])
_CROSSING = {
    "car": "drives",
    "tractor": "drives",
    "horse": "trots",
    "cow": "walks",
    "sheep": "walks",
    "pig": "runs",
    "hen": "runs",
    "plane": "flies",
    "bird": "flies",
    "balloon": "drifts",
}
# What each does forwards in time and backwards, so that only the caption gives the direction.
_RISING = {
    "balloon": ("rises", "comes down"),
    "rocket": ("lifts off", "lands"),
    "kite": ("climbs", "sinks"),
}
_GROWING = {
    "tree": ("grows", "shrinks"),
    "mushroom": ("grows", "shrinks"),
    "pumpkin": ("swells", "shrinks"),
    "snowman": ("grows", "melts away"),
    "balloon": ("comes closer", "moves away"),
}
# Where it stands, and its size, which is negative if it faces left.
_Pose = tuple[float, float, float]


class _Motion(NamedTuple):
    kind: str
    words: str
    start: _Pose
    end: _Pose


def _motion(rng: Random) -> _Motion:
    backwards, x, size = rng.random() < 0.5, rng.uniform(110, 290), rng.uniform(95, 115)
    way = rng.choice(("crossing", "crossing", "rising", "growing"))
    if way == "crossing":
        kind = rng.choice(list(_CROSSING))
        y = rng.uniform(115, 150) if KINDS[kind].home == "sky" else _GROUND
        words = f"{_CROSSING[kind]} from {'right to left' if backwards else 'left to right'}"
        size = -size if backwards else size
        start, end = (30.0, y, size), (WIDTH - 30.0, y, size)
    elif way == "rising":
        kind = rng.choice(list(_RISING))
        words, start, end = _RISING[kind][backwards], (x, _GROUND, size), (x, size - 20, size)
    else:
        kind = rng.choice(list(_GROWING))
        words, start, end = _GROWING[kind][backwards], (x, _GROUND, 40), (x, _GROUND, 2.2 * size)
    return _Motion(kind, words, *((end, start) if backwards else (start, end)))


def animate(rng: Random, sampler: Sampler, count: int, threshold: float) -> Clip:
    motion = _motion(rng)
    others = [one for one in extras(rng, 5, 1) if one not in mistakable(motion.kind)]
    scene = compose(rng, [], others)
    colours = KINDS[motion.kind].colours if motion.kind in KINDS else ()
    colour = rng.choice(colours) if colours else None
    own = {"tree": (40, 112, 50), "rocket": COLOURS["red"]}.get(motion.kind, WHITE)
    drawing = figure(motion.kind, COLOURS[colour] if colour else own)
    backdrop = paint([*scene.sprites, _PATH], 2 * TILE)

    def frame(at: int, under: Image.Image) -> Image.Image:
        return paint([_posed(drawing, motion, at / (_FRAMES - 1))], under.width, under)

    small = backdrop.reduce(backdrop.width // GLANCE)
    moments = sample(sampler, (frame(at, small) for at in range(_FRAMES)), count, threshold)
    caption = " ".join(filter(None, ("a", colour, motion.kind, motion.words)))
    frames = tuple(packed(frame(at, backdrop).reduce(2)) for at in moments)
    return Clip(Asset(id=scene.id), caption, tuple(moments), frames)


def _posed(drawing: Sprite, motion: _Motion, time: float) -> Sprite:
    x, y, size = (a + (b - a) * time for a, b in zip(motion.start, motion.end, strict=True))
    return drawing.at(x, y, size)
