"""Name and define a cluster by the words that set it apart."""

from collections.abc import Collection

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from ...schemas.dimensions import OTHER, Dimension
from ..vectors import Indices
from .corpus import Corpus

_NAME_TERMS = 3
_DEFINITION_TERMS = 8
_EXAMPLES = 3
_EXAMPLE_LENGTH = 200
# Stop words elsewhere, but here they say what is asked.
_ASKING = frozenset(
    """
    how many much where why who when what behind front above below under between next top bottom
    side inside beside find move
    """.split()
)
_GLUE = frozenset("is are the a an of to in on at and or it be for with that this".split())


def describe_cluster(corpus: Corpus, rows: Indices, taken: Collection[str]) -> Dimension:
    terms = _distinctive_terms(corpus, rows)
    stem = ", ".join(terms[:_NAME_TERMS]) or "questions"
    name, number = stem, 1
    while name in taken or name == OTHER.lower():
        number += 1
        name = f"{stem} ({number})"
    closeness = corpus.fused[rows] @ corpus.fused[rows].mean(axis=0)
    # From the centre outwards, because the most central texts are nearly the same text.
    ranked = rows[np.argsort(-closeness, kind="stable")]
    typical = dict.fromkeys(ranked[len(ranked) * at // (2 * _EXAMPLES)] for at in range(_EXAMPLES))
    marks = f"Questions marked by: {', '.join(terms)}." if terms else "Questions like the examples."
    examples = [_shortened(corpus.texts[row]) for row in typical]
    return Dimension(name=name, definition=marks, examples=examples)


def _shortened(text: str) -> str:
    return text if len(text) <= _EXAMPLE_LENGTH else text[: _EXAMPLE_LENGTH - 1] + "…"


def _distinctive_terms(corpus: Corpus, rows: Indices) -> list[str]:
    """Terms that many of the cluster's questions have and few others do; no word is used twice."""
    present = (corpus.wording > 0).astype(np.float32)
    # A template asked 400 times counts for more than one question, but does not drown the rest.
    weights = 1 + np.log(corpus.weights, dtype=np.float32)
    inside, everywhere = weights[rows] @ present[rows], weights @ present
    score = inside / weights[rows].sum() * (inside / np.maximum(everywhere, 1))
    terms: list[str] = []
    used: set[str] = set()
    for column in np.argsort(-score, kind="stable")[:200]:
        words = corpus.terms[column].split()
        if score[column] > 0 and _readable(words) and used.isdisjoint(words):
            terms.append(corpus.terms[column])
            used.update(words, (word + "s" for word in words), (w.removesuffix("s") for w in words))
    return terms[:_DEFINITION_TERMS]


def _readable(words: list[str]) -> bool:
    telling = (
        word in _ASKING or (word not in ENGLISH_STOP_WORDS and len(word) > 2) for word in words
    )
    return any(telling) and _GLUE.isdisjoint(words) and min(map(len, words)) > 1
