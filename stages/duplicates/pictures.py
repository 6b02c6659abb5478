"""Which pictures are the same one, saved twice.

Vision models put two different mazes closer together than a photograph and its JPEG copy. So FAISS
searches thumbnails for candidates, and the pixels decide.
"""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from ...schemas.item import Medium
from ...schemas.item_pictures import open_picture
from ..vectors import own_neighbours

_THUMBNAIL_SIDE = 16
_CANDIDATES = 8
_COMPARED_SIDE = 256
# The largest differences, in levels of 255, that rescaling and compression leave at any one spot.
_THUMBNAIL_TOLERANCE = 16
_BRIGHTNESS_TOLERANCE = 20
_COLOUR_TOLERANCE = 20


def thumbnail(image: Image.Image) -> bytes:
    return image.resize((_THUMBNAIL_SIDE, _THUMBNAIL_SIDE), Image.Resampling.BILINEAR).tobytes()


def could_be_copies(thumbnails: NDArray[np.uint8], other: bytes) -> list[int]:
    """The rows of `thumbnails` that are close to the other one."""
    pixels = np.frombuffer(other, np.uint8).astype(np.int16)
    rows = np.arange(len(thumbnails))
    # A few pixels rule out nearly all.
    for columns in (slice(None, None, 53), slice(None)):
        gaps = np.abs(thumbnails[:, columns][rows] - pixels[columns]).max(axis=1)
        rows = rows[gaps <= _THUMBNAIL_TOLERANCE]
    return list(map(int, rows))


def same_picture(first: Image.Image, second: Image.Image) -> bool:
    small, large = sorted((first, second), key=lambda image: image.width)
    if abs(large.height * small.width / large.width - small.height) > 1 + small.height / 100:
        return False
    scale = min(1, _COMPARED_SIDE / max(small.size))
    size = (max(1, round(small.width * scale)), max(1, round(small.height * scale)))
    planes = [
        image.resize(size, Image.Resampling.BICUBIC).convert("YCbCr").split()
        for image in (first, second)
    ]
    # JPEG keeps less detail in colour than in brightness.
    checks = ((1, _BRIGHTNESS_TOLERANCE), (2, _COLOUR_TOLERANCE), (2, _COLOUR_TOLERANCE))
    for one, other, (blur, tolerance) in zip(*planes, checks, strict=True):
        a, b = (
            np.asarray(p.filter(ImageFilter.GaussianBlur(blur)), np.int16) for p in (one, other)
        )
        if np.abs(a - b).max() > tolerance:
            return False
    return True


def copied_pictures(
    pictures: Mapping[str, Medium], thumbnails: Mapping[str, bytes]
) -> dict[str, str]:
    """The original of each copy, by hash. A copy matches the original, so frames never chain."""
    hashes = sorted(pictures)
    if len(hashes) < 2:
        return {}
    pixels = np.stack([np.frombuffer(thumbnails[key], np.uint8) for key in hashes]).astype(
        np.float32
    )
    neighbours = own_neighbours(pixels, _CANDIDATES + 1)[1]
    opened = lru_cache(maxsize=2)(lambda at: open_picture(pictures[hashes[at]]))
    original: dict[int, int] = {}
    for at, candidates in enumerate(neighbours):
        for earlier in dict.fromkeys(original.get(c, c) for c in candidates.tolist() if c < at):
            close = np.abs(pixels[at] - pixels[earlier]).max() <= _THUMBNAIL_TOLERANCE
            if close and same_picture(opened(at), opened(earlier)):
                original[at] = earlier
                break
    return {hashes[copy]: hashes[first] for copy, first in original.items()}
