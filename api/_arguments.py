from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar, get_args

from ..core.errors import BenchloomError, InputError, stopped_by, suggestion
from ..core.storage import store
from ..evaluator.agent_tasks.records import Rules
from ..evaluator.tool_use.names import Match, Task
from ..schemas.scoring import Coordinates

T = TypeVar("T", bound=str)
Paths = str | Path | Sequence[str | Path]


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except (BenchloomError, OSError, MemoryError) as error:
        failure = error if isinstance(error, BenchloomError) else stopped_by(error)
        failure.args = (store.shown(str(failure)),)
        raise failure from None


def listed(values: Paths, option: str) -> list[str]:
    if not values:
        raise InputError(f"give at least one {option}.")
    return [str(values)] if isinstance(values, str | Path) else list(map(str, values))


def release_path(release: str | Path) -> Path:
    """One on S3 is fetched."""
    with explained():
        return store.fetched(Path(), release)


def local_path(path: str | Path) -> Path:
    if store.is_url(path):
        raise InputError(
            f"'{Path(path).name}' is on S3, and this command needs a local path for it. Copy from "
            "or to S3 with a tool such as `aws s3 sync`."
        )
    return Path(path).expanduser()


def optional_path(path: str | Path | None) -> Path | None:
    return None if path is None else local_path(path)


def one_of(written: str | None, known: Sequence[T], option: str) -> T | None:
    if written is not None and written.lower() not in known:
        raise InputError(f"{option} {written}: unknown. {suggestion(written, known)}")
    return next((name for name in known if name == (written or "").lower()), None)


def read_coordinates(written: str | None) -> Coordinates | None:
    known: Sequence[Coordinates] = get_args(Coordinates)
    return one_of(written, known, "--coordinates")


def read_task(written: str | None) -> Task | None:
    known: Sequence[Task] = get_args(Task)
    return one_of(written, known, "--task")


def read_rules(written: str | None) -> Rules:
    known: Sequence[Rules] = get_args(Rules)
    return one_of(written, known, "--rules") or "strict"


def read_match(written: str | None) -> Match | None:
    known: Sequence[Match] = get_args(Match)
    return one_of(written, known, "--match")
