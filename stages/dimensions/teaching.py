"""The examples that key-less voters learn from: written ones, and items of the pool."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...core.hashing import digest
from ...schemas.dimensions import OTHER, Dimension, DimensionSet
from ...schemas.item import Item
from ..vectors import Indices, Vectors
from .catalogue import Catalogue
from .corpus import Corpus, Evidence
from .voters import Example, Topic, Voters
from .word_vectors import word_vectors

# An example counts for less in each of its forms, but for more in all of them.
_FORM_DISCOUNT = 0.7
# The user's own examples and relabels, against one of the catalogue's.
_OWN_WEIGHT = 3
_ITEM_WEIGHT = 0.3
# Given dimensions were chosen for this pool, so a capability that none has starts behind.
_OUTSIDE_ODDS = -1
# So does a dimension that has only its definition, with no item like it.
_UNSEEN_ODDS = -3
# Of the pool's items, for all dimensions together.
_MOST_ITEMS = 2000
# A vague definition is somewhat close to every question, so part of its mean is taken off.
_VAGUENESS_DISCOUNT = 0.5
_SHARED_WORDS_WEIGHT = 0.5
# A question that is less like a definition than this is no example of it, and one that is less
# like every definition than the second number is an example of none.
_LEAST_FIT, _NO_FIT = 0.28, 0.12
_MOST_MISFITS = 0.1


@dataclass
class Lesson:
    evidence: Evidence
    # The length of a question's vector.
    width: int
    topics: list[Topic] = field(default_factory=list)
    # For each topic, the dimension that it counts for, or None.
    owners: list[str | None] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)

    def add_topic(self, topic: Topic, owner: str | None) -> int:
        self.topics.append(topic)
        self.owners.append(owner)
        return len(self.topics) - 1

    def topics_of(self, dimension: str | None) -> list[int]:
        return [at for at, owner in enumerate(self.owners) if owner == dimension]

    def add_capabilities(
        self, catalogue: Catalogue, owners: Mapping[str, str | None], unowned_odds: float = 0
    ) -> None:
        for name, entry in catalogue.capabilities.items():
            if name in owners:
                prior = 0 if owners[name] else unowned_odds
                topic = self.add_topic(Topic(name, entry.media, entry.answers, prior), owners[name])
                for forms in catalogue.examples[name]:
                    self.add_texts(topic, forms, len(forms) ** -_FORM_DISCOUNT)

    def add_texts(self, topic: int, texts: Sequence[str], weight: float = _OWN_WEIGHT) -> None:
        encode = self.evidence.encode
        vectors = encode(texts) if encode and texts else np.zeros((len(texts), self.width), "f")
        pairs = zip(texts, vectors, strict=True)
        self.examples += (Example(topic, text, vector, weight) for text, vector in pairs)

    def add_items(self, topics: Sequence[int], items: Sequence[Item], by_person: bool) -> None:
        """A sample with as many of each topic, if they are too many."""
        texts = [self.evidence.questions[item.id] for item in items]
        most, taken = _MOST_ITEMS // len(set(topics) or [0]), dict.fromkeys(topics, 0)
        chosen = []
        for at in sorted(range(len(items)), key=lambda at: digest(texts[at], items[at].id)):
            taken[topics[at]] += 1
            chosen += [at] * (taken[topics[at]] <= most)
        vectors = self.evidence.question_vectors([items[at] for at in chosen]) if chosen else ()
        weight = _OWN_WEIGHT if by_person else _ITEM_WEIGHT
        pairs = zip(chosen, vectors, strict=True)
        self.examples += (Example(topics[at], texts[at], vector, weight) for at, vector in pairs)


def catalogue_voters(catalogue: Catalogue, evidence: Evidence, width: int) -> Voters:
    """One voter, with a topic for each capability."""
    lesson = Lesson(evidence, width)
    lesson.add_capabilities(catalogue, {name: name for name in catalogue.capabilities})
    return Voters(lesson.topics, lesson.examples, 1, 0)


def description(dimension: Dimension) -> str:
    return f"{dimension.name}: {dimension.definition}"


def items_like_definitions(
    corpus: Corpus, dimensions: Sequence[Dimension], evidence: Evidence
) -> dict[str | None, Indices]:
    """For each dimension, the clearer half of the rows that fit it best. None has the misfits."""
    texts = [" ".join([description(d), *d.examples]) for d in dimensions]
    wording, words = word_vectors(corpus.texts, fewest=2)
    scores: Vectors = _SHARED_WORDS_WEIGHT * (wording @ words(texts).T).toarray()
    if evidence.encode:
        written = (evidence.encode([description(d), *d.examples]) for d in dimensions)
        likeness = np.stack([(corpus.meaning @ own.T).max(axis=1) for own in written], axis=1)
        scores += likeness - _VAGUENESS_DISCOUNT * likeness.mean(axis=0)
    labels, ranked = scores.argmax(axis=1), np.sort(scores, axis=1)
    margin = ranked[:, -1] - (ranked[:, -2] if len(dimensions) > 1 else 0)
    least = min(_NO_FIT, float(np.quantile(ranked[:, -1], _MOST_MISFITS)))
    found: dict[str | None, Indices] = {None: np.flatnonzero(ranked[:, -1] < least)}
    for at, dimension in enumerate(dimensions):
        rows = np.flatnonzero((labels == at) & (ranked[:, -1] >= _LEAST_FIT))
        found[dimension.name] = rows[np.argsort(-margin[rows], kind="stable")[: -(-len(rows) // 2)]]
    return found


def lesson_of(
    dimension_set: DimensionSet,
    catalogue: Catalogue,
    evidence: Evidence,
    width: int,
    members: Mapping[str | None, Sequence[Item]],
    outside: Collection[str],
) -> Lesson:
    """`members` are items that stand as examples. `outside` are capabilities of no dimension."""
    lesson, dimensions = Lesson(evidence, width), dimension_set.dimensions
    owners = dict.fromkeys(outside) | {c: d.name for d in dimensions for c in d.capabilities}
    lesson.add_capabilities(catalogue, owners, _OUTSIDE_ODDS * (dimension_set.method == "given"))
    topics: list[int] = []
    items: list[Item] = []
    for dimension in dimensions:
        own = members.get(dimension.name, ())
        known = lesson.topics_of(dimension.name)
        if known and not (own or dimension.examples):
            continue
        prior = 0 if own or dimension.examples else _UNSEEN_ODDS
        # Beside several capabilities, it is not known which of them an example is of.
        if len(known) != 1:
            known = [lesson.add_topic(Topic(dimension.name, prior=prior), dimension.name)]
        (topic,) = known
        lesson.add_texts(topic, dimension.examples)
        lesson.add_texts(topic, [description(dimension)], 1)
        topics += [topic] * len(own)
        items += own
    if misfits := members.get(None):
        topics += [lesson.add_topic(Topic(OTHER), None)] * len(misfits)
        items += misfits
    lesson.add_items(topics, items, by_person=False)
    return lesson
