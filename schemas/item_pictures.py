"""The pictures and the mask of an item."""

import json
import warnings
from pathlib import Path

from PIL import Image

from ..core.errors import BenchloomError
from ..core.hashing import bytes_digest
from ..core.media.pictures import decode_mask, decode_picture
from ..core.storage import store
from .item import Item, Medium


def picture_bytes(medium: Medium) -> bytes:
    path = Path(str(medium.location))
    data = path.read_bytes() if path.is_file() else b""
    if bytes_digest(data) == medium.hash:
        return data
    if store.pull_file(path) and bytes_digest(data := path.read_bytes()) == medium.hash:
        return data
    raise BenchloomError(f"{path} changed during the build. Run the build again.")


def picture_file(medium: Medium) -> str:
    """Of a picture that has been checked, if on another machine."""
    if store.is_mirrored(str(medium.location)):
        picture_bytes(medium)
    return str(medium.location)


def open_picture(medium: Medium, enough: int | None = None) -> Image.Image:
    return decode_picture(picture_bytes(medium), enough=enough)


def picture_size(medium: Medium) -> tuple[int, int]:
    """From the header of a picture that has been checked."""
    with warnings.catch_warnings(action="ignore"), Image.open(picture_file(medium)) as image:
        return image.size


def stored_mask(item: Item) -> Image.Image | None:
    encoded = json.loads(item.scoring).get("mask") if item.answer_type == "points" else None
    return decode_mask(encoded) if encoded else None
