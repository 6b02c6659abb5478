"""Cluster the questions that fit nothing in the catalogue, and name each cluster."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from ...core.hashing import derived_seed
from ...schemas.dimensions import OTHER, Dimension
from ..vectors import Indices, kmeans_centres, nearest_neighbours
from .corpus import Corpus

_RESTARTS = 10
_EXAMPLES = 3
_EXAMPLE_LENGTH = 200
_NAME_LENGTH = 60
# A category names a cluster if it has this share of it, and a phrase if this share says it.
_CATEGORY_SHARE, _PHRASE_SHARE = 0.6, 0.1
_PHRASE_WORDS = 4
_WORD = re.compile(r"[^\W\d_]+(?:['\u2019-][^\W\d_]+)*|[^\w\s]|\d+")
_MARKUP = re.compile(r"\\[a-zA-Z]+|<[^<>]{1,40}>")
_LONGEST_TEXT = 400
_ASKING = frozenset("how why where when who".split())
# With the words that frame a question of any kind.
_UNTELLING = ENGLISH_STOP_WORDS | frozenset(
    """does did following shown picture image photo video best likely true false question answer
    statement statements use refers option options correct given""".split()
)


def clusters(corpus: Corpus, rows: Indices, count: int, seed: int) -> list[Indices]:
    """The largest first."""
    if count < 2:
        return [rows]
    vectors = corpus.directions[rows]
    centres = kmeans_centres(vectors, count, derived_seed(seed, "propose", len(rows)), _RESTARTS)
    labels = nearest_neighbours(vectors, centres, 1)[:, 0]
    return sorted((rows[labels == label] for label in np.unique(labels)), key=len, reverse=True)


class Namer:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        # With the boilerplate, which often names the task.
        self._phrases = [_phrases(item.question) for item in corpus.items]
        self._everywhere = Counter(phrase for own in self._phrases for phrase in own)

    def describe(self, rows: Indices) -> Dimension:
        """By the sources' category, or else by a phrase, or else by the source."""
        corpus = self._corpus
        category, share = _commonest(corpus.items[row].category for row in rows)
        source = _commonest(corpus.items[row].source for row in rows)[0]
        if category and share >= _CATEGORY_SHARE and category.casefold() != OTHER.casefold():
            name = category.replace("_", " ")
            definition = f"Questions like those that {source} files under \u201c{category}\u201d."
        elif phrase := self._phrase(rows):
            quoted = f"\u201c{phrase[0].upper()}{phrase[1:]}\u201d"
            name = f"{quoted} questions"
            definition = f"Questions of a kind that the catalogue lacks. Many say {quoted}."
        else:
            name, definition = f"Questions of {source}", "Questions that fit no known capability."
        name = _shortened(name[0].upper() + name[1:], _NAME_LENGTH)
        return Dimension(name=name, definition=definition, examples=self._typical(rows))

    def _phrase(self, rows: Indices) -> str:
        """The one that most of these questions say and fewest others, and the longer the better."""
        inside = Counter(phrase for row in rows for phrase in self._phrases[row])
        # Of equal phrases the first wins, since a task is named before its data.
        spelt = {phrase: own for row in rows[::-1] for phrase, own in self._phrases[row].items()}
        scores = {
            phrase: count**2 / self._everywhere[phrase] * len(phrase.split()) ** 0.5
            for phrase, count in inside.items()
            if count >= _PHRASE_SHARE * len(rows)
        }
        return spelt[max(scores, key=scores.__getitem__)] if scores else ""

    def _typical(self, rows: Indices) -> list[str]:
        """From the centre outwards, because the most central texts are nearly the same text."""
        vectors = self._corpus.directions[rows]
        ranked = rows[np.argsort(-vectors @ vectors.mean(axis=0), kind="stable")]
        picks = (ranked[len(ranked) * at // (2 * _EXAMPLES)] for at in range(_EXAMPLES))
        texts = (_shortened(self._corpus.texts[row], _EXAMPLE_LENGTH) for row in picks)
        return list(dict.fromkeys(filter(None, texts)))


def _commonest(values: Iterable[str | None]) -> tuple[str, float]:
    counts = Counter(value or "" for value in values)
    value = min(counts, key=lambda value: (-counts[value], value))
    return value, counts[value] / counts.total()


def _phrases(text: str) -> dict[str, str]:
    """A question's opening, and runs that begin and end with a telling word; each as written."""
    words = _WORD.findall(_MARKUP.sub(" . ", text[:_LONGEST_TEXT]))
    telling = [len(word) > 2 and word.casefold() not in _UNTELLING for word in words]
    runs = [
        words[start : end + 1]
        for start in range(len(words))
        for end in range(start, min(start + _PHRASE_WORDS, len(words)))
        if telling[start] and telling[end]
    ]
    runs += [words[:2]] * (len(words) > 2 and words[0].casefold() in _ASKING)
    written = (" ".join(run) for run in runs if all(word[0].isalpha() for word in run))
    return {phrase.casefold(): phrase for phrase in written}


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "\u2026"
