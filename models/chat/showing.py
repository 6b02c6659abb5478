"""Show an item to a model: its pictures, scaled down, where its text marks them."""

from collections.abc import Sequence
from functools import lru_cache, partial

from ...core.hashing import digest
from ...core.media.pictures import evenly_spaced, scaled_jpeg
from ...schemas.item import IMAGE_MARKER, Item, Medium
from ...schemas.item_pictures import open_picture
from .messages import Picture


def shown_pictures(item: Item, most: int, side: int) -> dict[int, Picture]:
    """Up to `most`, evenly spaced, each under the number that a marker would give it."""
    visual = [medium for medium in item.media if medium.kind != "video"]
    present = [(number, medium) for number, medium in enumerate(visual, 1) if medium.present]
    return {
        number: Picture(
            digest(medium.hash, side),
            partial(_scaled, str(medium.location), medium.key, side),
            "image/jpeg",
            side,
        )
        for number, medium in evenly_spaced(present, most)
    }


# An item's voters ask for its pictures one after another.
@lru_cache(maxsize=256)
def _scaled(location: str, hash_: str, side: int) -> bytes:
    return scaled_jpeg(open_picture(Medium("image", None, hash_, location, hash_)), side)


def interleaved(text: str, pictures: dict[int, Picture]) -> Sequence[str | Picture]:
    """A picture takes the place of its first marker. Those with no marker come first."""
    unplaced = dict(pictures)
    parts: list[str | Picture] = [""]
    for at, piece in enumerate(IMAGE_MARKER.split(text)):
        if at % 2 and int(piece) in unplaced:
            parts += [unplaced.pop(int(piece)), ""]
        else:
            parts[-1] = f"{parts[-1]}{f'[image {piece}]' if at % 2 else piece}"
    return [*unplaced.values(), *filter(None, parts)]
