"""What the worlds made from photographs and clips have in common."""

from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from ...core.drawing.scenes import compose, extras
from ..assets import AssetSettings, Picker, asset_files
from ..world import Asset, Frozen, World
from .coco import read_coco
from .photo_files import SUFFIXES, Photo, PhotoFile, read_photo

_PIXELS = {"photo", "mask", "frames"}


class Pictured(Frozen):
    asset: Asset

    def __repr_args__(self) -> Iterator[tuple[str | None, Any]]:
        return (pair for pair in super().__repr_args__() if pair[0] not in _PIXELS)


C = TypeVar("C", bound=AssetSettings)
S = TypeVar("S", bound=Pictured)


class PhotoWorld(World[C, S]):
    def __init__(self, settings: C) -> None:
        super().__init__(settings)
        self._pick = Picker(self.skipped)

    def asset(self, state: S) -> Asset:
        return state.asset

    def canonical(self, state: S) -> Any:
        return [state.asset.id, state.model_dump(mode="json", exclude={"asset", *_PIXELS})]

    def _photo(self, rng: Random, side: int, square: bool = False) -> Photo | None:
        """From the folder or the COCO file, or else generated."""
        settings = self.settings
        if settings.assets is None:
            scene = compose(rng, [], extras(rng, on_land=12, in_sky=4), zoom=1.25)
            return Photo(scene.picture(side, square), Asset(id=scene.id))
        if Path(settings.assets).expanduser().is_file():
            return self._pick(
                rng,
                read_coco(settings).photos,
                lambda photo: photo.file.path,
                lambda photo: read_photo(photo.file._replace(size=None), side, square),
            )
        return self._pick(
            rng,
            asset_files(settings, SUFFIXES),
            Path,
            lambda path: read_photo(PhotoFile(path, settings.license), side, square),
        )
