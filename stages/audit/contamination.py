"""Items that a training set holds, by their text or a picture.

The benchmark is indexed and the training set streams past it, so its size costs only time.
"""

import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

import numpy as np

from ...core.errors import RowError
from ...core.hashing import bytes_digest
from ...core.media.pictures import decode_picture, require_loadable
from ...schemas.audit import Finding, Flagged
from ...schemas.item import IMAGE_MARKER, Item, Medium
from ...schemas.item_pictures import open_picture
from ..duplicates.pictures import could_be_copies, same_picture, thumbnail
from .dataset import Dataset, counted, flag
from .training_set import training_rows

_RUN = 4
_SHARED_RUNS = 0.8
# A run of words that more questions than this have is an instruction or a template.
_MOST_OWNERS = 20
# Below this many words, many people ask the same question, so the answer must be there too.
_TELLING_WORDS = 12
# A shorter file name, such as 17.jpg, may be any dataset's.
_TELLING_NAME = 10


def _words(text: str) -> list[str]:
    """Scripts without spaces count each character as a word."""
    text = IMAGE_MARKER.sub(" ", text).casefold()
    return re.findall(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W_\u0e00-\u0eff\u3040-\u9fff]+", text)


def _runs(words: list[str]) -> set[tuple[str, ...]]:
    return set(zip(*(words[at:] for at in range(_RUN)), strict=False))


class _Questions:
    def __init__(self, items: Sequence[Item]) -> None:
        self._items, self._lengths = items, []
        owners: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for at, item in enumerate(items):
            words = _words(item.question)
            # A question of a few words is known by its options.
            if len(words) < _RUN:
                words += _words(" ".join(item.choices or [item.answer or ""]))
            self._lengths.append(len(words))
            for run in _runs(words):
                owners[run].append(at)
        self._owners = {run: own for run, own in owners.items() if len(own) <= _MOST_OWNERS}
        self._sizes = Counter(at for own in self._owners.values() for at in own)

    def held_by(self, text: str) -> Iterator[tuple[Item, str]]:
        words = _words(text)
        shared = Counter(at for run in _runs(words) for at in self._owners.get(run, ()))
        for at, count in shared.items():
            item, share = self._items[at], count / self._sizes[at]
            # What is left of a templated question may be a few words.
            telling = min(self._lengths[at], self._sizes[at] + _RUN - 1) >= _TELLING_WORDS
            if share >= _SHARED_RUNS and (telling or _holds_the_rest(item, words)):
                yield item, f"{share:.0%} of the question's wording"


def _holds_the_rest(item: Item, words: list[str]) -> bool:
    """All of a short question, and with it the answer."""
    text = f" {' '.join(words)} "
    parts = (item.question, item.answer_text or (item.choices or [""])[0])
    return all(f" {' '.join(own)} " in text for part in parts if (own := _words(part)))


class _Pictures:
    def __init__(self, dataset: Dataset) -> None:
        self._owners: dict[str, list[Item]] = defaultdict(list)
        self._names: dict[str, list[tuple[Item, Medium]]] = defaultdict(list)
        for item in dataset.usable:
            for medium in (m for m in item.media if m.kind != "frame"):
                self._owners[medium.key].append(item)
                self._names[_telling_name(medium)].append((item, medium))
        self._names.pop("", None)
        media = {
            m.key: m for i in dataset.usable for m in i.pictures if m.key in dataset.thumbnails
        }
        self._media = list(media.values())
        self._small = np.array([np.frombuffer(dataset.thumbnails[k], np.uint8) for k in media])
        self.unseen = 0

    def held_by(self, theirs: Medium) -> Iterator[tuple[Item, str]]:
        at_hand = bool(theirs.location) and Path(str(theirs.location)).is_file()
        for item, medium in self._names.get(_telling_name(theirs), ()):
            if not (at_hand and medium.present):
                yield item, f"a file of the same name, '{theirs.reference}'"
        if not self._owners:
            return
        try:
            if not at_hand:
                raise RowError("missing_media", "")
            require_loadable(str(theirs.location))
            data = Path(str(theirs.location)).read_bytes()
            yield from ((i, "the same picture") for i in self._owners.get(bytes_digest(data), ()))
            image = decode_picture(data)
        except RowError:
            self.unseen += 1
            return
        for at in could_be_copies(self._small, thumbnail(image)) if self._media else ():
            if same_picture(image, open_picture(self._media[at])):
                yield from ((i, "a copy of the picture") for i in self._owners[self._media[at].key])


def _telling_name(medium: Medium) -> str:
    stem = PurePosixPath(medium.reference or "").stem.casefold()
    return stem if len(stem) >= _TELLING_NAME and sum(map(str.isdigit, stem)) > 5 else ""


def contamination(
    dataset: Dataset, against: Sequence[str], base: Path, notes: list[str]
) -> Iterator[Finding]:
    questions, pictures = _Questions(dataset.usable), _Pictures(dataset)
    for written in against:
        by_text: dict[str, Flagged] = {}
        by_picture: dict[str, Flagged] = {}
        rows = pictures.unseen = 0
        with tempfile.TemporaryDirectory() as work:
            for row in training_rows(written, base, Path(work)):
                rows += 1
                seen = [found for medium in row.pictures for found in pictures.held_by(medium)]
                for own, found in ((by_text, questions.held_by(row.text)), (by_picture, seen)):
                    for item, what in found:
                        own.setdefault(item.id, flag(item, f"{row.origin} has {what}"))
        if pictures.unseen:
            notes.append(f"{written}: {pictures.unseen:,} pictures are absent or cannot be opened")
        for what, own in (("question", by_text), ("picture", by_picture)):
            if own:
                yield Finding(
                    check="contamination",
                    message=f"{written} holds the {what} of {counted(len(own), 'item', 'items')}",
                    remedy="Remove them from the training set, or build with `audit.against` and "
                    "`audit.drop: contamination`.",
                    evidence={"training_rows": rows, "by_both": len(by_text.keys() & by_picture)},
                    items=list(own.values()),
                )
