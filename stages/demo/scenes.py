"""Scenes of coloured shapes on a shelf, and questions whose answers follow from the scene."""

import random
from collections.abc import Callable
from dataclasses import dataclass

from PIL import Image, ImageDraw

_COLOURS = {
    "red": "#d63b33",
    "green": "#2f9e55",
    "blue": "#2f6fd1",
    "yellow": "#eec41f",
    "purple": "#8a4fc2",
}
_SHAPES = ("circle", "square", "triangle")
_WALLS = ("#f4f1ea", "#e8eef4", "#edf3e8", "#f5ebeb")
_SIZE = (384, 224)
_SHELF = 184
_SLOTS = 5
_SUPERSAMPLING = 3


@dataclass(frozen=True)
class Thing:
    colour: str
    shape: str
    x: int
    radius: int

    def __str__(self) -> str:
        return f"{self.colour} {self.shape}"


@dataclass(frozen=True)
class ShapeScene:
    # From left to right; no two have the same colour or size.
    things: list[Thing]
    wall: str


@dataclass(frozen=True)
class Question:
    text: str
    options: list[str]
    answer: str


def make_scene(rng: random.Random) -> ShapeScene:
    count = rng.randint(2, _SLOTS)
    slots = sorted(rng.sample(range(_SLOTS), count))
    looks = zip(
        slots, rng.sample(list(_COLOURS), count), rng.sample(range(10, 35, 6), count), strict=True
    )
    things = [
        Thing(colour, rng.choice(_SHAPES), 44 + 74 * slot, radius) for slot, colour, radius in looks
    ]
    return ShapeScene(things, rng.choice(_WALLS))


def draw_scene(scene: ShapeScene) -> Image.Image:
    k = _SUPERSAMPLING
    image = Image.new("RGB", (_SIZE[0] * k, _SIZE[1] * k), scene.wall)
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, _SHELF * k, _SIZE[0] * k, (_SHELF + 14) * k), "#9a7448")
    for thing in scene.things:
        left, right = (thing.x - thing.radius) * k, (thing.x + thing.radius) * k
        top, bottom, fill = (_SHELF - 2 * thing.radius) * k, _SHELF * k, _COLOURS[thing.colour]
        if thing.shape == "circle":
            pen.ellipse((left, top, right, bottom), fill)
        elif thing.shape == "square":
            pen.rectangle((left, top, right, bottom), fill)
        else:
            pen.polygon([(left, bottom), (right, bottom), (thing.x * k, top)], fill)
    return image.resize(_SIZE, Image.Resampling.LANCZOS)


def ask_side(scene: ShapeScene, rng: random.Random) -> Question:
    one, other = rng.sample(scene.things, 2)
    side = "left" if one.x < other.x else "right"
    return Question(
        f"Is the {one} to the left or to the right of the {other}?", ["left", "right"], side
    )


def ask_count(scene: ShapeScene, rng: random.Random) -> Question:
    shape = rng.choice([*_SHAPES, "object"])
    count = sum(shape in (thing.shape, "object") for thing in scene.things)
    wording = rng.choice(
        [
            "How many {}s are on the shelf?",
            "How many {}s can you count?",
            "Count the {}s. How many do you find?",
            "How many {}s does the shelf hold in total?",
        ]
    )
    return Question(wording.format(shape), [str(n) for n in range(_SLOTS + 1)], str(count))


def ask_colour(scene: ShapeScene, rng: random.Random) -> Question:
    place, at = rng.choice([("first", 0), ("second", 1), ("last", -1)])
    thing = scene.things[at]
    wording = rng.choice(
        ["What colour is the {} object, a {}?", "What colour was the {} object, a {}, painted?"]
    )
    return Question(wording.format(place, thing.shape), list(_COLOURS), thing.colour)


def ask_size(scene: ShapeScene, rng: random.Random) -> Question:
    word, pick = rng.choice(
        [("largest", max), ("smallest", min), ("tallest", max), ("shortest", min)]
    )
    thing = pick(scene.things, key=lambda thing: thing.radius)
    wording = rng.choice(
        [
            "Compare their sizes: which is the {}?",
            "Which one is the {} in size?",
            "Judging by size, which is {}?",
        ]
    )
    return Question(
        wording.format(word),
        [other.colour + " one" for other in scene.things],
        thing.colour + " one",
    )


Asker = Callable[[ShapeScene, random.Random], Question]
