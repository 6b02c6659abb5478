"""Read the user's photographs. One that cannot be used raises `RowError`."""

import io
import warnings
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags, Image, ImageOps

from ...core.errors import RowError
from ...core.hashing import bytes_digest
from ...core.media.pictures import decode_picture, require_loadable
from ..world import Asset

SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif")
_LEAST_SIDE = 64
_LONGEST_SHAPE = 4


class PhotoFile(NamedTuple):
    path: Path
    license: str | None
    # The width and height that its masks were drawn for.
    size: tuple[int, int] | None = None


class Photo(NamedTuple):
    image: Image.Image
    asset: Asset


def read_photo(file: PhotoFile, side: int, square: bool = False) -> Photo:
    """Upright, in RGB, with a long side of `side`. `square` keeps the middle only."""
    require_loadable(file.path)
    return _read(file, side, square, file.path.stat().st_mtime_ns)


@lru_cache(maxsize=64)
def _read(file: PhotoFile, side: int, square: bool, changed: int) -> Photo:
    """`changed` keeps an edited file out of the cache."""
    data = file.path.read_bytes()
    image = decode_picture(data)
    require_shape(image)
    if file.size:
        _require_fit(data, image.size, file.size)
    asset = Asset(id=bytes_digest(data), name=file.path.name, license=file.license)
    return Photo(fitted(image, side, square), asset)


def fitted(image: Image.Image, side: int, square: bool = False) -> Image.Image:
    scaled = (ImageOps.fit if square else ImageOps.contain)(image, (side, side))
    # A file's comments stay out of the state.
    scaled.info = {}
    return scaled


def require_shape(image: Image.Image) -> None:
    short, long = sorted(image.size)
    if short < _LEAST_SIDE or long > _LONGEST_SHAPE * short:
        raise RowError(
            "too_small",
            f"is {image.width} x {image.height} pixels; each side needs {_LEAST_SIDE} or more, "
            f"and at most {_LONGEST_SHAPE} times the other",
        )


def _require_fit(data: bytes, size: tuple[int, int], stated: tuple[int, int]) -> None:
    with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data)) as image:
        turn = image.getexif().get(ExifTags.Base.Orientation, 1)
    # Tools disagree on whether masks follow the turn. Only a change of shape shows that they do.
    if turn in range(2, 9) and not (turn > 4 and size == stated != size[::-1]):
        raise RowError(
            "broken_media",
            "is turned by its EXIF data, and its masks may not be; save it as they were drawn",
        )
    if size != stated:
        raise RowError(
            "broken_media",
            f"is {size[0]} x {size[1]} pixels, and its masks are for {stated[0]} x {stated[1]}; "
            "use the photograph that was annotated",
        )
