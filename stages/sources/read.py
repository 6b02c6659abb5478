"""Read one source into items. Rows that cannot be used come back rejected, with a reason."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Protocol

from ...core.errors import InputError, MissingSettingError, RowError, suggestion
from ...core.hashing import digest, file_digest
from ...core.registry import Registry
from ...core.storage import store
from ...schemas.generators import GENERATOR_SETTINGS
from ...schemas.presets import PRESETS
from ...schemas.release import MANIFEST, is_release
from ...schemas.source_recipe import ItemRules, Selector, Source
from ..formats.files import PICTURE_SUFFIXES, Files, open_file, open_pictures, printable
from ..formats.table import ReadOptions, Table, column_key
from .answers import settle_answers
from .columns import column_test, mapped_paths, recognise
from .draft import Draft, SourceItems
from .expand import exploded, joined_files, with_joins
from .fields import FILE, expressions, field_paths
from .identity import assign_ids, content_key, restore_whole_ids
from .locate import Location, locate, media_folders
from .mapping import Mapper, consumed_columns
from .markers import align_markers, follow_picture_references
from .media import BlobStore, MediaReader

IMAGE_FOLDER_QUESTION = "What is shown in this picture?"
_ROWS_SAMPLED = 50


class FolderFormat(Protocol):
    """A dataset that is a folder of its own design, and no table."""

    def root(self, source: Source, base: Path) -> Path | None:
        """The folder, if the source is one."""

    def digests(self, root: Path) -> dict[str, str]: ...

    def read(self, source: Source, base: Path, root: Path, blobs: BlobStore) -> SourceItems: ...


FOLDER_FORMATS: Registry[Callable[[], FolderFormat]] = Registry(
    "format",
    {
        "release": "stages.sources.release_source:ReleaseFolder",
        "agentic-mme": "exchange.agentic_mme.reader:TaskFolder",
    },
)
# By preset, what is done to a table before its rows are read.
_PREPARERS: Registry[Callable[[Table, Source], Table]] = Registry(
    "preset",
    {
        "phystool-bench": "exchange.phystool.scene_rows:with_inputs",
        "photographs": "exchange.phystool.scene_rows:noting_distractors",
    },
)


def known_folder(source: Source, base: Path) -> tuple[FolderFormat, Path] | None:
    formats = (own() for own in FOLDER_FORMATS.values())
    return next(((own, root) for own in formats if (root := own.root(source, base))), None)


class NoQuestionError(MissingSettingError):
    def __init__(self, name: str, columns: list[str]) -> None:
        remedy = 'Set `columns: {question: NAME}`, or a template such as "Is {caption} true?".'
        advice = (own.advice_on(columns) for own in GENERATOR_SETTINGS.values())
        remedy = next(filter(None, advice), remedy)
        super().__init__(
            f"{name}: no question column among {', '.join(columns[:40]) or 'its columns'}. {remedy}"
        )


def input_digests(source: Source, base: Path) -> dict[str, str]:
    """The hash of every file that reading this source depends on."""
    if folder := known_folder(source, base):
        return folder[0].digests(folder[1])
    location = locate(source, base)
    digests = {
        table.name: digest([file_digest(path) for path in files])
        for table, files in location.hub_tables
    }
    if found := location.files:
        digests = {found.name(path): file_digest(path) for path in found.data}
        for name in list(digests):
            for column, path in joined_files(source, name, base).items():
                digests[f"{name} joined with {column}"] = file_digest(path)
        beside = PRESETS[source.preset].companions if source.preset else ()
        companions = [path.with_name(name) for path in found.data for name in beside]
        store.pull_files(companions)
        digests |= {found.name(path): file_digest(path) for path in companions if path.is_file()}
        digests = digests or {"file names": digest([found.name(path) for path in found.pictures])}
    for path in location.archives.paths:
        digests[printable(os.path.relpath(path, location.root))] = file_digest(path)
    return digests


def keeps_missing_media(source: Source, base: Path) -> bool:
    """A release has already accepted its absent media, so there the default is to keep them."""
    if source.missing_media is None:
        if source.path is None:
            return False
        store.pull_file((folder := store.placed(base, source.path)) / MANIFEST)
        return is_release(folder)
    return source.missing_media == "keep"


def read_source(source: Source, base: Path, blobs: BlobStore) -> SourceItems:
    if folder := known_folder(source, base):
        return folder[0].read(source, base, folder[1], blobs)
    reader = _Reader(source, base, blobs)
    drafts = reader.drafts()
    # A row that gave its item a whole key has also given it a type.
    unsettled = [d for d in drafts if d.item.fate is None and d.item.answer_type == "text"]
    for name, rules in source.rules_by_part().items():
        settle_answers(
            [draft for draft in unsettled if draft.item.part == name],
            rules.answer_format or source.answer_format,
            rules.answer_type or source.answer_type,
            source.decimal,
            reader.notes,
        )
    items = [draft.item for draft in drafts]
    if any(item.embedding for item in items):
        for draft in drafts:
            if draft.item.fate is None and draft.item.embedding is None:
                draft.reject(RowError("bad_embedding", "the embedding is empty; fill it in"))
    if reader.location.archives.paths:
        usable = (item for item in items if item.fate is None)
        blobs.take_from(reader.location.archives, (m for item in usable for m in item.media))
    align_markers(items, reader.notes)
    for siblings in reader.siblings:
        key = digest(sorted(map(content_key, siblings)))
        for draft in siblings:
            draft.item.group_keys.append(key)
    assign_ids(drafts, source.explode is not None, reader.notes)
    return SourceItems(items, reader.notes, reader.roles or {})


def source_tables(
    source: Source, base: Path, location: Location, blobs: BlobStore | None = None
) -> Iterator[Table]:
    yield from (table for table, _ in location.hub_tables)
    options = ReadOptions(source.encoding, source.sheet, source.records, column_test(source))
    if blobs and (member := location.packed_table):
        copy = blobs.path(location.archives.unpack([member], blobs.put_file)[member])
        yield replace(open_file(copy, member[1], options), path=member[0].parent / member[1])
    if files := location.files:
        if files.pictures:
            yield open_pictures(files)
        for path in files.data:
            table = open_file(path, files.name(path), options)
            if source.preset and source.preset in _PREPARERS:
                table = _PREPARERS[source.preset](table, source)
            yield with_joins(table, source, base)


def table_columns(table: Table, explode: str | None) -> list[str]:
    if table.columns is not None and explode is None:
        return table.columns
    rows = (entry for row in table.rows() for entry in exploded(row, explode, set()))
    return list({key: None for row in rows if not row.problem for key in row.fields})


def picture_column(table: Table) -> str | None:
    """A column whose values look like pictures, whatever its name."""
    for row in islice(table.rows(), _ROWS_SAMPLED):
        for column, value in row.fields.items() if not row.problem else ():
            first = value[0] if isinstance(value, list) and value else value
            named = isinstance(first, str) and first.lower().endswith(PICTURE_SUFFIXES)
            if named or (isinstance(first, dict) and "bytes" in first):
                return column
    return None


class _Reader:
    def __init__(self, source: Source, base: Path, blobs: BlobStore) -> None:
        self.source, self.base, self.blobs = source, base, blobs
        self.location = locate(source, base)
        self.notes: list[str] = []
        self.roles: dict[str, Selector] | None = None
        self.siblings: list[list[Draft]] = []
        self._found: set[str] = set()
        self._columns: dict[str, None] = {}

    def drafts(self) -> list[Draft]:
        drafts: list[Draft] = []
        passed_over: list[NoQuestionError] = []
        files = self.location.files
        for table in source_tables(self.source, self.base, self.location, self.blobs):
            try:
                drafts += self._read_table(files, table)
            except NoQuestionError as error:
                if not (files and files.is_folder):
                    raise
                passed_over.append(error)
                self.notes.append(f"{table.name} has no question column and was not read")
        if passed_over and not drafts:
            raise passed_over[0]
        self._refuse_unknown_fields(drafts)
        return drafts

    def _read_table(self, files: Files | None, table: Table) -> list[Draft]:
        source = self.source
        columns = table_columns(table, source.explode)
        self._columns |= dict.fromkeys(columns)
        parts = {
            name: self._roles(rules, columns, files, table)
            for name, rules in source.rules_by_part().items()
        }
        own = next(iter(parts.values()))
        shared = own if self.roles is None else self.roles
        self.roles = {role: field for role, field in shared.items() if own.get(role) == field}
        self.notes += table.notes
        if "images" not in own and not source.preset and (column := picture_column(table)):
            self.notes.append(
                f"{table.name}: '{column}' looks like pictures but is not used; "
                f"set `columns.images` to {column}, or to null"
            )
        folder, root = table.path.parent, self.location.root
        if source.preset and PRESETS[source.preset].media_at_root:
            folder = root
        within = media_folders(source, self.base, self.location)
        media = MediaReader(source.name, folder, root, self.blobs, within)
        if source.media_roots:
            start = store.placed(self.base, source.media_roots[0])
            media = MediaReader(source.name, start, start, self.blobs, within, media)
        consumed = consumed_columns(parts.values())
        mappers = [
            Mapper(source, part, table.name, roles, media, consumed, self._found)
            for part, roles in parts.items()
        ]
        drafts = []
        for number, row in enumerate(table.rows()):
            entries = exploded(row, source.explode, self._found)
            made = [mapper.draft(entry, number) for entry in entries for mapper in mappers]
            drafts += made
            if len(made) > 1:
                self.siblings.append(made)
        restore_whole_ids(drafts)
        follow_picture_references(drafts, columns)
        return drafts

    def _roles(
        self, rules: ItemRules, columns: list[str], files: Files | None, table: Table
    ) -> dict[str, Selector]:
        given = self.source.columns.given() | rules.columns.given()
        if self.source.preset:
            return given
        # A column may serve as the category or group and still keep its usual role.
        taken = [
            expression
            for role, selector in given.items()
            for expression in expressions(selector)
            if role not in ("category", "group", "id")
        ]
        roles = recognise(columns, taken) | given
        if "question" not in roles and ((files and files.pictures) or _is_image_metadata(table)):
            roles["question"] = Selector(value=IMAGE_FOLDER_QUESTION)
        if "question" not in roles and columns:
            raise NoQuestionError(table.name, columns)
        # An exploded entry's fields may be named through their list, which is no column.
        listed = [*columns, *filter(None, [self.source.explode])]
        if files and files.is_folder and columns and not _can_supply(listed, roles["question"]):
            raise NoQuestionError(table.name, columns)
        return roles

    def _refuse_unknown_fields(self, drafts: list[Draft]) -> None:
        # A row stops at its first fault, so a nested field counts as absent only in whole rows.
        any_whole = any(draft.item.fate is None for draft in drafts)
        for path in sorted(mapped_paths(self.source) - self._found) if self._columns else ():
            if any_whole or not _can_supply(self._columns, Selector(field=path)):
                raise InputError(
                    f"no row has the field '{path}'. {suggestion(path, self._columns)}"
                )


def _can_supply(columns: Iterable[str], selector: Selector) -> bool:
    known = {column_key(column) for column in (*columns, FILE)}
    paths = field_paths(selector)
    return all({column_key(path), column_key(path.split(".")[0])} & known for path in paths)


def _is_image_metadata(table: Table) -> bool:
    """The table that labels an image folder, such as the Hub's `metadata.csv`."""
    return table.path.stem.lower() in ("metadata", "labels")
