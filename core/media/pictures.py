"""Open pictures safely, and as a person would see them."""

import base64
import io
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from .. import limits
from ..errors import RowError

T = TypeVar("T")

# Raster formats only: Pillow would hand PostScript to an interpreter.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")


def require_loadable(path: str | Path) -> None:
    if Path(path).stat().st_size > limits.PICTURE_BYTES:
        raise RowError("too_large", "is larger than 128 MiB; scale it down")


def decode_picture(
    data: bytes,
    convert: Callable[[Image.Image], Image.Image] | None = None,
    enough: int | None = None,
) -> Image.Image:
    """Upright and, unless `convert` is given, in RGB with white behind anything transparent.

    A large JPEG is decoded faster at a smaller scale, if that leaves it `enough` pixels long.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(data), formats=_FORMATS)
        if image.width * image.height > limits.PICTURE_PIXELS:
            raise Image.DecompressionBombError
        if enough:
            width, height = (max(1, side * enough // max(image.size)) for side in image.size)
            image.draft(None, (width, height))
        return (convert or _as_rgb)(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError:
        raise RowError("too_large", "has more than 80 million pixels; scale it down") from None
    except UnidentifiedImageError:
        raise RowError("broken_media", f"is none of {', '.join(_FORMATS)}; replace it") from None
    except MemoryError:
        # No fault of the picture's: another machine would keep it.
        raise
    except Exception as error:  # each of Pillow's decoders has its own errors
        raise RowError("broken_media", f"cannot be decoded ({error}); replace it") from None


def scaled_jpeg(image: Image.Image, side: int) -> bytes:
    buffer = io.BytesIO()
    image.thumbnail((side, side))
    image.save(buffer, "JPEG", quality=90)
    return buffer.getvalue()


def evenly_spaced(values: Sequence[T], most: int) -> list[T]:
    """The middle one of each of `most` equal runs; all of them if there are no more."""
    count = min(most, len(values))
    return [values[(2 * at + 1) * len(values) // (2 * count)] for at in range(count)]


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Converting would clip a depth map or a 16-bit scan to plain white.
        levels = np.nan_to_num(np.asarray(image, np.float32))
        scaled = 255 * (levels - levels.min()) / (np.ptp(levels) or 1)
        image = Image.fromarray(scaled.astype(np.uint8))
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return image.convert("RGB")


def decode_mask(encoded: str) -> Image.Image:
    return decode_picture(base64.b64decode(encoded), first_channel)


def first_channel(image: Image.Image) -> Image.Image:
    """What is transparent is outside the mask."""
    if image.mode.startswith(("I", "F")):
        return image
    black = Image.new("RGBA", image.size, "black")
    return Image.alpha_composite(black, image.convert("RGBA")).getchannel(0)
