"""Five voters that use different evidence, and the count of their votes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import ComplementNB

from ..vectors import Indices, Vectors, nearest_neighbours, unit
from .corpus import Corpus

# A vague definition is somewhat close to every question, so part of its mean is taken off.
# Taking all of it off would push items into a dimension that the pool does not have.
_VAGUENESS_DISCOUNT = 0.5
_SHARED_WORDS_WEIGHT = 0.5
# The label of a text that fits no dimension.
NOWHERE = -1
_NEIGHBOURS = 15
# A dimension reaches the texts that have this share of its examples' likeness to its centre.
_REACH = 0.3
_GEOMETRIC = ("centroid", "definition", "neighbours")


@dataclass(frozen=True)
class Briefing:
    """What voters are told: how well each text fits each definition, and clear examples."""

    definition_scores: Vectors
    rows: Indices
    labels: Indices

    @property
    def count(self) -> int:
        return int(self.definition_scores.shape[1])


@dataclass(frozen=True)
class Ballots:
    # One column for each voter.
    votes: Indices
    winners: Indices
    ties: Indices


def centres(vectors: Vectors, labels: Indices, count: int) -> Vectors:
    sums = np.zeros((count, vectors.shape[1]), np.float32)
    np.add.at(sums, labels, vectors)
    return unit(sums)


def _definition(corpus: Corpus, briefing: Briefing) -> Vectors:
    return briefing.definition_scores


def _centroid(corpus: Corpus, briefing: Briefing) -> Vectors:
    return corpus.fused @ centres(corpus.fused[briefing.rows], briefing.labels, briefing.count).T


def _neighbours(corpus: Corpus, briefing: Briefing) -> Vectors:
    examples = corpus.meaning[briefing.rows]
    count = min(_NEIGHBOURS, max(1, len(examples) // briefing.count))
    scores = np.zeros_like(briefing.definition_scores)
    everyone = np.arange(len(scores))
    for column in nearest_neighbours(corpus.meaning, examples, count).T:
        similarity = np.einsum("ij,ij->i", corpus.meaning, examples[column])
        scores[everyone, briefing.labels[column]] += np.maximum(similarity, 1e-3)
    return scores


def _wording(corpus: Corpus, briefing: Briefing) -> Vectors:
    model = ComplementNB().fit(corpus.wording[briefing.rows], briefing.labels)
    scores = _spread(model.predict_joint_log_proba(corpus.wording), model.classes_, briefing)
    # With no known word, every dimension scores alike; the definition then decides.
    return scores + 1e-4 * briefing.definition_scores


def _linear(corpus: Corpus, briefing: Briefing) -> Vectors:
    model = LogisticRegression(C=3, class_weight="balanced", max_iter=500)
    model.fit(corpus.fused[briefing.rows], briefing.labels)
    return _spread(model.predict_log_proba(corpus.fused), model.classes_, briefing)


def _spread(scores: Vectors, classes: Indices, briefing: Briefing) -> Vectors:
    """Scores for all dimensions; one with no example comes last."""
    full = np.repeat(scores.min(axis=1, keepdims=True) - 0.01, briefing.count, axis=1)
    full[:, classes] = scores
    return full.astype(np.float32)


_VOTERS: dict[str, Callable[[Corpus, Briefing], Vectors]] = {
    "centroid": _centroid,
    "definition": _definition,
    "linear": _linear,
    "neighbours": _neighbours,
    "wording": _wording,
}


def voter_names(count: int) -> list[str]:
    kinds = list(_VOTERS)
    names = (kinds[at % len(kinds)] for at in range(count))
    return [
        name if at < len(kinds) else f"{name} {at // len(kinds) + 1}"
        for at, name in enumerate(names)
    ]


def vote(corpus: Corpus, briefing: Briefing, voters: int, seed: int) -> Ballots:
    """The plurality wins; a tie goes to the tied dimension with the most summed support."""
    random = np.random.default_rng(seed)
    out_of_reach = _out_of_reach(corpus, briefing)
    columns = []
    support = np.zeros_like(briefing.definition_scores)
    for name in voter_names(voters):
        kind, _, repeat = name.partition(" ")
        own = _resampled(corpus, briefing, random) if repeat else briefing
        scores = (_VOTERS[kind] if len(set(own.labels)) > 1 else _definition)(corpus, own)
        support += (scores - scores.mean(1, keepdims=True)) / (scores.std(1, keepdims=True) + 1e-9)
        # Classifiers compare dimensions with each other; only distances can say "none of them".
        columns.append(
            np.where(out_of_reach & (kind in _GEOMETRIC), NOWHERE, scores.argmax(axis=1))
        )
    return count_votes(np.stack(columns, axis=1), support)


def count_votes(votes: Indices, support: Vectors) -> Ballots:
    # NOWHERE indexes the last column, and loses every tie.
    tally = np.zeros((len(votes), support.shape[1] + 1), np.int64)
    for column in votes.T:
        tally[np.arange(len(votes)), column] += 1
    leading = tally == tally.max(axis=1, keepdims=True)
    ranked = np.where(leading[:, :-1], support, -np.inf)
    winners = np.where(leading[:, :-1].any(axis=1), ranked.argmax(axis=1), NOWHERE)
    return Ballots(votes, winners, (leading.sum(axis=1) > 1).astype(np.int64))


def _resampled(corpus: Corpus, briefing: Briefing, random: np.random.Generator) -> Briefing:
    """Voters past the fifth each see their own resample of the examples."""
    drawn = random.integers(len(briefing.rows), size=len(briefing.rows))
    rows, labels = briefing.rows[drawn], briefing.labels[drawn]
    drift = corpus.meaning @ centres(corpus.meaning[rows], labels, briefing.count).T
    return Briefing(briefing.definition_scores + drift, rows, labels)


def _out_of_reach(corpus: Corpus, briefing: Briefing) -> Indices:
    """Texts that are far from every dimension, each judged by how tight it is."""
    examples = corpus.embeddings[briefing.rows]
    similarity = corpus.embeddings @ centres(examples, briefing.labels, briefing.count).T
    present = np.unique(briefing.labels)
    typical = np.array(
        [np.median(similarity[briefing.rows[briefing.labels == label], label]) for label in present]
    )
    return np.asarray((similarity[:, present] < _REACH * typical).all(axis=1), np.int64)


def clear_examples(scores: Vectors) -> tuple[Indices, Indices]:
    """The half of each dimension's texts that fit it best against the runner-up, with labels."""
    labels, ranked = scores.argmax(axis=1), np.sort(scores, axis=1)
    margin = ranked[:, -1] - (ranked[:, -2] if scores.shape[1] > 1 else 0)
    halves = []
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        halves.append(rows[np.argsort(-margin[rows], kind="stable")[: (len(rows) + 1) // 2]])
    chosen = np.concatenate(halves)
    return chosen, labels[chosen]


def brief_from_definitions(corpus: Corpus, texts: Sequence[str], vectors: Vectors) -> Briefing:
    """The texts that most clearly fit one definition become that dimension's examples."""
    likeness = corpus.embeddings @ vectors.T
    shared_words = (corpus.wording @ corpus.word_vectors(texts).T).toarray()
    scores = likeness - _VAGUENESS_DISCOUNT * likeness.mean(axis=0)
    scores = (scores + _SHARED_WORDS_WEIGHT * shared_words).astype(np.float32)
    return Briefing(scores, *clear_examples(scores))
