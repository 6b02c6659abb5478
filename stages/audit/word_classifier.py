"""A classifier that picks an answer from words alone. It takes and gives only plain values."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ...core.garbage import collecting_seldom
from ...schemas.item import IMAGE_MARKER

_MOST_WORDS = 200
_PENALTY = 0.3
_PASSES = 10
_FEATURES = 2**21
_WORD = re.compile(r"\w+|[^\w\s]")

# A question, its candidate answers, which of them are right, and its fold.
Case = tuple[str, Sequence[str], Sequence[bool], int]
# The cases, the candidates that many of them have, and by predicted fold those it learns from.
Task = tuple[Sequence[Case], set[str], Mapping[int, Sequence[int]]]


def _words(text: str) -> list[str]:
    return _WORD.findall(IMAGE_MARKER.sub(" ", text).casefold())[:_MOST_WORDS]


def _with_pairs(words: list[str]) -> list[str]:
    return [*words, *map(" ".join, pairwise(words))]


def _features(question: str, candidates: Sequence[str], recurring: set[str]) -> Iterator[list[str]]:
    asked = _words(question)
    known, phrases = set(asked), [] if recurring.isdisjoint(candidates) else _with_pairs(asked)
    for candidate in candidates:
        words = _words(candidate)
        echo = round(4 * sum(map(known.__contains__, words)) / max(len(words), 1))
        own = [*_with_pairs(words), f"={candidate}", f"~{echo}"]
        yield [*own, *map(f"{candidate}|".__add__, phrases)] if candidate in recurring else own


def picks(tasks: Sequence[Task]) -> list[dict[int, int]]:
    """For each task, by the place of a case that was predicted, that of the candidate picked."""
    with collecting_seldom():
        return [_picks(*task) for task in tasks]


def _picks(
    cases: Sequence[Case], recurring: set[str], teachers: Mapping[int, Sequence[int]]
) -> dict[int, int]:
    from sklearn.feature_extraction import FeatureHasher
    from sklearn.linear_model import SGDClassifier
    from sklearn.preprocessing import normalize

    rows = (row for question, own, _, _ in cases for row in _features(question, own, recurring))
    hasher = FeatureHasher(_FEATURES, input_type="string", alternate_sign=False)
    features: Any = hasher.transform(rows)
    features.data[:] = 1
    # What occurs once can teach nothing about another item.
    features = features[:, np.flatnonzero(features.getnnz(axis=0) > 1)]
    features = normalize(features) if features.shape[1] else features
    right = np.array([one for _, _, own, _ in cases for one in own])
    sizes, folds = [len(case[1]) for case in cases], np.array([case[3] for case in cases])
    row_folds, starts = np.repeat(folds, sizes), np.cumsum([0, *sizes])
    # Ties must not go to the first option, or a bias of position would pass for one of words.
    scores = 1e-7 * np.random.default_rng(0).random(len(right))
    picked = {}
    for fold, others in teachers.items():
        known, tested = np.isin(row_folds, others), row_folds == fold
        if len(set(right[known])) < 2 or not (tested.any() and features.shape[1]):
            continue
        model = SGDClassifier(
            "log_loss", alpha=_PENALTY / known.sum(), max_iter=_PASSES, tol=None, random_state=0
        )
        model.fit(features[known], right[known])
        scores[tested] += model.decision_function(features[tested]).round(5)
        for at in np.flatnonzero(folds == fold).tolist():
            picked[at] = int(scores[starts[at] : starts[at + 1]].argmax())
    return picked
