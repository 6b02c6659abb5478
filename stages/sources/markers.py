"""Keep an item's pictures and its `<image N>` markers true to each other."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from ...schemas.item import IMAGE_MARKER, Item, Medium
from ..formats.table import column_key
from .draft import Draft


def follow_picture_references(drafts: Sequence[Draft], columns: Sequence[str]) -> None:
    if not {"index", "image"} <= {column_key(column) for column in columns}:
        return
    holders = {
        draft.item.source_id: draft.item.media
        for draft in drafts
        if draft.item.pictures and draft.item.source_id
    }
    for item in (draft.item for draft in drafts if holders):
        if not item.media:
            # VLMEvalKit drops such a row; here `missing_media` decides.
            item.media = [Medium("image", None, f"{item.source}/{item.source_id}")]
        elif len(item.media) == 1 and (reference := item.media[0].reference):
            shared = holders.get(PurePosixPath(reference).name.removesuffix(".0"))
            item.media = [replace(medium) for medium in shared] if shared else item.media


def align_markers(items: Sequence[Item], notes: list[str]) -> None:
    pictured = any(item.media for item in items)
    relabelled = 0
    for item in (item for item in items if "<" in item.question):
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
