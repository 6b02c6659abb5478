"""Have the key-less voters label new items, briefed by an earlier release's labels."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ...core.hashing import digest
from ...schemas.dimensions import Assignment, DimensionSet
from ...schemas.item import Item
from ..embedding import item_text, text_batches
from ..vectors import Vectors
from .assign import ballot_assignments
from .corpus import Corpus, build_corpus
from .voters import Briefing, brief_from_definitions, centres, vote

# Shown to the voters beside each batch of a large pool.
_EXAMPLES = 4000


def vote_beside(
    items: Sequence[Item],
    vectors: Vectors,
    dimensions: DimensionSet,
    known: Mapping[str, Assignment],
    anchors: Vectors,
    seed: int,
) -> dict[str, Assignment]:
    """Label the items that are not `known`, with those that are as the voters' examples.

    `anchors` has a vector for each dimension, or zeros, to find one that has no example.
    """
    if len(batches := text_batches(items)) == 1:
        return _vote_on_batch(items, vectors, dimensions, known, anchors, seed)
    row_of = {item.id: row for row, item in enumerate(items)}
    voted: dict[str, Assignment] = {}
    examples = _examples((item for batch in batches for item in batch), known, dimensions)
    for batch in (batch for batch in batches if any(item.id not in known for item in batch)):
        own = list({item.id: item for item in [*examples, *batch]}.values())
        own_vectors = vectors[[row_of[item.id] for item in own]]
        voted |= _vote_on_batch(own, own_vectors, dimensions, known, anchors, seed)
    return voted


def _examples(
    items: Iterable[Item], known: Mapping[str, Assignment], dimensions: DimensionSet
) -> list[Item]:
    """As many of each dimension, as far as it has them."""
    most, by_dimension = _EXAMPLES // len(dimensions.dimensions) + 1, defaultdict(list)
    for item in (item for item in items if item.id in known):
        by_dimension[known[item.id].dimension].append(item)
    ordered = (sorted(own, key=lambda item: digest(item.id)) for own in by_dimension.values())
    return [item for own in ordered for item in own[:most]]


def _vote_on_batch(
    items: Sequence[Item],
    vectors: Vectors,
    dimensions: DimensionSet,
    known: Mapping[str, Assignment],
    anchors: Vectors,
    seed: int,
) -> dict[str, Assignment]:
    corpus, rows = build_corpus([item_text(item) for item in items], vectors)
    number = {dimension.name: at for at, dimension in enumerate(dimensions.dimensions)}
    examples = {
        row: number[known[item.id].dimension]
        for item, row in zip(items, rows, strict=True)
        if item.id in known and known[item.id].dimension in number
    }
    briefing = _briefing(corpus, dimensions, examples, anchors)
    ballots = vote(corpus, briefing, len(dimensions.voters), seed)
    voted = ballot_assignments(items, rows, dimensions, ballots)
    # Voters cannot tell apart the items of one text, so a new one joins the old.
    by_row = {row: known[i.id] for i, row in zip(items, rows, strict=True) if i.id in known}
    return {
        item.id: by_row[row] if row in by_row and by_row[row].votes else voted[item.id]
        for item, row in zip(items, rows, strict=True)
        if item.id not in known
    }


def _briefing(
    corpus: Corpus, dimensions: DimensionSet, examples: Mapping[int, int], anchors: Vectors
) -> Briefing:
    count = len(dimensions.dimensions)
    rows = np.array(sorted(examples), np.int64)
    labels = np.array([examples[row] for row in sorted(examples)], np.int64)
    if len(set(labels)) == count:
        scores = corpus.meaning @ centres(corpus.meaning[rows], labels, count).T
        return Briefing(scores, rows, labels)
    texts = [" ".join([f"{d.name}: {d.definition}", *d.examples]) for d in dimensions.dimensions]
    defined = brief_from_definitions(corpus, texts, anchors)
    lacking = ~np.isin(defined.labels, labels) & ~np.isin(defined.rows, rows)
    if not (len(rows) or lacking.any()):
        return defined
    return Briefing(
        defined.definition_scores,
        np.concatenate([rows, defined.rows[lacking]]),
        np.concatenate([labels, defined.labels[lacking]]),
    )
