"""Arguments that may be tables in memory, and not paths."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..core.errors import BenchloomError, InputError
from ..core.hashing import digest, folder_digests

# A path or several, or a DataFrame, an Arrow table, a `Dataset` or a list of dicts.
Data = Any

_KEPT = "outputs/in-memory-sources"


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


class Spool:
    """Holds them as files for the length of one call."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def paths(self, given: Data, name: str, option: str | None = None) -> list[str]:
        """With `option`, there has to be one."""
        # A list is a table if it holds rows. A `DatasetDict` is a mapping too, and no row.
        several = isinstance(given, list | tuple) and not any(
            isinstance(own, Mapping) and "Dataset" not in type(own).__name__ for own in given
        )
        values = list(given) if several else [given]
        if option and not any(not _is_path(own) or own for own in values):
            raise InputError(f"give at least one {option}.")
        names = [name] if len(values) == 1 else [f"{name}-{at + 1}" for at in range(len(values))]
        return [self._path(*pair) for pair in zip(values, names, strict=True)]

    def _path(self, given: Data, name: str) -> str:
        if _is_path(given):
            return os.fspath(given)
        from ..stages.formats.objects import save_table

        return str(save_table(given, self.folder / name, name))

    def shown(self, text: str) -> str:
        return re.sub(rf"{re.escape(str(self.folder))}/[^/]+/", "", text)


@contextmanager
def spooling() -> Iterator[Spool]:
    with tempfile.TemporaryDirectory() as folder:
        try:
            yield (spool := Spool(Path(folder)))
        except BenchloomError as error:
            error.args = (spool.shown(str(error)),)
            raise


def with_files(recipe: Mapping[str, Any], base: Path) -> dict[str, Any]:
    """With a file in the place of each source's `data`. It is kept, as the manifest names it."""
    sources = recipe.get("sources")
    if isinstance(sources, Sequence) and not isinstance(sources, str):
        recipe = {**recipe, "sources": [_with_file(own, base) for own in sources]}
    plain: dict[str, Any] = _with_text_paths(recipe)
    return plain


def _with_file(source: Any, base: Path) -> Any:
    if not isinstance(source, Mapping) or "data" not in source:
        return source
    from ..stages.formats.objects import save_table

    own = {key: value for key, value in source.items() if key != "data"}
    if "name" not in own or own.keys() & {"path", "hub"}:
        raise InputError("a source with `data` needs a `name`, and takes no `path` or `hub`.")
    (base / _KEPT).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=base / _KEPT) as work:
        try:
            file = save_table(source["data"], made := Path(work, "made"), "data")
        except InputError as error:
            raise InputError(f"source '{own['name']}': {error}") from None
        place = Path(_KEPT, digest(folder_digests(made))[:16])
        shutil.rmtree(base / place, ignore_errors=True)
        made.rename(base / place)
    # Paths in its cells start where the recipe's do.
    return {"path": (place / file.name).as_posix(), "media_root": "."} | own


def _with_text_paths(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _with_text_paths(own) for key, own in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_with_text_paths, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value
