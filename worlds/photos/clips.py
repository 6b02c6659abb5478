"""Read the user's captioned clips. One that cannot be used raises `RowError`."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image
from pydantic import AliasChoices, Field, TypeAdapter

from ...core import limits
from ...core.errors import RowError
from ...core.hashing import file_digest
from ...core.media.pictures import decode_picture
from ...core.media.video import video_frames
from ..world import Asset
from .coco import Record
from .documents import LONGEST_PHRASE, json_file, read_document, users_phrase
from .embedded import packed
from .ordering import TILE
from .photo_files import fitted, require_shape

# Choose frames of a clip. Each sampler gives their numbers, in time order.
Sampler = Literal["salient", "uniform", "distinct"]
GLANCE = 64
SUFFIXES = (".mp4", ".m4v", ".mov", ".webm", ".mkv", ".avi", ".mpg", ".mpeg", ".ogv", ".gif")
_CAPTIONS = "captions.json"
_WHAT = "captions as a JSON list of objects with `id` and `label`"
_MOST_FRAMES = 100
_MOST_BYTES = 512 * limits.MEBIBYTE


def sample(
    sampler: Sampler, frames: Iterable[Image.Image], count: int, threshold: float
) -> list[int]:
    """The clip has at least `count` + 2 frames."""
    greys = (frame.convert("L").resize((GLANCE, GLANCE)) for frame in frames)
    levels = np.stack([np.asarray(grey, np.int16).ravel() for grey in greys])

    def differences(at: int) -> list[float]:
        """From every frame: the mean absolute difference in grey, from 0 to 1."""
        return list((np.abs(levels - levels[at]).mean(axis=1) / 255).tolist())

    if sampler == "distinct":
        table = np.array([differences(at) for at in range(len(levels))])
        kept = list(divmod(int(table.argmax()), len(table)))
        while len(kept) < count:
            kept.append(int(table[kept].min(axis=0).argmax()))
        return sorted(kept)
    if sampler == "salient":
        kept, from_last = [0], differences(0)
        for at in range(1, len(levels)):
            if from_last[at] >= threshold:
                kept, from_last = [*kept, at], differences(at)
            if len(kept) == count:
                return kept
    return [round(at * (len(levels) - 1) / (count + 1)) for at in range(1, count + 1)]


class Clip(NamedTuple):
    asset: Asset
    caption: str
    # The numbers of the chosen frames, and the frames, in time order.
    moments: tuple[int, ...]
    frames: tuple[bytes, ...]


class _Label(Record):
    id: str
    label: str = Field(validation_alias=AliasChoices("label", "caption"))


def read_clip(
    path: Path, folder: Path, license: str | None, sampler: Sampler, count: int, threshold: float
) -> Clip:
    if path.stat().st_size > _MOST_BYTES:
        raise RowError("too_large", "is larger than 512 MiB; cut it")
    caption = users_phrase(_caption(path, folder), "caption")
    file_hash, moments, frames = _sampled(path, path.stat().st_mtime_ns, sampler, count, threshold)
    return Clip(Asset(id=file_hash, name=path.name, license=license), caption, moments, frames)


@lru_cache(maxsize=256)
def _sampled(
    path: Path, changed: int, sampler: Sampler, count: int, threshold: float
) -> tuple[str, tuple[int, ...], tuple[bytes, ...]]:
    """`changed` keeps an edited file out of the cache."""
    frames = [data for _, data in video_frames(str(path), _MOST_FRAMES)]
    if len(frames) < count + 2:
        raise RowError("too_short", f"has {len(frames)} frames, and needs {count + 2}; replace it")
    moments = tuple(sample(sampler, map(decode_picture, frames), count, threshold))
    chosen = [decode_picture(frames[at]) for at in moments]
    if len({frame.size for frame in chosen}) > 1:
        raise RowError("broken_media", "changes its size part of the way through; replace it")
    require_shape(chosen[0])
    return file_digest(path), moments, tuple(packed(fitted(frame, TILE)) for frame in chosen)


def _caption(path: Path, folder: Path) -> str:
    if (own := path.with_suffix(".txt")).is_file():
        try:
            with own.open(encoding="utf-8-sig") as file:
                return file.read(100 * LONGEST_PHRASE)
        except UnicodeError:
            raise RowError("bad_phrase", f"has a caption, {own.name}, that is not UTF-8") from None
    listed = _listed(*json_file(folder / _CAPTIONS, _WHAT)) if (folder / _CAPTIONS).exists() else {}
    name = path.relative_to(folder)
    captions = listed.get(name.as_posix()) or listed.get(name.with_suffix("").as_posix()) or set()
    if len(captions) != 1:
        raise RowError(
            "bad_phrase", f"has {len(captions)} captions; give it one in {own.name} or {_CAPTIONS}"
        )
    return min(captions)


@lru_cache(maxsize=4)
def _listed(path: Path, changed: int) -> dict[str, set[str]]:
    listed = defaultdict(set)
    for one in read_document(path, TypeAdapter(list[_Label]), _WHAT):
        listed[one.id].add(one.label)
    return listed
