"""Put the frames of a captioned clip back in time order."""

from collections.abc import Mapping
from pathlib import Path
from random import Random
from typing import ClassVar, NamedTuple, Self

from PIL import Image
from pydantic import Field, model_validator

from ...core.drawing.painter import HEIGHT, WHITE, WIDTH, Sprite, box, figure, paint, sprite
from ...core.drawing.scenes import COLOURS, KINDS, compose, extras, mistakable
from ..assets import asset_files
from ..world import Asset, Settings
from .clips import GLANCE, SUFFIXES, Clip, Sampler, read_clip, sample
from .documents import Phrase
from .embedded import Picture, opened, packed
from .looks import any_alike
from .ordering import TILE, OrderWorld, RowSettings, Shuffled, row_actions, tiled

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
_LEAST_CHANGE = 0.01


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


class Frames(Shuffled):
    caption: Phrase
    # In time order: the number of each frame in its clip, and the frame.
    moments: tuple[int, ...]
    frames: tuple[Picture, ...]

    @model_validator(mode="after")
    def _one_each(self) -> Self:
        if len(self.frames) != len(self.order):
            raise ValueError("each slot holds one frame")
        return self


class VideoSettings(RowSettings):
    sampler: Sampler = "salient"
    # The difference from the last kept frame at which `salient` keeps another.
    threshold: float = Field(default=0.15, gt=0, le=1)


class VideoUnshuffle(OrderWorld[VideoSettings, Frames]):
    state_type = Frames
    presets: ClassVar[Mapping[str, Settings]] = {
        "easy": VideoSettings(pieces=4),
        "hard": VideoSettings(pieces=5, max_steps=30),
    }
    fixed_size = False

    def draw(self, rng: Random) -> Frames | None:
        order = self._shuffled(self.settings.pieces, rng)
        if not order or not (clip := self._clip(rng)):
            return None
        if any_alike([opened(frame) for frame in clip.frames], _LEAST_CHANGE):
            return None
        return Frames(order=order, **clip._asdict())

    def _clip(self, rng: Random) -> Clip | None:
        settings = self.settings
        sampling = settings.sampler, settings.pieces, settings.threshold
        if settings.assets is None:
            return animate(rng, *sampling)
        folder = Path(settings.assets).expanduser()
        return self._pick(
            rng,
            asset_files(settings, SUFFIXES),
            Path,
            lambda path: read_clip(path, folder, settings.license, *sampling),
        )

    def render(self, state: Frames) -> Image.Image:
        frames = [opened(state.frames[piece]) for piece in state.order]
        return tiled(frames, list(map(str, self._names(state))), self.settings.strip)

    def instruction(self, state: Frames, as_text: bool) -> str:
        count = len(state.order)
        return (
            f"The picture shows {count} shuffled frames of a clip, in numbered slots. This is "
            f"what happens in the clip: {state.caption}\n"
            f"Order the frames from the earliest in slot 1 to the latest in slot {count}, then "
            f"stop.\n\n{row_actions(count, 'frame')}"
        )
