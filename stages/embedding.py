"""What is embedded, and how text and picture vectors combine."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..core.hashing import digest
from ..schemas.item import IMAGE_MARKER, Item
from .vectors import Vectors, unit

# The key-less voters compare each text with every example, so they see this many at a time.
BATCH_TEXTS = 20_000


def item_text(item: Item) -> str:
    """The question and its options, sorted so that their order does not matter."""
    words = IMAGE_MARKER.sub(" ", item.question).split()
    if item.choices:
        words += sorted([option for option in item.choices if len(option.strip("().")) > 1])
    return " ".join(words)


def text_batches(items: Sequence[Item]) -> list[list[Item]]:
    """Fair samples of up to `BATCH_TEXTS` distinct texts, each with all the items of its texts."""
    if len(items) <= BATCH_TEXTS:
        return [list(items)]
    marks = [digest(item_text(item))[:16] for item in items]
    batch_of = {mark: at // BATCH_TEXTS for at, mark in enumerate(sorted(set(marks)))}
    batches: list[list[Item]] = [[] for _ in range(max(batch_of.values()) + 1)]
    for item, mark in zip(items, marks, strict=True):
        batches[batch_of[mark]].append(item)
    return batches


def picture_vectors(items: Sequence[Item], by_hash: Mapping[str, Vectors]) -> Vectors:
    """The mean of each item's pictures; zeros for an item that has none."""
    width = len(next(iter(by_hash.values()), ()))
    vectors = np.zeros((len(items), width), np.float32)
    for row, item in enumerate(items):
        if width and item.pictures:
            vectors[row] = np.mean([by_hash[medium.key] for medium in item.pictures], axis=0)
    return unit(vectors)


def combined(text: Vectors, pictures: Vectors) -> Vectors:
    """Text and picture side by side with equal weight, at length one with or without a picture.

    It may use `text` up, to spare a copy of the pool's vectors.
    """
    joined = np.hstack([text, pictures], dtype=np.float32) if pictures.size else text
    return unit(joined, joined)
