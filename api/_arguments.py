from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

from ..schemas.errors import InputError, stopped_by, suggestion
from ..schemas.scoring import Coordinates

Paths = str | Path | Sequence[str | Path]


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise stopped_by(error) from None


def listed(values: Paths, option: str) -> list[str]:
    if not values:
        raise InputError(f"give at least one {option}.")
    return [str(values)] if isinstance(values, str | Path) else list(map(str, values))


def optional_path(path: str | Path | None) -> Path | None:
    return None if path is None else Path(path).expanduser()


def read_coordinates(written: str | None) -> Coordinates | None:
    known: dict[str, Coordinates] = {name: name for name in get_args(Coordinates)}
    if written is not None and written.lower() not in known:
        raise InputError(f"--coordinates {written}: unknown. {suggestion(written, known)}")
    return known.get((written or "").lower())
