"""Check that each item's pictures are there and can be decoded."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..schemas import limits
from ..schemas.errors import InputError, RowError
from ..schemas.hashing import file_digest
from ..schemas.item import Fate, Item, Medium, reason_code
from .duplicates.pictures import thumbnail
from .pictures import open_picture


def hash_media(items: Sequence[Item]) -> dict[str, str]:
    """The hash of each named file that exists, by location."""
    named = {str(m.location) for item in items for m in item.media if m.location and not m.present}
    readable = (path for path in sorted(named) if os.path.isfile(path) and os.access(path, os.R_OK))
    return {path: file_digest(Path(path)) for path in readable}


def check_items(
    items: Sequence[Item], hashes: dict[str, str], keep_missing: bool
) -> dict[str, bytes]:
    """Mark media as present and reject unusable items. Returns thumbnails by picture hash."""
    thumbnails: dict[str, bytes] = {}
    for item in (item for item in items if item.fate is None):
        for medium in item.media:
            medium.hash = medium.hash or hashes.get(str(medium.location))
            medium.location = medium.location and os.path.realpath(medium.location)
        for medium in item.media:
            try:
                _check_medium(medium, keep_missing, thumbnails)
            except RowError as error:
                name = (
                    f"{medium.kind} '{medium.reference}'"
                    if medium.reference
                    else f"the {medium.kind}"
                )
                item.drop(Fate.REJECTED, error.code, f"{item.origin}: {name} {error.detail}")
                break
    return thumbnails


def _check_medium(medium: Medium, keep_missing: bool, thumbnails: dict[str, bytes]) -> None:
    if not medium.present and not keep_missing:
        remedy = "set `media_root` to its folder" if medium.location else "supply it as a file"
        raise RowError("missing_media", f"is absent; {remedy}, or set `missing_media: keep`")
    if medium.kind == "image" and medium.present and medium.key not in thumbnails:
        if os.path.getsize(str(medium.location)) > limits.PICTURE_BYTES:
            raise RowError("too_large", "is larger than 128 MiB; scale it down")
        thumbnails[medium.key] = thumbnail(open_picture(medium))


def require_usable(source: str, items: Sequence[Item]) -> None:
    if all(item.fate for item in items):
        reasons = [str(item.reason) for item in items]
        code, count = Counter(map(reason_code, reasons)).most_common(1)[0]
        example = next(reason for reason in reasons if reason_code(reason) == code)
        raise InputError(
            f"source '{source}' yields no items: all {len(items)} were rejected, "
            f"{count} like this one.\n{example}"
        )
