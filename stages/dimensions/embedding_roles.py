"""The Proposer, Assigner and Reviewer, worked by embeddings with no language model."""

from collections.abc import Collection, Sequence
from itertools import combinations

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from ...core.hashing import derived_seed, digest
from ...schemas.dimensions import OTHER, Dimension, Finding, Round
from ...schemas.recipe import Dimensions
from ..vectors import Indices, Vectors, kmeans_centres, nearest_neighbours
from .corpus import Corpus
from .loop import Trial
from .voters import NOWHERE, Ballots, Briefing, centres, clear_examples, vote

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
_RESTARTS = 10
_FEWEST_TEXTS = 4
# Two dimensions overlap when their centres, seen from the pool's mean, have this cosine.
_OVERLAP = 0.35
# Their plain embeddings must agree too: from a lopsided pool's mean, all rare skills look alike.
_RELATED = 0.5
# The halves of a skill that fills the pool lie on opposite sides of its mean. They overlap when
# their plain embeddings are this much closer than those of the usual pair.
_ALIKE = 0.18
# Against an equal share of the items.
_OVERSIZED = 2.5
_UNDERSIZED = 0.1
# However large the pool, this many items are a rare skill worth keeping, not noise.
_ENOUGH_ITEMS = 30
_UNCOVERED_EXAMPLES = 5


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


class EmbeddingRoles:
    """One object plays all three roles, which share the clusters behind the names."""

    def __init__(self, corpus: Corpus, settings: Dimensions, seed: int) -> None:
        self._corpus, self._settings, self._seed = corpus, settings, seed
        self._members: dict[str, Indices] = {}
        self._born_of_split: set[str] = set()
        self._born_of_merge: set[str] = set()
        self._ballots: Ballots

    def propose(self, memory: Sequence[Round]) -> list[Dimension]:
        """Cluster and name; in later rounds, act on the last critique."""
        if not memory:
            everything = np.arange(len(self._corpus.texts))
            # The square-root rule of thumb; it errs high, and the Reviewer merges.
            count = min(self._settings.max_dimensions, int((len(everything) / 2) ** 0.5))
            return self._named(self._clusters(everything, count), [])
        last, members = memory[-1], dict(self._members)
        changed = {name for finding in last.findings for name in finding.dimensions}
        dimensions = [
            dimension.model_copy(update={"replaces": []})
            for dimension in last.dimensions
            if dimension.name not in changed
        ]
        for finding in last.findings:
            if finding.action in ("merge", "split"):
                rows = np.sort(np.concatenate([members[n] for n in finding.dimensions]))
                merging = finding.action == "merge"
                before = len(dimensions)
                dimensions = self._named([rows] if merging else self._clusters(rows, 2), dimensions)
                born = self._born_of_merge if merging else self._born_of_split
                for dimension in dimensions[before:]:
                    born.add(dimension.name)
                    dimension.replaces = finding.dimensions
        return dimensions

    def try_out(self, dimensions: Sequence[Dimension]) -> Trial:
        briefing = self.briefing(dimensions)
        self._ballots = vote(self._corpus, briefing, self._settings.voter_count, self._seed)
        winners, weights = self._ballots.winners, self._corpus.weights
        counts = {d.name: int(weights[winners == at].sum()) for at, d in enumerate(dimensions)}
        counts[OTHER] = int(weights[winners == NOWHERE].sum())
        return Trial(counts, int(weights @ self._ballots.ties))

    def briefing(self, dimensions: Sequence[Dimension]) -> Briefing:
        members = [self._members[dimension.name] for dimension in dimensions]
        rows = np.concatenate(members)
        labels = np.repeat(np.arange(len(members)), [len(cluster) for cluster in members])

        def likeness(vectors: Vectors) -> Vectors:
            return vectors @ centres(vectors[rows], labels, len(members)).T

        fit = likeness(self._corpus.fused)
        return Briefing(likeness(self._corpus.meaning), *clear_examples(fit))

    def review(
        self, dimensions: Sequence[Dimension], trial: Trial, memory: Sequence[Round]
    ) -> list[Finding]:
        names = [dimension.name for dimension in dimensions]
        findings = self._overlaps(names)
        busy = {name for finding in findings for name in finding.dimensions}
        total = sum(trial.counts[name] for name in names)
        room = self._settings.max_dimensions - len(names) + len(findings)
        for name in sorted(set(names) - busy, key=lambda name: (-trial.counts[name], name)):
            share = trial.counts[name] / total
            evidence = (
                f"holds {share:.1%} of the placed items; an equal share is {1 / len(names):.1%}"
            )
            # What a merge joined is not split again, nor the reverse, so the loop cannot swing.
            divisible = len(self._members[name]) >= 2 * _FEWEST_TEXTS and room > 0
            if share * len(names) > _OVERSIZED and divisible and name not in self._born_of_merge:
                findings.append(Finding(action="split", dimensions=[name], evidence=evidence))
                room -= 1
            elif share * len(names) < _UNDERSIZED and trial.counts[name] < _ENOUGH_ITEMS:
                findings.append(Finding(action="drop", dimensions=[name], evidence=evidence))
        if trial.counts[OTHER]:
            rows = np.flatnonzero(self._ballots.winners == NOWHERE)
            texts = sorted(filter(None, (self._corpus.texts[row] for row in rows)), key=digest)
            examples = [text[:200] for text in texts[:_UNCOVERED_EXAMPLES]]
            evidence = f"{trial.counts[OTHER]} items fit no dimension"
            findings.append(
                Finding(action="uncovered", dimensions=[], evidence=evidence, examples=examples)
            )
        return findings

    def _overlaps(self, names: list[str]) -> list[Finding]:
        placed = self._ballots.winners != NOWHERE
        contrast, meaning = (
            (middle := centres(view[placed], self._ballots.winners[placed], len(names))) @ middle.T
            for view in (self._corpus.fused, self._corpus.embeddings)
        )
        pairs = list(combinations(range(len(names)), 2))
        usual_distance = np.median([1 - meaning[pair] for pair in pairs] or [0])
        findings: list[Finding] = []
        busy = set(self._born_of_split)
        for a, b in sorted(pairs, key=lambda pair: -contrast[pair]):
            if contrast[a, b] >= _OVERLAP and meaning[a, b] >= _RELATED:
                evidence = f"their centres have cosine {contrast[a, b]:.2f}"
            elif 1 - meaning[a, b] < _ALIKE * usual_distance:
                evidence = f"their mean embeddings have cosine {meaning[a, b]:.2f}"
            else:
                continue
            pair = [names[a], names[b]]
            if busy.isdisjoint(pair):
                findings.append(Finding(action="merge", dimensions=pair, evidence=evidence))
                busy.update(pair)
        return findings

    def _clusters(self, rows: Indices, count: int) -> list[Indices]:
        if count < 2:
            return [rows]
        vectors = self._corpus.fused[rows]
        seed = derived_seed(self._seed, "propose", len(self._members))
        labels = nearest_neighbours(vectors, kmeans_centres(vectors, count, seed, _RESTARTS), 1)[
            :, 0
        ]
        return sorted((rows[labels == label] for label in np.unique(labels)), key=len, reverse=True)

    def _named(self, clusters: list[Indices], kept: list[Dimension]) -> list[Dimension]:
        dimensions = list(kept)
        for rows in clusters:
            dimensions.append(describe_cluster(self._corpus, rows, [d.name for d in dimensions]))
            self._members[dimensions[-1].name] = rows
        return dimensions
