"""Keep `<image N>` markers true to the pictures that an item has."""

from collections.abc import Sequence

from ...schemas.item import IMAGE_MARKER, Item, Medium


def align_markers(items: Sequence[Item], notes: list[str]) -> None:
    pictured = any(item.media for item in items)
    relabelled = 0
    for item in items:
        highest = max(map(int, IMAGE_MARKER.findall(item.question)), default=0)
        count = sum(medium.kind == "image" for medium in item.media)
        if highest > count > 0:
            item.question = _with_labels_after(item.question, count)
            relabelled += 1
        elif highest and pictured and not item.media:
            # The question points at a picture that the row lacks: `missing_media` decides.
            item.media = [Medium("image", None, f"{item.source}/{item.source_id or item.question}")]
    if relabelled:
        notes.append(
            f"{relabelled} questions mark more pictures than their rows have; "
            "the extra <image N> markers became the plain text [image N]"
        )


def _with_labels_after(question: str, count: int) -> str:
    """Such a marker may name a labelled panel of one combined picture, so its number stays."""
    return IMAGE_MARKER.sub(lambda m: m[0] if int(m[1]) <= count else f"[image {m[1]}]", question)
