"""Keep `<image N>` markers true to the pictures that an item has."""

from collections.abc import Sequence

from ...schemas.item import IMAGE_MARKER, Item, Medium


def align_markers(items: Sequence[Item], notes: list[str]) -> None:
    pictured = any(item.media for item in items)
    trimmed = 0
    for item in items:
        highest = max(map(int, IMAGE_MARKER.findall(item.question)), default=0)
        count = sum(medium.kind == "image" for medium in item.media)
        if highest > count > 0:
            item.question = _without_markers_after(item.question, count)
            trimmed += 1
        elif highest and pictured and not item.media:
            # The question points at a picture that the row lacks: `missing_media` decides.
            item.media = [Medium("image", None, f"{item.source}/{item.source_id or item.question}")]
    if trimmed:
        notes.append(
            f"{trimmed} questions mark more pictures than their rows have; "
            "the extra <image N> markers were removed"
        )


def _without_markers_after(question: str, count: int) -> str:
    return IMAGE_MARKER.sub(lambda m: m[0] if int(m[1]) <= count else "", question).strip()
