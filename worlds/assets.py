"""Which of the user's photographs, clips or meshes a world may draw on."""

import warnings
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import Annotated, TypeVar

from pydantic import Field

from ..core.errors import InputError, RowError
from ..core.hashing import digest
from ..core.media.media_roots import require_inside
from ..schemas.section import Text
from .world import Settings

T = TypeVar("T")
R = TypeVar("R")
_Edge = Annotated[float, Field(ge=0, le=1)]


class AssetSettings(Settings):
    """These say how starts are drawn, and are left out of a saved one."""

    # A folder or a COCO file. Without one, the world generates what it needs.
    assets: Text | None = Field(default=None, exclude=True)
    # The folder of a COCO file's photographs.
    media_root: Text | None = Field(default=None, exclude=True)
    license: Text | None = Field(default=None, exclude=True)
    # The part of the assets to use, so that splits can have one each.
    share: tuple[_Edge, _Edge] = Field(default=(0.0, 1.0), exclude=True)


class Picker:
    """Reads files as they are drawn, since there may be very many, and skips the unusable."""

    def __init__(self, notes: list[str]) -> None:
        self._notes = notes
        self._skipped: set[int] = set()

    def __call__(
        self, rng: Random, entries: Sequence[T], path: Callable[[T], Path], read: Callable[[T], R]
    ) -> R | None:
        """`read` must not use `rng`: a seed gives the same start whatever was skipped before."""
        if (at := rng.randrange(len(entries))) in self._skipped:
            return None
        try:
            return read(entries[at])
        except RowError as error:
            cause = error.detail
        except OSError as error:
            cause = f"cannot be read ({error.strerror})"
        if len(self._skipped) + 1 == len(entries):
            raise InputError(f"no asset can be used: {path(entries[at])} {cause}.")
        self._skipped.add(at)
        self._notes.append(f"{path(entries[at]).name} {cause}")
        warnings.warn(f"Skipped an asset: {path(entries[at])} {cause}.", stacklevel=1)
        return None


def own_share(settings: AssetSettings, assets: Sequence[T], name: Callable[[T], str]) -> list[T]:
    """Worlds that read the same files cut them in the same way."""
    ordered = sorted(assets, key=lambda asset: digest(name(asset)))
    low, high = (_cut(edge, len(ordered)) for edge in settings.share)
    if low >= high:
        raise InputError(
            f"{settings.assets} has {len(ordered)} usable assets, too few to give each split its "
            "own. Add more."
        )
    return ordered[low:high]


def _cut(edge: float, count: int) -> int:
    """An inner edge leaves an asset on either side, if there are two."""
    return round(edge * count) if edge in (0, 1) else min(max(round(edge * count), 1), count - 1)


@lru_cache(maxsize=16)
def asset_files(settings: AssetSettings, suffixes: tuple[str, ...]) -> list[Path]:
    """The share of the files below the folder `assets`, hidden ones aside."""
    folder = Path(str(settings.assets)).expanduser()
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name one with {', '.join(suffixes)} files.")
    found = [
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and path.is_file()
    ]
    if not found:
        raise InputError(f"{folder} has no {', '.join(suffixes)} files. Name another folder.")
    require_inside(found, folder)
    return own_share(settings, found, lambda path: path.relative_to(folder).as_posix())
