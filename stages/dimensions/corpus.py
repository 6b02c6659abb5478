"""The pool's distinct questions, with all that key-less voters may know of them."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import numpy as np
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import ThreadpoolController

from ...core.threads import cached_property
from ...schemas.item import Item
from ..embedding import item_text
from ..vectors import Indices, Vectors, nearest_neighbours, unit
from .word_vectors import word_vectors

_COMPONENTS = 128
_RIDGE = 5
_NEIGHBOURS, _MOST_SAMPLED = 10, 2500
_NUMBER = re.compile(
    r"[-+$]?\d[\d.,/]*\s?[^\W\d]{0,12}%?|zero|one|two|three|four|five|six|seven|eight|nine|ten"
    r"|eleven|twelve|\w+teen",
    re.IGNORECASE,
)
_LIBRARIES = ThreadpoolController()
_is_limited = ContextVar("is_limited", default=False)


@contextmanager
def on_one_thread() -> Iterator[None]:
    """BLAS rounds differently on more threads, and that would now and then change a vote."""
    if _is_limited.get():
        # The limit is the whole process's, and other threads may be at work under it.
        yield
        return
    token = _is_limited.set(True)
    try:
        with _LIBRARIES.limit(limits=1, user_api="blas"):
            yield
    finally:
        _is_limited.reset(token)


@dataclass(frozen=True)
class Evidence:
    """What the items of a pool ask, and the vectors of that."""

    # By item id, without options and boilerplate.
    questions: Mapping[str, str]
    item_vectors: Callable[[Sequence[Item]], Vectors]
    # Those of the bare questions, and of other texts in the same space. Where the sources bring
    # vectors and no encoder runs, there are none of other texts, and words alone are compared.
    question_vectors: Callable[[Sequence[Item]], Vectors]
    encode: Callable[[Sequence[str]], Vectors] | None


@dataclass(frozen=True)
class Corpus:
    """A template that is asked 400 times is one row."""

    # The first item of each row, and how many it has.
    items: list[Item]
    weights: Indices
    texts: list[str]
    # Of the bare question, and of the whole item.
    meaning: Vectors
    embeddings: Vectors
    row_of: dict[str, int]

    @cached_property
    def sources(self) -> Indices:
        return np.unique([item.source for item in self.items], return_inverse=True)[1]

    @cached_property
    @on_one_thread()
    def fused(self) -> Vectors:
        """The whole item's vector beside its words and its options' words, around their mean."""
        pairs = zip(self.texts, self.items, strict=True)
        texts = [" ".join([text, *sorted(item.choices or ())]) for text, item in pairs]
        wording = word_vectors(texts, fewest=2)[0]
        left, sizes, _ = randomized_svd(
            wording, min(_COMPONENTS, *wording.shape), n_iter=2, random_state=0
        )
        fused = np.hstack([self.embeddings, left * sizes], dtype=np.float32)
        return np.asarray(fused - fused.mean(axis=0), np.float32)

    @cached_property
    @on_one_thread()
    def regression(self) -> Vectors:
        """Times a value for each row, it gives the weights of a ridge regression on `fused`."""
        system = self.fused.T @ self.fused + _RIDGE * np.eye(self.fused.shape[1], dtype=np.float32)
        return np.asarray(np.linalg.inv(system) @ self.fused.T, np.float32)

    @cached_property
    def neighbours(self) -> Indices:
        """By meaning, among an even sample. They are a small part of a small pool too."""
        sample = np.arange(0, len(self.texts), len(self.texts) // _MOST_SAMPLED + 1)
        count = min(_NEIGHBOURS, len(sample) // _NEIGHBOURS + 1)
        return np.take(sample, nearest_neighbours(self.meaning, self.meaning[sample], count))

    @cached_property
    def directions(self) -> Vectors:
        return unit(self.fused)


def shown(item: Item) -> str:
    """As a catalogue's `media` says it. A medium counts whether or not its file is at hand."""
    kinds = [medium.kind for medium in item.media]
    return "video" if "video" in kinds else "image" if kinds else "none"


def answered(item: Item) -> str:
    """As a catalogue's `answers` says it."""
    numbers = item.choices and all(_NUMBER.fullmatch(option) for option in item.choices)
    return "number" if numbers else item.answer_type


def build_corpus(items: Sequence[Item], evidence: Evidence) -> Corpus:
    vectors = evidence.item_vectors(items)
    keys = [
        (item_text(item), item.source, shown(item), answered(item), vector.tobytes())
        for item, vector in zip(items, vectors, strict=True)
    ]
    first: dict[tuple[object, ...], int] = {}
    for at in sorted(range(len(items)), key=lambda at: (keys[at], items[at].id)):
        first.setdefault(keys[at], at)
    number = {key: row for row, key in enumerate(first)}
    own = [items[at] for at in first.values()]
    whole = vectors[list(first.values())]
    is_whole = evidence.question_vectors == evidence.item_vectors
    return Corpus(
        items=own,
        weights=np.bincount([number[key] for key in keys]).astype(np.int64),
        texts=[evidence.questions[item.id] for item in own],
        meaning=whole if is_whole else evidence.question_vectors(own),
        embeddings=whole,
        row_of={item.id: number[key] for item, key in zip(items, keys, strict=True)},
    )
