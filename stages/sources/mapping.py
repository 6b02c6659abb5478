"""Make a draft item from a row, by the roles of its columns."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from ...core.errors import RowError, excerpt
from ...core.hashing import digest
from ...schemas.item import IMAGE_MARKER, Item
from ...schemas.source_recipe import Selector, Source
from ..formats.table import Row, column_key
from .choice_answers import read_choices
from .draft import Draft
from .expand import file_fields
from .fields import FILE, Fields, expressions
from .media import MediaReader
from .preset_rows import ROW_READERS, PresetRow
from .values import as_json, as_text, structured

# Their fields stay in `meta` as well, because no item column holds them.
_KEPT_IN_META = ("category", "group", "hint")


@dataclass(frozen=True)
class Mapper:
    """The rules for one part of one file."""

    source: Source
    part: str | None
    file: str
    roles: dict[str, Selector]
    media: MediaReader
    # Columns that some part turns into item columns, and that are therefore left out of `meta`.
    consumed: frozenset[str]
    found: set[str]

    @cached_property
    def _file_fields(self) -> dict[str, Any]:
        return file_fields(self.file)

    @cached_property
    def _own_scoring(self) -> dict[str, Any]:
        rules = self.source.rules_by_part()[self.part].scoring or self.source.scoring
        return rules.model_dump(exclude_none=True) if rules else {}

    @cached_property
    def _path(self) -> PurePosixPath:
        return PurePosixPath(self.file)

    @cached_property
    def _answer_is_label(self) -> bool:
        columns = expressions(self.roles.get("answer", Selector()))
        return [column_key(column) for column in columns] == ["label"]

    def draft(self, row: Row, number: int) -> Draft:
        source = self.source
        item = Item(
            source.name, f"{self.file}, {row.place}", part=self.part, license=source.license
        )
        draft = Draft(item, self.file)
        try:
            if row.problem:
                raise RowError("unreadable_row", row.problem)
            self._fill(draft, row, number)
        except RowError as error:
            draft.reject(error)
            draft.raw_digest = _raw_digest(row)
        return draft

    def _fill(self, draft: Draft, row: Row, number: int) -> None:
        fields = Fields({FILE: self._file_fields, **row.fields}, self.found, row.exploded)
        item, own = draft.item, PresetRow(row.fields, self._path, number)
        preset = ROW_READERS[self.source.preset](own) if self.source.preset else {}

        def value(role: str) -> Any:
            return fields.select(self.roles[role], role) if role in self.roles else preset.get(role)

        item.source_id = _label(value("id"), "id")
        item.license = item.license or preset.get("license")
        # Read only now, so that a row with a bad key has its id in the ledger.
        fill_key = preset["key"]() if "key" in preset else None
        item.question = _question(value("question"), value("hint"))
        options = structured(value("choices"))
        item.choices, draft.labels = read_choices(options)
        self._fill_answers(draft, value("answer"), value("answers"), options)
        item.media = self.media.read(value("images"), "image")
        item.media += self.media.read(value("video"), "video")
        masks, scoring = self.media.read(value("mask"), "mask"), preset.get("scoring", {})
        scoring = scoring | self._own_scoring
        if len(masks) > 1:
            raise RowError("bad_answer", f"it has {len(masks)} masks; join them into one")
        if masks or "polygon" in scoring:
            if item.choices:
                raise RowError("bad_choices", "it has options and a mask; set one column to null")
            item.media += masks
            item.answer_type, item.answer = "points", draft.written_answer
            scoring = {"metric": "share_in_mask", "coordinates": "unit"} | scoring
        item.scoring = as_json(scoring) if scoring else "{}"
        if fill_key:
            fill_key(item)
        item.category = _label(value("category"), "category")
        if group := _label(value("group"), "group"):
            item.group_keys.append(digest(item.source, "group", group))
        item.embedding = _embedding(value("embedding"))
        consumed = self.consumed | set(map(column_key, own.taken))
        meta = {k: v for k, v in row.fields.items() if column_key(k) not in consumed}
        meta |= preset.get("meta", {})
        added = {"category": item.category, "part": self.part}
        item.meta = as_json({key: text for key, text in added.items() if text} | meta)

    def _fill_answers(self, draft: Draft, main: Any, others: Any, options: Any) -> None:
        others = structured(others)
        if isinstance(others, dict):
            others = others.get("text", others)
        written = [*_listed(main), *_listed(others)]
        texts = [text for entry in written if (text := as_text(_unwrapped(entry), "the answer"))]
        draft.written_answer = texts[0] if texts else None
        draft.item.answers = [text for text in dict.fromkeys(texts[1:]) if text != texts[0]]
        stored_as_text = isinstance(options, list) and all(isinstance(o, str) for o in options)
        draft.typed_apart = stored_as_text and type(main) in (int, float)
        draft.answer_is_label = self._answer_is_label
        if isinstance(main, list) and len(main) > 1 and draft.item.choices:
            raise RowError(
                "bad_answer",
                f"the answer {excerpt(main)} names several options; if each of them is accepted, "
                "map the column to `answers` and set `answer: null`",
            )
        if isinstance(main, list) and len(main) > 1 and not all(isinstance(e, str) for e in main):
            # Numbers in a list are one answer, such as a point or a box.
            draft.written_answer, draft.item.answers = as_json(main), []


def consumed_columns(parts: Iterable[dict[str, Selector]]) -> frozenset[str]:
    return frozenset(
        column_key(expression)
        for roles in parts
        for role, selector in roles.items()
        for expression in expressions(selector)
        if role not in _KEPT_IN_META and "{" not in expression
    )


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _unwrapped(entry: Any) -> Any:
    if isinstance(entry, list):
        return as_json(entry)
    return entry.get("answer", entry) if isinstance(entry, dict) else entry


def _label(value: Any, role: str) -> str | None:
    """An id or a category; several fields make one, joined by a slash."""
    if not isinstance(value, list):
        return as_text(value, role)
    return "/".join(text for part in value if (text := as_text(part, role))) or None


def _question(value: Any, hint: Any) -> str:
    lines = [text for part in _listed(value) if (text := as_text(part, "the question"))]
    if not lines:
        raise RowError("no_question", "the question is empty; fill it in")
    hints = (as_text(part, "the hint") for part in _listed(hint) if isinstance(part, str))
    lines = [*filter(None, hints), *lines]
    return IMAGE_MARKER.sub(lambda match: f"<image {int(match[1])}>", "\n".join(lines))


def _embedding(value: Any) -> bytes | None:
    value = structured(value)
    if value is None:
        return None
    try:
        with np.errstate(over="ignore"):
            vector = np.fromiter(value if isinstance(value, list) else (), np.float32)
    except (TypeError, ValueError, OverflowError):
        vector = np.zeros(0, np.float32)
    if not len(vector) or not np.isfinite(vector).all():
        raise RowError("bad_embedding", f"{excerpt(value)} is not a list of finite numbers")
    return vector.tobytes()


def _raw_digest(row: Row) -> str:
    try:
        return digest(as_json(row.fields))
    except RowError:
        return digest(sorted(row.fields))
