"""The pool's distinct questions, seen three ways: by meaning, by wording and by how they open."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils.extmath import randomized_svd

from ..vectors import Indices, Vectors, unit

_COMPONENTS = 64
_OPENING_WORDS = 3
# What a question asks for ("where is", "how many") shows in its opening, which sentence
# embeddings drown in the topic. More weight than this sorts subjects by their phrasing.
_OPENING_WEIGHT = 0.3
_LONGEST_TEXT = 2000


@dataclass(frozen=True)
class Corpus:
    texts: list[str]
    # How many items ask each text.
    weights: Indices
    embeddings: Vectors
    # Embeddings without what all of them share.
    meaning: Vectors
    # TF-IDF of words and word pairs, and the function that gives it for other texts.
    wording: Any
    terms: list[str]
    word_vectors: Callable[[Sequence[str]], Any]
    # All three views side by side.
    fused: Vectors


def plain_words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text[:_LONGEST_TEXT].casefold())


def _terms(text: str) -> list[str]:
    words = plain_words(text)
    return words + [" ".join(pair) for pair in pairwise(words)]


def _openings(text: str) -> list[str]:
    words = plain_words(text)
    return [" ".join(words[:length]) for length in range(1, min(_OPENING_WORDS, len(words)) + 1)]


def build_corpus(texts: Sequence[str], embeddings: Vectors) -> tuple[Corpus, list[int]]:
    """The corpus and each item's row in it. A template asked 400 times counts as one text."""
    keys = [(text, vector.tobytes()) for text, vector in zip(texts, embeddings, strict=True)]
    first: dict[tuple[str, bytes], int] = {}
    for at, key in enumerate(keys):
        first.setdefault(key, at)
    distinct = sorted(first)
    row_of = {key: row for row, key in enumerate(distinct)}
    rows = [row_of[key] for key in keys]
    own_texts = [text for text, _ in distinct]
    vectors = embeddings[[first[key] for key in distinct]]
    terms, word_vectors = _vectoriser(own_texts, _terms, use_idf=True)
    wording = word_vectors(own_texts)
    openings = _vectoriser(own_texts, _openings, use_idf=False)[1](own_texts)
    fused = np.hstack([vectors, _reduced(wording), _OPENING_WEIGHT * _reduced(openings)])
    corpus = Corpus(
        texts=own_texts,
        weights=np.bincount(rows).astype(np.int64),
        embeddings=vectors,
        meaning=unit(vectors - vectors.mean(axis=0)),
        wording=wording,
        terms=terms,
        word_vectors=word_vectors,
        fused=unit(fused - fused.mean(axis=0)),
    )
    return corpus, rows


def _vectoriser(
    texts: Sequence[str], analyse: Callable[[str], list[str]], use_idf: bool
) -> tuple[list[str], Callable[[Sequence[str]], Any]]:
    counts = Counter(term for text in texts for term in set(analyse(text)))
    # The empty term matches nothing; it keeps a pool with no recurring word from having no column.
    terms = sorted(term for term, count in counts.items() if count > 1) or [""]
    tfidf = TfidfVectorizer(
        analyzer=analyse, vocabulary=terms, sublinear_tf=True, use_idf=use_idf, dtype=np.float32
    )
    return terms, tfidf.fit(texts).transform


def _reduced(matrix: sparse.csr_matrix) -> Vectors:
    left, strengths, _ = randomized_svd(matrix, min(_COMPONENTS, *matrix.shape), random_state=0)
    return np.asarray(left * strengths, np.float32)
