"""Reshape a table's rows before they are mapped: join label files and explode lists."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from ...core.errors import InputError, RowError
from ...schemas.source_recipe import Source
from ..formats.files import resolve
from ..formats.table import Row, Table, text_lines
from .fields import FILE, Fields
from .values import structured


def file_fields(name: str) -> dict[str, Any]:
    """What `_file` offers to selectors, from a file's path below the source's folder."""
    path = PurePosixPath(name)
    return {
        "name": path.name,
        "stem": path.stem,
        "path": name,
        "folder": path.parent.name or None,
        "folders": list(path.parent.parts),
        "dir": "/".join(path.parent.parts) or None,
    }


def joined_files(source: Source, name: str, base: Path) -> dict[str, Path]:
    fields = Fields({FILE: file_fields(name)}, set())
    try:
        paths = {field: resolve(base, fields.fill(path)) for field, path in source.join.items()}
    except RowError as error:
        raise InputError(f"`join`: {error.detail}. Only `_file` fields can be used.") from None
    for field, path in paths.items():
        if not path.is_file():
            raise InputError(f"`join.{field}`: no file at {path}. Give it relative to the recipe.")
    return paths


def with_joins(table: Table, source: Source, base: Path) -> Table:
    if not source.join:
        return table
    count = sum(1 for _ in table.rows())
    labels = {
        field: _aligned_lines(path, count, table.name, source.encoding)
        for field, path in joined_files(source, table.name, base).items()
    }

    def rows() -> Iterator[Row]:
        for number, row in enumerate(table.rows()):
            joined = {field: lines[number] for field, lines in labels.items()}
            yield replace(row, fields=row.fields | joined)

    return replace(table, rows=rows, columns=table.columns and [*table.columns, *labels])


def _aligned_lines(path: Path, count: int, name: str, encoding: str) -> list[str]:
    lines = [line.strip() for line in text_lines(path, path.name, encoding)]
    filled = [line for line in lines if line]
    if len(filled) == count:
        return filled
    while len(lines) > count and not lines[-1]:
        lines.pop()
    if len(lines) != count:
        raise InputError(
            f"{path.name} has {len(filled)} lines but {name} has {count} rows, so they cannot be "
            "joined. Give one line for each row, with no header."
        )
    return lines


def exploded(row: Row, path: str | None, found: set[str]) -> list[Row]:
    """A row for each entry of a list field; an entry's own fields hide the row's."""
    if path is None or row.problem:
        return [row]
    entries = structured(Fields(row.fields, found).get(path))
    if entries is None or entries == []:
        return [replace(row, problem=f"'{path}' is empty, so there is nothing to explode")]
    rows = []
    for number, entry in enumerate(entries if isinstance(entries, list) else [entries], 1):
        rest = {key: value for key, value in row.fields.items() if key != path.split(".")[0]}
        own = entry if isinstance(entry, dict) else {path: entry}
        rows.append(Row(f"{row.place}, entry {number}", rest | own, exploded=path))
    return rows
