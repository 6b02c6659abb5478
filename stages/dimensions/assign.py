"""The two dimension stages: settle the set of dimensions, then give each item one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

from ...schemas.dimensions import OTHER, Assignment, Dimension, DimensionSet, given_set, own_other
from ...schemas.item import Item
from ...schemas.recipe import Dimensions
from ..embedding import definition_texts, item_text
from ..sources.values import category_key
from ..vectors import Vectors
from .corpus import build_corpus
from .embedding_roles import EmbeddingRoles
from .loop import induce
from .voters import Ballots, Briefing, brief_from_definitions, vote, voter_names


def induce_dimensions(
    items: Sequence[Item], vectors: Vectors, settings: Dimensions, seed: int
) -> tuple[DimensionSet, Briefing]:
    corpus, _ = build_corpus([item_text(item) for item in items], vectors)
    roles = EmbeddingRoles(corpus, settings, seed)
    dimensions = induce(roles, roles, roles, settings.rounds)
    dimensions.voters = voter_names(settings.voter_count)
    return dimensions, roles.briefing(dimensions.dimensions)


def given_dimensions(
    items: Sequence[Item], vectors: Vectors, settings: Dimensions, definition_vectors: Vectors
) -> tuple[DimensionSet, Briefing]:
    given = settings.given or {}
    corpus, _ = build_corpus([item_text(item) for item in items], vectors)
    dimensions = given_set(given, voter_names(settings.voter_count))
    return dimensions, brief_from_definitions(corpus, definition_texts(given), definition_vectors)


def vote_on_items(
    items: Sequence[Item], vectors: Vectors, dimensions: DimensionSet, briefing: Briefing, seed: int
) -> dict[str, Assignment]:
    corpus, rows = build_corpus([item_text(item) for item in items], vectors)
    ballots = vote(corpus, briefing, len(dimensions.voters), seed)
    return ballot_assignments(items, rows, dimensions, ballots)


def ballot_assignments(
    items: Sequence[Item], rows: Sequence[int], dimensions: DimensionSet, ballots: Ballots
) -> dict[str, Assignment]:
    names = [dimension.name for dimension in dimensions.dimensions]
    # A vote for no dimension is -1, the last name.
    names.append(own_other(names) or OTHER)
    return {
        item.id: Assignment(
            dimension=names[ballots.winners[row]],
            votes=[names[choice] for choice in ballots.votes[row]],
            tie=bool(ballots.ties[row]),
        )
        for item, row in zip(items, rows, strict=True)
    }


def column_dimensions(
    items: Sequence[Item], earlier: Sequence[str] = ()
) -> tuple[DimensionSet, dict[str, Assignment]]:
    """Categories in their `earlier` or else most common spelling; with none, the source's name."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    sources: dict[str, set[str]] = defaultdict(set)
    keys, key_of = {}, cache(category_key)
    for item in items:
        written = item.category or item.source
        keys[item.id] = key = key_of(written)
        spellings[key][written] += 1
        sources[key].add(item.source)
    names = {key: min(seen, key=lambda n: (-seen[n], len(n), n)) for key, seen in spellings.items()}
    names |= {key: name for name in earlier if (key := category_key(name)) in names}
    dimensions = [
        Dimension(name=names[key], definition=f"As labelled in {', '.join(sorted(sources[key]))}.")
        for key in sorted(names)
    ]
    shared = {key: Assignment(dimension=name) for key, name in names.items()}
    assignments = {item: shared[key] for item, key in keys.items()}
    return DimensionSet(method="column", dimensions=dimensions), assignments
