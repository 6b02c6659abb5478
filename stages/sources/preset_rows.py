"""Turn the rows of each preset's benchmark into the usual roles."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from ...core.errors import RowError, excerpt
from ...core.registry import Registry
from ...schemas.item import LETTERS
from .values import as_text, structured

Roles = dict[str, Any]

_LISTS_ITS_OPTIONS = {"options_in_question": True}
_REFSPATIAL_SPLITS = ("location", "placement", "unseen")


@dataclass
class PresetRow:
    fields: dict[str, Any]
    # The file's path, or the Hub's config and split in the form of one.
    file: PurePosixPath
    # From zero, within the file.
    number: int
    # The fields that became roles, and so stay out of `meta`.
    taken: set[str] = field(default_factory=set)

    def take(self, *names: str) -> Any:
        """The first of these fields that has a value."""
        self.taken.update(names)
        return next((self.fields[n] for n in names if self.fields.get(n) is not None), None)

    def need(self, *names: str) -> Any:
        if (value := self.take(*names)) is None:
            raise self._lacks(names[0])
        return value

    def text(self, name: str) -> str:
        """A field that stays in `meta` as well."""
        if (value := as_text(self.fields.get(name), name)) is None:
            raise self._lacks(name)
        return value

    def _lacks(self, name: str) -> RowError:
        known = ", ".join(list(self.fields)[:20])
        detail = f"the preset needs '{name}', and the row has {known}; or map `columns` instead"
        return RowError("missing_field", detail)


def _cosmos(row: PresetRow) -> Roles:
    options = structured(row.need("index2ans"))
    if isinstance(options, dict):
        options = {letter: text for letter, text in options.items() if text is not None}
    return {
        "question": row.need("question"),
        "choices": options,
        "answer": row.take("answer", "correct_answer"),
        "video": row.need("video"),
        "category": row.file.name.partition("_")[0],
    }


def _erqa(row: PresetRow) -> Roles:
    question, pictures = str(row.need("question")), structured(row.need("images", "image/encoded"))
    count = len(pictures) if isinstance(pictures, list) else 1
    marked = with_markers(question, structured(row.take("visual_indices")), count)
    return {
        "id": row.take("question_id"),
        "question": marked,
        "choices": _options_in(marked),
        "answer": row.take("answer"),
        "images": pictures,
        "category": row.take("question_type"),
        "scoring": _LISTS_ITS_OPTIONS,
    }


def with_markers(question: str, offsets: Any, count: int) -> str:
    """Picture i goes at character `offsets[i]`. Without an offset for each, they all go first."""
    if not isinstance(offsets, list) or len(offsets) != count:
        offsets = [0] * count
    try:
        placed = sorted((max(0, int(offset)), at) for at, offset in enumerate(offsets, 1))
    except (TypeError, ValueError, OverflowError):
        raise RowError("bad_value", f"the offsets {excerpt(offsets)} are not numbers") from None
    for offset, number in reversed([(min(o, len(question)), n) for o, n in placed]):
        question = f"{question[:offset]}<image {number}>{question[offset:]}"
    return question


def _options_in(question: str) -> list[str]:
    """The options that a question lists as A. B. C.; bare letters if they cannot be told apart."""
    listing = re.sub(r"\s*Please answer.*\Z", "", question, flags=re.DOTALL)
    listing = listing.rpartition("Choices:")[2]
    marks = list(re.finditer(r"(?<![^\s>])\(?([A-H])[.):](?=[\s<]|$)", listing))
    letters = tuple(mark[1] for mark in marks)
    ends = [*(mark.start() for mark in marks[1:]), len(listing)]
    options = [listing[mark.end() : end].strip() for mark, end in zip(marks, ends, strict=False)]
    if len(options) > 1 and all(options) and letters == LETTERS[: len(options)]:
        return options
    return list(LETTERS[: LETTERS.index(max(["D", *letters])) + 1])


def _where2place(row: PresetRow) -> Roles:
    # The original has no mask column: its masks are numbered by row.
    original = "text" in row.fields and "mask" not in row.fields
    return {
        "id": row.take("question_id"),
        "question": row.need("question", "text"),
        "images": f"images/{row.need('image')}" if original else row.need("image"),
        "mask": f"masks/{row.number:02}.jpg" if original else row.need("mask"),
        "category": row.take("question_type"),
    }


def _vsi(row: PresetRow) -> Roles:
    options = row.take("options")
    return {
        "id": row.take("id"),
        "question": row.need("question"),
        "choices": options,
        "answer": row.take("ground_truth"),
        "video": f"{row.text('dataset')}/{row.text('scene_name')}.mp4",
        "category": row.take("question_type"),
        "scoring": {} if options else {"metric": "mean_relative_accuracy"},
    }


def _omnispatial(row: PresetRow) -> Roles:
    task, own_id = row.text("task_type"), row.text("id")
    return {
        "id": [task, own_id],
        "question": row.need("question"),
        "choices": row.need("options"),
        "answer": row.take("answer"),
        "images": f"{task}/{own_id.partition('_')[0]}.png",
        "category": task,
    }


def _egoschema(row: PresetRow) -> Roles:
    answer = row.take("answer")
    return {
        "id": row.take("question_idx", "video_idx"),
        "question": row.need("question"),
        "choices": row.need("option"),
        "answer": "hidden" if answer is None else answer,
        "video": f"videos/{row.text('video_idx')}.mp4",
    }


def _blink(row: PresetRow) -> Roles:
    own_id = str(row.need("idx"))
    config = re.fullmatch(r"[a-z]+_(.+)_\d+", own_id)
    return {
        "id": own_id,
        "question": row.need("prompt"),
        "choices": row.need("choices"),
        "answer": row.take("answer"),
        "images": [row.take(f"image_{number}") for number in range(1, 5)],
        "category": config[1] if config else row.fields.get("sub_task"),
        "scoring": _LISTS_ITS_OPTIONS,
    }


def _refspatial(row: PresetRow) -> Roles:
    split = next((name for name in _REFSPATIAL_SPLITS if name in row.file.stem.lower()), None)
    return {
        "id": [split, row.take("id")],
        "question": f"{row.need('prompt')} {row.take('suffix') or ''}",
        "images": row.need("image"),
        "mask": row.need("mask"),
        "category": split,
        "scoring": {"mask_level": 1},
    }


def _robospatial(row: PresetRow) -> Roles:
    category, answer, mask = row.text("category"), row.take("answer"), row.take("mask")
    roles = {
        "question": row.need("question"),
        "answer": answer,
        "images": row.need("img"),
        "category": category,
    }
    if category.lower() != "context":
        return roles
    if any(mask.values()) if isinstance(mask, dict) else mask:
        return roles | {"mask": mask, "scoring": {"metric": "first_two_in_mask", "mask_level": 1}}
    return roles | {"scoring": {"metric": "first_in_polygon", "polygon": _polygon(answer)}}


def _polygon(written: Any) -> list[list[float]]:
    try:
        corners = [[float(x), float(y)] for x, y in structured(written)]
    except (TypeError, ValueError):
        corners = []
    if len(corners) < 3:
        detail = f"with no mask, the answer must be three or more points, not {excerpt(written)}"
        raise RowError("bad_answer", detail)
    return corners


def _embspatial(row: PresetRow) -> Roles:
    return {
        "id": row.take("question_id"),
        "question": row.need("question"),
        "choices": row.need("answer_options"),
        "answer": row.take("answer"),
        "images": row.need("image", "image_base64"),
        "category": row.take("relation"),
    }


ROW_READERS: Registry[Callable[[PresetRow], Roles]] = Registry(
    "preset",
    {
        "cosmos-reason1": _cosmos,
        "erqa": _erqa,
        "where2place": _where2place,
        "vsi-bench": _vsi,
        "omnispatial": _omnispatial,
        "egoschema": _egoschema,
        "blink": _blink,
        "refspatial-bench": _refspatial,
        "robospatial-home": _robospatial,
        "embspatial-bench": _embspatial,
        "phystool-bench": "exchange.phystool.scene_rows:phystool_row",
        "photographs": "exchange.phystool.scene_rows:photograph_row",
    },
)
