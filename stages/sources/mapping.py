"""Make a draft item from a row, by the roles of its columns."""

import sys
from array import array
from collections import Counter
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import PurePosixPath
from typing import Any, cast

import numpy as np

from ...core.errors import RowError, excerpt
from ...core.hashing import digest
from ...schemas.item import IMAGE_MARKER, Item
from ...schemas.kinds import Vqa
from ...schemas.scoring import JUDGE_HINT
from ...schemas.source_recipe import Selector, Source
from ..formats.table import Row, column_key
from .choice_answers import names_options, read_choices, readings
from .draft import AnswerRules, Draft
from .fields import FILE, Fields, expressions, field_paths, file_fields, plain_column
from .listed_options import listed_options
from .media import MediaReader
from .preset_rows import ROW_READERS, PresetRow
from .values import as_json, as_text, structured

# Their fields stay in `meta` as well, because no item column holds them.
_KEPT_IN_META = ("category", "group", "hint", "judge_hint", "unit")
# An option or a key may really be "nan", so these are looked at one by one.
_NEVER_ABSENT = ("id", "question", "choices", "answer")


@dataclass(frozen=True)
class Mapper:
    """The rules for one part of one file."""

    # With the part's own rules, and the settings that were recognised in the file.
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
        rules = self.source.scoring
        return rules.model_dump(exclude_none=True) if rules else {}

    @cached_property
    def _path(self) -> PurePosixPath:
        return PurePosixPath(self.file)

    @cached_property
    def _answer_is_label(self) -> bool:
        columns = expressions(self.roles.get("answer", Selector()))
        return [column_key(column) for column in columns] == ["label"]

    @cached_property
    def _rules(self) -> AnswerRules:
        return AnswerRules(self.source.answer_format, self.source.answer_type, self.source.decimal)

    @cached_property
    def _options_in_question(self) -> bool:
        asked, offered = (self.roles.get(role, Selector()) for role in ("question", "choices"))
        if not isinstance(offered.field, str) or offered.split or offered.take:
            return False
        return column_key(offered.field) in map(
            column_key, [*expressions(asked), *field_paths(asked)]
        )

    @cached_property
    def _plain_columns(self) -> dict[str, str] | None:
        """By role, if each is a column that is taken as it stands."""
        if self.source.preset or self.source.absent:
            return None
        columns = {role: plain_column(own) for role, own in self.roles.items()}
        return None if None in columns.values() else cast(dict[str, str], columns)

    def _values(self, row: Row, preset: dict[str, Any]) -> Callable[[str], Any]:
        """What gives the row's value for a role."""
        if (columns := self._plain_columns) is not None:
            cells = row.fields
            own = {role: cells[name] for role, name in columns.items() if name in cells}
            if len(own) == len(columns):
                self.found.update(columns.values())
                return own.get
        fields = Fields({FILE: self._file_fields, **row.fields}, self.found, row.prefixes)
        roles, absent = self.roles, self.source.absent

        def value(role: str) -> Any:
            own = fields.select(roles[role], role) if role in roles else preset.get(role)
            return _without(own, absent) if absent and role not in _NEVER_ABSENT else own

        return value

    def draft(self, row: Row, number: int) -> Draft:
        source = self.source
        item = Item(
            source.name, f"{self.file}, {row.place}", part=self.part, license=source.license
        )
        is_entry = bool(source.explode or source.conversation)
        draft = Draft(item, self.file, is_entry=is_entry, rules=self._rules)
        try:
            if row.problem:
                raise RowError("unreadable_row", row.problem)
            self._fill(draft, row, number)
        except RowError as error:
            draft.reject(error)
            draft.raw_digest = _raw_digest(row)
        return draft

    def _fill(self, draft: Draft, row: Row, number: int) -> None:
        item, consumed, preset = draft.item, self.consumed, {}
        if self.source.preset:
            own = PresetRow(row.fields, self._path, number)
            preset = ROW_READERS[self.source.preset](own)
        value = self._values(row, preset)
        item.source_id = _label(value("id"), "id")
        item.license = item.license or preset.get("license")
        # Read only now, so that a row with a bad key has its id in the ledger.
        fill_key = preset["key"]() if "key" in preset else None
        item.question = _question(value("question"), value("hint"))
        scoring = preset.get("scoring", {}) | self._own_scoring
        scoring |= self._fill_options(draft, value("choices"), value("answer"))
        scoring |= self._fill_answers(draft, value("answer"), value("answers"))
        if not item.choices and (unit := as_text(value("unit"), "the unit")):
            item.question += f"\nGive the answer in {unit}."
        if not item.choices and (hint := as_text(value("judge_hint"), "the judge's hint")):
            scoring[JUDGE_HINT] = hint
        item.media = self.media.read(value("images"), "image")
        item.media += self.media.read(value("video"), "video")
        masks = self.media.read(value("mask"), "mask")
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
        if (vector := value("embedding")) is not None:
            item.embedding = self.media.blobs.spool.add(_embedding(vector))
        if self.source.preset:
            consumed = consumed.union(map(column_key, own.taken))
        left = _left_over(tuple(row.fields), consumed)
        added = {"category": item.category, "part": self.part}
        meta = {key: text for key, text in added.items() if text}
        item.meta = as_json(meta | {key: row.fields[key] for key in left} | preset.get("meta", {}))

    def _fill_options(self, draft: Draft, value: Any, key: Any) -> dict[str, Any]:
        """Returns what they add to the item's `scoring`."""
        item, scoring, labels = draft.item, {}, None
        if value is None and not self._options_in_question:
            return {}
        written = key if isinstance(key, (list, dict)) else as_text(key, "the answer")
        if self._options_in_question:
            listing, value = listed_options(item.question), None
            if listing and (
                not written or isinstance(written, dict) or names_options(written, listing)
            ):
                value, labels = listing.options, listing.labels
                item.question = listing.stem or item.question
                if listing.in_sentence or not listing.stem:
                    scoring = {"options_in_question": True}
        options, absent = structured(value), self.source.absent or ()
        if absent and isinstance(written, str) and _is_keyed(options, written, absent):
            absent = ()
        item.choices, own = read_choices(options, absent)
        draft.labels = labels[: len(item.choices or ())] if labels else own
        stored_as_text = isinstance(options, list) and all(isinstance(o, str) for o in options)
        draft.typed_apart = stored_as_text and type(key) in (int, float)
        return scoring

    def _fill_answers(self, draft: Draft, main: Any, others: Any) -> dict[str, Any]:
        """Returns what they add to the item's `scoring`."""
        item, others = draft.item, structured(others)
        if isinstance(others, dict):
            others = others.get("text", others)
        if not item.choices:
            main = _without(main, self.source.absent)
        elif isinstance(listed := structured(main), list) and main not in item.choices:
            main = listed
        keys, accepted = _texts(main), _texts(others)
        texts, scoring = [*keys, *accepted], {}
        if self.source.answer_type == Vqa.name and texts and not item.choices:
            votes = Counter(accepted if len(accepted) > len(keys) else texts)
            texts = [*keys[: len(keys) == 1], *(text for text, _ in votes.most_common())]
            scoring = {Vqa.key_field: dict(votes)}
        draft.written_answer = texts[0] if texts else None
        item.answers = [text for text in dict.fromkeys(texts[1:]) if text != texts[0]]
        draft.answer_is_label = self._answer_is_label
        if item.choices and len(keys) > 1:
            draft.several, item.answers = keys, accepted
        elif (
            isinstance(main, list) and main[1:] and not all(isinstance(e, str | dict) for e in main)
        ):
            # Numbers in a list are one answer, such as a point or a box.
            draft.written_answer, item.answers = as_json(main), []
        return scoring


def consumed_columns(parts: Iterable[dict[str, Selector]]) -> frozenset[str]:
    """A worked solution is not used up, nor is the scene within which an id counts."""
    return frozenset(
        column_key(expression)
        for roles in parts
        for role, selector in roles.items()
        for expression in expressions(selector)[-1 if role == "id" else 0 :]
        if role not in _KEPT_IN_META and "{" not in expression and selector.take != "final"
    )


@lru_cache(maxsize=256)
def _left_over(columns: tuple[str, ...], consumed: frozenset[str]) -> list[str]:
    return [name for name in columns if column_key(name) not in consumed]


def _without(value: Any, absent: list[str] | None) -> Any:
    if absent and isinstance(value, list):
        return [_without(own, absent) for own in value]
    return None if absent and isinstance(value, str) and value.strip() in absent else value


def _is_keyed(options: Any, key: str, absent: Container[str]) -> bool:
    """Whether the key names an option that is spelt like an absent one."""
    texts, labels = read_choices(options)
    if not texts or all(text in absent for text in texts):
        return False
    named = readings(key, texts, labels).positions
    return any(texts[named[form]] in absent for form in ("letter", "text") if form in named)


def _texts(value: Any) -> list[str]:
    if value is None or type(value) is str:
        return [text] if (text := as_text(value, "the answer")) else []
    return [text for entry in _listed(value) if (text := as_text(_unwrapped(entry), "the answer"))]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _unwrapped(entry: Any) -> Any:
    if isinstance(entry, list):
        return as_json(entry)
    names = ("answer", "text", "input_text", "value") if isinstance(entry, dict) else ()
    return next((entry[name] for name in names if name in entry), entry)


def _label(value: Any, role: str) -> str | None:
    """An id or a category; several fields make one, joined by a slash."""
    if not isinstance(value, list):
        return as_text(value, role)
    return "/".join(text for part in value if (text := as_text(part, role))) or None


def _question(value: Any, hint: Any) -> str:
    lines = [text for part in _listed(value) if (text := as_text(part, "the question"))]
    if not lines:
        raise RowError("no_question", "the question is empty; fill it in")
    if hint is not None:
        hints = (as_text(part, "the hint") for part in _listed(hint) if isinstance(part, str))
        lines = [*filter(None, hints), *lines]
    text = "\n".join(lines)
    return IMAGE_MARKER.sub(lambda own: f"<image {int(own[1])}>", text) if "<" in text else text


def _embedding(value: Any) -> bytes:
    if type(value) is array and value.typecode == "f" and value:
        # The highest byte of infinity and of NaN is one of these two.
        highest = (data := value.tobytes())[3 * (sys.byteorder == "little") :: 4]
        if 0x7F not in highest and 0xFF not in highest:
            return data
    try:
        with np.errstate(over="ignore"):
            value = value if isinstance(value, array) else structured(value)
            vector = np.array(value if isinstance(value, list | array) else (), np.float32)
    except (TypeError, ValueError, OverflowError):
        vector = np.zeros(0, np.float32)
    if vector.ndim > 1 or not len(vector) or np.count_nonzero(np.isfinite(vector)) < len(vector):
        shown = excerpt(structured(value))
        raise RowError("bad_embedding", f"{shown} is not a list of finite numbers")
    return vector.tobytes()


def _raw_digest(row: Row) -> str:
    try:
        return digest(as_json(row.fields))
    except RowError:
        return digest(sorted(row.fields))
