"""Three small, lopsided and overlapping benchmarks in three formats, with faults to be found."""

import base64
import csv
import io
import json
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw

from ...schemas.item import LETTERS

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


_Asked = tuple[Image.Image, Question]


def write_pool(folder: Path) -> None:
    (folder / "images").mkdir(parents=True, exist_ok=True)
    rng = random.Random(0)
    shelves = _ask(rng, 40, [ask_side, ask_side, ask_side, ask_colour])
    tallies = _ask(rng, 24, [ask_count])
    _write_shelves(folder, shelves)
    _write_tallies(folder, tallies)
    # The third benchmark has borrowed items of the first two, and saved their pictures as JPEG.
    _write_mixed(folder, _ask(rng, 18, [ask_size, ask_side]) + shelves[:32:4] + tallies[:4])


def _ask(rng: random.Random, scenes: int, askers: Sequence[Asker]) -> list[_Asked]:
    asked: list[_Asked] = []
    for _ in range(scenes):
        scene = make_scene(rng)
        picture = draw_scene(scene)
        asked += [(picture, ask(scene, rng)) for ask in askers]
    return asked


def _write_shelves(folder: Path, asked: list[_Asked]) -> None:
    """JSON Lines with 0-based answers, one of which is out of range."""
    names: dict[int, str] = {}
    rows = []
    for number, (picture, question) in enumerate(asked):
        if id(picture) not in names:
            names[id(picture)] = f"images/shelf-{len(names):02}.png"
            picture.save(folder / names[id(picture)])
        answer = 7 if number == len(asked) - 1 else question.options.index(question.answer)
        fields = {"question": question.text, "options": question.options, "answer": answer}
        rows.append(json.dumps({"id": number, "image": names[id(picture)], **fields}))
    (folder / "shelves.jsonl").write_text("\n".join(rows) + "\n", "utf-8")


def _write_tallies(folder: Path, asked: list[_Asked]) -> None:
    """CSV with its own column names; one picture is cut short and one is absent."""
    rows: list[list[Any]] = [["Scene", "Ask", "Options", "Count"]]
    for number, (picture, question) in enumerate(asked):
        path = folder / f"images/tally-{number:02}.png"
        if number < len(asked) - 1:
            picture.save(path)
        if number == len(asked) - 2:
            path.write_bytes(path.read_bytes()[:200])
        rows.append([path.stem, question.text, "|".join(question.options), question.answer])
    _write_table(folder / "tallies.csv", rows, ",")


def _write_mixed(folder: Path, asked: list[_Asked]) -> None:
    """VLMEvalKit's TSV: pictures in base64, and a column for each option."""
    width = max(len(question.options) for _, question in asked)
    rows: list[list[Any]] = [["index", "image", "question", "answer", *LETTERS[:width]]]
    for number, (picture, question) in enumerate(asked):
        buffer = io.BytesIO()
        picture.save(buffer, "JPEG", quality=85)
        letter = LETTERS[question.options.index(question.answer)]
        image = base64.b64encode(buffer.getvalue()).decode()
        padding = [""] * (width - len(question.options))
        rows.append([number, image, question.text, letter, *question.options, *padding])
    _write_table(folder / "mixed.tsv", rows, "\t")


def _write_table(path: Path, rows: list[list[Any]], separator: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
