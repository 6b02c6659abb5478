"""VLMEvalKit's TSV stores a shared picture once; other rows give that row's `index` instead."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from ...schemas.item import Medium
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
