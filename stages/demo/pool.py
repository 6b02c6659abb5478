"""Three small, lopsided and overlapping benchmarks in three formats, with faults to be found."""

import base64
import csv
import io
import json
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from ...schemas.item import LETTERS
from .scenes import (
    Asker,
    Question,
    ask_colour,
    ask_count,
    ask_side,
    ask_size,
    draw_scene,
    make_scene,
)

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
