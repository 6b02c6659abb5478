"""An item's pictures, small enough to embed in a page."""

import io

from PIL import Image

from ..core.pages import picture_url
from ..schemas.item import Fate, Item, Medium
from ..schemas.item_pictures import open_picture, stored_mask

_PICTURES_PER_ITEM = 2
_THUMBNAIL_SIZE = (300, 200)
_MASK_COLOUR = (0, 220, 90)


def thumbnails(item: Item) -> list[str]:
    """A rejected item's pictures may be the very fault."""
    usable = () if item.fate == Fate.REJECTED else item.pictures[:_PICTURES_PER_ITEM]
    return [thumbnail(medium, item) for medium in usable]


def thumbnail(medium: Medium, item: Item) -> str:
    image, buffer = open_picture(medium), io.BytesIO()
    image.thumbnail(_THUMBNAIL_SIZE)
    if (mask := stored_mask(item)) and medium is item.pictures[0]:
        image = tinted(image, mask)
    image.save(buffer, "JPEG", quality=80)
    return picture_url(buffer.getvalue())


def tinted(image: Image.Image, mask: Image.Image) -> Image.Image:
    tint = Image.blend(image, Image.new("RGB", image.size, _MASK_COLOUR), 0.55)
    return Image.composite(tint, image, mask.resize(image.size))
