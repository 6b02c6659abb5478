"""An item's text and pictures, in the order in which a person reads them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image, ImageDraw

from ..core.errors import RowError
from ..core.media.pictures import decode_picture, scaled_jpeg
from ..core.pages import picture_url
from ..schemas.item import IMAGE_MARKER, Item, Medium
from ..schemas.item_pictures import stored_mask
from ..stages.thumbnails import tinted

PICTURE_SIDE = 1400
_FRAME_SIDE = 640


@dataclass(frozen=True)
class Figure:
    """With no address, the caption says why."""

    url: str | None
    caption: str
    is_frame: bool = False
    # Points are given on the first picture.
    first: bool = False


Piece = str | Figure


@dataclass(frozen=True)
class Layout:
    # The pictures that no marker places.
    figures: list[Figure]
    question: list[Piece]
    options: list[list[Piece]]


def lay_out(item: Item, pictures: Sequence[bytes], side: int = PICTURE_SIDE) -> Layout:
    """A picture takes the place of its first marker, as it does for a model."""
    unplaced, absent = _figures(item, pictures, side)

    def pieces(text: str) -> list[Piece]:
        return [
            unplaced.pop(int(part), f"[image {part}]") if at % 2 else part
            for at, part in enumerate(IMAGE_MARKER.split(text))
        ]

    question, *options = map(pieces, (item.question, *(item.choices or ())))
    return Layout([*unplaced.values(), *absent], question, options)


def _figures(
    item: Item, pictures: Sequence[bytes], side: int
) -> tuple[dict[int, Figure], list[Figure]]:
    """By the number that a marker would give them; and the videos that have no frames."""
    # The table of held items has pictures, but no `media`.
    media = item.media or [Medium("image", None, "", hash="held") for _ in pictures]
    visual = [medium for medium in media if medium.kind != "video"]
    data, figures = enumerate(pictures), {}
    for number, medium in enumerate(visual, 1):
        if not medium.present or (found := next(data, None)) is None:
            figures[number] = _absent(medium)
            continue
        is_frame, first = medium.kind == "frame", found[0] == 0
        own_side = min(side, _FRAME_SIDE) if is_frame else side
        caption = f"{medium.kind} {number}" if len(visual) > 1 else ""
        try:
            url = picture_url(as_jpeg(found[1], own_side, item if first else None))
            figures[number] = Figure(url, caption, is_frame, first)
        except RowError:
            figures[number] = Figure(None, "This picture cannot be decoded.")
    framed = any(medium.kind == "frame" for medium in visual)
    return figures, [_absent(m) for m in media if m.kind == "video" and not framed]


def _absent(medium: Medium) -> Figure:
    return Figure(None, f"The release lacks the {medium.kind} {medium.reference or ''}".strip())


def as_jpeg(data: bytes, side: int, pointed: Item | None = None) -> bytes:
    """With the region that answers `pointed` tinted, if it has one."""
    image = decode_picture(data)
    image.thumbnail((side, side))
    if pointed and (region := _region(pointed, image.size)):
        image = tinted(image, region)
    # Pillow would copy the file's comment, which may hold its label.
    image.info.clear()
    return scaled_jpeg(image, side)


def _region(item: Item, size: tuple[int, int]) -> Image.Image | None:
    if mask := stored_mask(item):
        return mask.resize(size)
    if item.answer_type != "points" or not (corners := json.loads(item.scoring).get("polygon")):
        return None
    region = Image.new("L", size)
    ImageDraw.Draw(region).polygon([(x * size[0], y * size[1]) for x, y in corners], 255)
    return region


def keyless(item: Item) -> Item:
    """Ids and hashes may cover the key, and file names may spell it."""
    media = [Medium(m.kind, None, "", hash="shown") for m in item.pictures]
    return Item("", "", question=item.question, choices=item.choices, media=media)
