"""Classifiers that learn from examples, adapt to the pool, and vote."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve
from scipy.sparse import csr_array
from scipy.special import logsumexp, softmax

from ..vectors import Indices, Vectors, nearest_neighbours
from .corpus import Corpus, answered, on_one_thread, shown
from .word_vectors import word_vectors

_WORD_WEIGHT = 0.5
_RIDGE = 0.4
# Each voter weighs the examples anew, with this spread, so that they differ on doubtful items.
_WEIGHT_SPREAD = 0.7
# The log-odds of a source's usual best score.
_SHARPNESS, _LEAST_BEST = 7, 0.15
# A question fits no topic if its neighbours and its source are less familiar than this: the mean
# of the best score and the cosine with the nearest example, or with words alone, the best score.
_REACH, _WORDS_REACH = 0.315, 0.29
_CHANCE_DISCOUNT = 0.6
_REACH_SLOPE = 50
# Log-odds for a kind of medium that a topic does not have, for none, and for its kind of answer.
_OTHER_MEDIUM, _NO_MEDIUM, _USUAL_ANSWER = -1.4, -0.7, 1.4
# The log-odds that similar items in the pool can add, and how often they are consulted.
_POOL_WEIGHT, _POOL_STEPS = 8, 3
# A source's mix of topics starts as this many items of the pool's mix. This part of it stays
# even, so that a source can always hold an item of any topic.
_MIX_ITEMS, _EVEN_PART, _MIX_STEPS = 20, 0.5, 10


@dataclass(frozen=True)
class Topic:
    """A class that voters tell from the others. A dimension has one or several."""

    name: str
    media: Sequence[str] = ()
    answers: Sequence[str] = ()
    # Log-odds before any evidence.
    prior: float = 0


@dataclass(frozen=True)
class Example:
    topic: int
    text: str
    vector: Vectors
    weight: float


class Voters:
    """Ridge regressions on a question's vector and its words."""

    @on_one_thread()
    def __init__(
        self, topics: Sequence[Topic], examples: Sequence[Example], count: int, seed: int
    ) -> None:
        self.topics, self.count = topics, count
        self._models: list[tuple[Vectors, Vectors]] = []
        if not examples:
            return
        self._meaning = meaning = np.stack([example.vector for example in examples])
        wording, self._words = word_vectors([example.text for example in examples])
        likeness = meaning @ meaning.T + _WORD_WEIGHT * (wording @ wording.T).toarray()
        labels = np.array([example.topic for example in examples])
        weights = np.array([example.weight for example in examples])
        totals = np.bincount(labels, weights)
        # Halfway to equal topics: many examples also mean that a topic has many forms.
        weights *= np.sqrt(np.median(totals[totals > 0]) / totals[labels]).clip(max=2)
        targets = np.eye(len(topics), dtype=np.float32)[labels]
        random = np.random.default_rng(seed)
        for _ in range(count):
            own = weights * random.lognormal(0, _WEIGHT_SPREAD * (count > 1), len(weights))
            system = likeness.copy()
            system[np.diag_indices_from(system)] += _RIDGE / own
            shares = solve(system, targets, assume_a="pos", overwrite_a=True, check_finite=False)
            self._models.append((meaning.T @ shares, _WORD_WEIGHT * (wording.T @ shares)))

    @on_one_thread()
    def chances(self, corpus: Corpus, known: Mapping[int, Sequence[int]]) -> Vectors:
        """By voter, row and topic. A last column is for no topic.

        `known` has, for rows whose label is settled, the topics that it allows.
        """
        if not self._models:
            return np.ones((self.count, len(corpus.texts), 1), np.float32)
        wording = self._words(corpus.texts)
        scores = np.stack([corpus.meaning @ a + wording @ b for a, b in self._models])
        best = scores.mean(axis=0).max(axis=1).clip(_LEAST_BEST)
        # A source that is unlike the examples scores low for every topic, and is scaled up.
        scale = _SHARPNESS * np.bincount(corpus.sources) / np.bincount(corpus.sources, best)
        odds = scale[corpus.sources, None].astype(np.float32) * scores + self._form(corpus)
        none = logsumexp(odds, axis=2) + _REACH_SLOPE * self._strangeness(
            corpus, scores.mean(axis=0)
        )
        odds = np.dstack([odds, none])
        for row, topics in known.items():
            odds[:, row, np.setdiff1d(np.arange(odds.shape[2]), topics)] = -np.inf
        mean, similar = odds.mean(axis=0), np.zeros_like(odds[0])
        for _ in range(_POOL_STEPS):
            so_far = softmax(mean + similar + _source_mix(mean + similar, corpus), axis=1)
            similar = _POOL_WEIGHT * _from_similar_items(so_far, corpus)
        odds += similar + _source_mix(mean + similar, corpus)
        return np.asarray(softmax(odds, axis=2), np.float32)

    def _strangeness(self, corpus: Corpus, scores: Vectors) -> Vectors:
        """Above zero for rows that are unlike every example. One odd question proves little."""
        # With few topics, any question scores high for one of them.
        best = scores.max(axis=1) - _CHANCE_DISCOUNT * scores.mean(axis=1)
        familiar = best - _WORDS_REACH
        if self._meaning.any():
            nearest = self._meaning[nearest_neighbours(corpus.meaning, self._meaning, 1)[:, 0]]
            cosines = np.einsum("ij,ij->i", corpus.meaning, nearest)
            familiar = (best + cosines) / 2 - _REACH
        usual = np.bincount(corpus.sources, familiar) / np.bincount(corpus.sources)
        return np.asarray(
            -(familiar[corpus.neighbours].mean(axis=1) + usual[corpus.sources]) / 2, np.float32
        )

    def _form(self, corpus: Corpus) -> Vectors:
        """The evidence of each row's kind of medium and of answer."""
        forms = [(shown(item), answered(item)) for item in corpus.items]
        # A pool with no medium at all may just have been read without them.
        absence = _NO_MEDIUM * any(medium != "none" for medium, _ in forms)

        def odds(medium: str, answer: str, topic: Topic) -> float:
            unusual = bool(topic.media) and medium not in topic.media
            cost = absence if medium == "none" else _OTHER_MEDIUM
            return topic.prior + cost * unusual + _USUAL_ANSWER * (answer in topic.answers)

        rows = {form: [odds(*form, topic) for topic in self.topics] for form in set(forms)}
        return np.array([rows[form] for form in forms], np.float32)


def _source_mix(odds: Vectors, corpus: Corpus) -> Vectors:
    """The log of each source's mix of topics, by expectation-maximisation (Saerens et al. 2002)."""
    alone, (size, topics) = softmax(odds.astype(np.float64), axis=1), odds.shape
    of_source = csr_array((np.ones(size), (corpus.sources, np.arange(size))))
    mix = np.ones((of_source.shape[0], topics))
    for _ in range(_MIX_STEPS):
        chances = alone * mix[corpus.sources]
        counts = of_source @ (chances / chances.sum(axis=1, keepdims=True))
        counts += _MIX_ITEMS * (counts.sum(axis=0) + _MIX_ITEMS / topics) / (size + _MIX_ITEMS)
        mix = (1 - _EVEN_PART) * counts / counts.sum(axis=1, keepdims=True) + _EVEN_PART / topics
    return np.asarray(np.log(mix)[corpus.sources], np.float32)


def _from_similar_items(chances: Vectors, corpus: Corpus) -> Vectors:
    """What a regression on all the other rows says of each, so that none confirms itself."""
    mean = chances.mean(axis=0)
    own = np.einsum("ij,ji->i", corpus.fused, corpus.regression)[:, None]
    fitted = corpus.fused @ (corpus.regression @ (chances - mean))
    return np.asarray((fitted - own * (chances - mean)) / (1 - own) + mean, np.float32)


def voter_names(count: int) -> list[str]:
    return [f"classifier {number}" for number in range(1, count + 1)]


def count_votes(chances: Vectors) -> tuple[Indices, Indices, Indices]:
    """Each row's votes, its winner, and whether that was a tie, which the mean chance breaks."""
    votes = chances.argmax(axis=2).T
    tally = np.zeros(chances.shape[1:], np.int64)
    for column in votes.T:
        tally[np.arange(len(votes)), column] += 1
    leading = tally == tally.max(axis=1, keepdims=True)
    winners = np.where(leading, chances.mean(axis=0), -1).argmax(axis=1)
    return votes, winners, (leading.sum(axis=1) > 1).astype(np.int64)
