"""Pictures inside a state: small JPEGs, and masks as PNGs."""

import io
from functools import lru_cache
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import AfterValidator, Field

from ...core.errors import RowError
from ...core.limits import MEBIBYTE
from ...core.media.pictures import decode_picture, scaled_jpeg

Mask = NDArray[np.bool_]
_SIDES = range(8, 1025)


@lru_cache(maxsize=32)
def opened(data: bytes) -> Image.Image:
    """Shared between callers: copy it before drawing on it."""
    try:
        image = decode_picture(data)
    except RowError as error:
        raise ValueError(f"the picture {error.detail}") from None
    if image.width not in _SIDES or image.height not in _SIDES:
        raise ValueError(f"a picture's sides are from {_SIDES[0]} to {_SIDES[-1]} pixels")
    return image


def _readable(data: bytes) -> bytes:
    opened(data)
    return data


Picture = Annotated[bytes, Field(max_length=2 * MEBIBYTE), AfterValidator(_readable)]


def packed(image: Image.Image) -> bytes:
    return scaled_jpeg(image, max(image.size))


def packed_mask(mask: Mask) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(mask).save(buffer, "PNG")
    return buffer.getvalue()


def opened_mask(data: bytes) -> Mask:
    return np.asarray(opened(data).getchannel(0)) > 127
