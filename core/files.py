"""A file appears whole or not at all."""

import json
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .errors import InputError


@contextmanager
def _beside(path: Path) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    try:
        yield partial
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def replacing_file(path: Path) -> Iterator[Path]:
    with _beside(path) as partial:
        yield partial
        partial.replace(path)


@contextmanager
def reserving_file(path: Path, size: int) -> Iterator[Callable[[bytes], None]]:
    """Takes room on the disk at once. Yields a way to write the file into that room."""

    def write(data: bytes) -> None:
        with partial.open("rb+") as file:
            file.write(data)
            file.truncate()
        partial.replace(path)

    with _beside(path) as partial:
        partial.write_bytes(bytes(size))
        yield write


def write_text(path: Path, text: str) -> Path:
    with replacing_file(path) as partial:
        partial.write_bytes(text.encode(errors="replace"))
    return path


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=2, default=str) + "\n")


def write_lines(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    with replacing_file(path) as partial, partial.open("w", encoding="ascii") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def read_lines(path: Path, needed: set[str]) -> Iterator[dict[str, Any]]:
    if not path.exists():
        return
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):
                row = None
            if isinstance(row, dict) and all(isinstance(row.get(key), str) for key in needed):
                yield row
            elif line.strip():
                raise InputError(
                    f"{path}, line {number}: damaged. Delete that line and run the command that "
                    "wrote it again; the call is stored, and is not paid for twice."
                )
