"""The files that an evaluation writes appear whole or not at all."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..schemas.errors import InputError
from ..schemas.files import replacing_file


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
