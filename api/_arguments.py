from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..core.errors import InputError
from ..core.failures import explanation
from ..core.storage import store

Paths = str | Path | Sequence[str | Path]


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not (failure := explanation(error)):
            raise
        failure.args = (store.shown(str(failure)),)
        raise failure from (error.__cause__ if failure is error else error)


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
