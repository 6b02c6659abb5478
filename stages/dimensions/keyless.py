"""Give each item a dimension and a confidence, with no language model."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from ...core.hashing import digest
from ...core.threads import cached_property, in_parallel
from ...schemas.dimensions import OTHER, Assignment, Dimension, DimensionSet, own_other
from ...schemas.item import Item
from ..embedding import text_batches
from ..vectors import Vectors
from .agreement import person_labels
from .catalogue import Catalogue
from .corpus import Corpus, Evidence, build_corpus, on_one_thread
from .teaching import Lesson, catalogue_voters, items_like_definitions, lesson_of
from .voters import Topic, Voters, count_votes

# The voters are too sure of themselves, and their chances are raised to this power.
_CALIBRATION = 0.55
# They know less of where a dimension ends if it is not the catalogue's own, and least of all if
# it has nothing but a definition. Only a person's label has a confidence of 1.
_TRUST_OWN, _TRUST_MATCHED, _TRUST_DEFINED = 0.99, 0.85, 0.75
# Below this confidence an item goes to Other.
LEAST_CONFIDENCE = 0.35
# Errors alone can fill this share of a pool, so a smaller dimension takes only clear items.
_RARE_SHARE, _RARE_CONFIDENCE = 0.02, 0.7
# A capability is no rival of a dimension if it has this share of the items that were labelled so,
# or the second share of those that are like its definition.
_CLAIMED_SHARE, _MEANT_SHARE = 0.02, 0.5
# What is not trusted is shared among the dimensions, and among at least this many outcomes.
_FEWEST_ALTERNATIVES = 8
# Of the items with an earlier label, this many are shown beside those that need one.
_MOST_KNOWN = 4000
# Python does half of a batch's work, so more threads would only hold more of them in memory.
_BATCHES_AT_ONCE = 2


@dataclass
class Labels:
    """By item id. The chances are in the order of the set's `names`."""

    assignments: dict[str, Assignment] = field(default_factory=dict)
    chances: dict[str, Vectors] = field(default_factory=dict)

    def labels(self) -> "Labels":
        return self


@on_one_thread()
def joined(parts: Iterable["Batch | Labels"]) -> Labels:
    """Of two labels for one item, the later counts."""
    labels = Labels()
    for own in in_parallel(lambda part: part.labels(), parts, _BATCHES_AT_ONCE):
        labels.assignments |= own.assignments
        labels.chances |= own.chances
    return labels


def calibrated(chances: Vectors) -> Vectors:
    raised = chances**_CALIBRATION
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True), np.float32)


@dataclass(frozen=True)
class Batch:
    """Trained voters and the items that they are to vote on, which any worker can do."""

    voters: Voters
    corpus: Corpus
    due: list[str]
    # For each row whose label is settled, and for each dimension in order, its topics.
    allowed: dict[int, list[int]]
    topics: dict[str, list[int]]
    trust: Vectors

    @cached_property
    def chances(self) -> Vectors:
        return self.voters.chances(self.corpus, self.allowed)

    def labels(self) -> Labels:
        names = list(self.topics)
        other = names.index(str(own_other(names)))
        summed = np.stack([self.chances[..., own].sum(axis=2) for own in self.topics.values()], 2)
        votes, winners, ties = count_votes(summed)
        mean = calibrated(summed.mean(axis=0)) * self.trust
        mean += (1 - mean.sum(axis=1, keepdims=True)) / max(len(names), _FEWEST_ALTERNATIVES)
        shares = np.bincount(winners, minlength=len(names)) / len(winners)
        least = np.where(shares < _RARE_SHARE, _RARE_CONFIDENCE, LEAST_CONFIDENCE)[winners]
        winners = np.where(mean[np.arange(len(mean)), winners] < least, other, winners)

        @cache
        def assignment(winner: int, tie: int, confidence: float, *own: int) -> Assignment:
            named = [names[vote] for vote in own]
            return Assignment(
                dimension=names[winner], votes=named, tie=bool(tie), confidence=confidence
            )

        won = mean[np.arange(len(mean)), winners].tolist()
        confidences = [min(round(own, 2), _TRUST_OWN) for own in won]
        columns = winners.tolist(), ties.tolist(), confidences, *votes.T.tolist()
        assignments = list(map(assignment, *columns))
        rows = {item: self.corpus.row_of[item] for item in self.due}
        return Labels(
            {item: assignments[row] for item, row in rows.items()},
            {item: mean[row] for item, row in rows.items()},
        )


@dataclass(frozen=True)
class Labeller:
    dimensions: DimensionSet
    catalogue: Catalogue
    evidence: Evidence
    voters: int
    seed: int

    def batches(
        self, items: Sequence[Item], known: Mapping[str, str], members: Mapping[str, str]
    ) -> Iterator[Batch | Labels]:
        """For the items that are not `known`, which has the dimensions that teach from before.

        `members` has those of items that stand for a dimension which induction discovered.
        """
        if not (due := [item for item in items if item.id not in known]):
            return
        shown = _sample([item for item in items if item.id in known], known)
        first, *rest = ([*shown, *batch] for batch in text_batches(due))
        corpus = build_corpus(first, self.evidence)
        lesson = self._lesson(corpus, items, {**members, **{i.id: known[i.id] for i in shown}})
        voters = Voters(lesson.topics, lesson.examples, self.voters, self.seed)
        untaught = []
        if relabels := person_labels(items, self.dimensions.names)[0]:
            # Their own votes come from voters that never saw a relabel, so figures stay honest.
            relabelled = [item for item in items if item.id in relabels]
            own = build_corpus(
                list({i.id: i for i in (*first, *relabelled)}.values()), self.evidence
            )
            new = [item for item in relabelled if item.id not in known]
            blind = self._batch(voters, lesson, own, new, known)
            untaught.append(blind.labels())
            likely = blind.chances.mean(axis=0)[[own.row_of[item.id] for item in relabelled]]
            self._teach(lesson, relabelled, relabels, likely)
            voters = Voters(lesson.topics, lesson.examples, self.voters, self.seed)
        for batch in (first, *rest):
            corpus = corpus if batch is first else build_corpus(batch, self.evidence)
            yield self._batch(voters, lesson, corpus, batch[len(shown) :], {**known, **relabels})
        yield from untaught

    def _lesson(self, corpus: Corpus, items: Sequence[Item], examples: Mapping[str, str]) -> Lesson:
        dimensions = self.dimensions.dimensions
        members: dict[str | None, list[Item]] = defaultdict(list)
        unmatched = {d.name for d in dimensions if not d.capabilities}
        for item in items:
            if examples.get(item.id) in unmatched:
                members[examples[item.id]].append(item)
        claimed = self._claimed(members, corpus, _CLAIMED_SHARE)
        if lacking := unmatched - members.keys() - {own_other(self.dimensions.names)}:
            alike = items_like_definitions(corpus, dimensions, self.evidence)
            found: dict[str | None, list[Item]] = {
                name: [corpus.items[row] for row in alike[name]] for name in lacking
            }
            claimed |= self._claimed(found, corpus, _MEANT_SHARE)
            members |= found
            # With nothing but definitions, the largest dimension would take all that fits none.
            if len(lacking) == len(dimensions) and self.evidence.encode:
                members[None] = [corpus.items[row] for row in alike[None]]
        outside = self.catalogue.capabilities.keys() - claimed
        width = corpus.meaning.shape[1]
        return lesson_of(self.dimensions, self.catalogue, self.evidence, width, members, outside)

    def _claimed(
        self, members: Mapping[str | None, Sequence[Item]], corpus: Corpus, share: float
    ) -> set[str]:
        """The capabilities that have this share of some dimension's items."""
        if not (self.catalogue.capabilities and any(members.values())):
            return set()
        own = build_corpus([item for items in members.values() for item in items], self.evidence)
        voters = catalogue_voters(self.catalogue, self.evidence, corpus.meaning.shape[1])
        best = voters.chances(own, {})[0, :, :-1].argmax(axis=1)
        return {
            voters.topics[topic].name
            for items in members.values()
            for topic, count in Counter(best[own.row_of[item.id]] for item in items).items()
            if count >= share * len(items)
        }

    def _topics(self, lesson: Lesson, name: str) -> list[int]:
        """The bucket has the topics of no dimension, and the last column."""
        bucket = name == own_other([name])
        return lesson.topics_of(name) + bucket * [*lesson.topics_of(None), len(lesson.topics)]

    def _teach(
        self, lesson: Lesson, items: list[Item], relabels: Mapping[str, str], chances: Vectors
    ) -> None:
        """Each relabel becomes an example of the likeliest topic that its dimension has."""
        allowed = {name: self._topics(lesson, name) for name in set(relabels.values())}
        topics = [
            max(allowed[relabels[item.id]], key=own.__getitem__)
            for item, own in zip(items, chances, strict=True)
        ]
        if len(lesson.topics) in topics:
            lesson.add_topic(Topic(OTHER), None)
        lesson.add_items(topics, items, by_person=True)

    def _trust(self) -> Vectors:
        """In the order of the names."""

        def trust(own: Dimension) -> float:
            named = self.catalogue.named(own.name)
            if own.capabilities and (self.dimensions.method == "induce" or len(named) > 1):
                return _TRUST_OWN
            return _TRUST_MATCHED if own.capabilities or own.examples else _TRUST_DEFINED

        known = list(map(trust, self.dimensions.dimensions))
        return np.array(known + [min(known)] * bool(self.dimensions.other), np.float32)

    def _batch(
        self,
        voters: Voters,
        lesson: Lesson,
        corpus: Corpus,
        due: Sequence[Item],
        settled: Mapping[str, str],
    ) -> Batch:
        topics = {name: self._topics(lesson, name) for name in self.dimensions.names}
        own = sorted(settled.keys() & corpus.row_of.keys())
        allowed = {corpus.row_of[item]: topics[settled[item]] for item in own}
        return Batch(voters, corpus, [item.id for item in due], allowed, topics, self._trust())


def _sample(items: Sequence[Item], known: Mapping[str, str]) -> list[Item]:
    """As many of each dimension, as far as it has them."""
    by_dimension = defaultdict(list)
    for item in sorted(items, key=lambda item: digest(item.id)):
        by_dimension[known[item.id]].append(item)
    most = _MOST_KNOWN // max(1, len(by_dimension))
    return [item for own in by_dimension.values() for item in own[:most]]
