from collections import Counter

import numpy as np
import pytest

from benchloom.schemas.item import Item
from benchloom.schemas.recipe import Dimensions
from benchloom.stages.dimensions.assign import (
    column_dimensions,
    given_dimensions,
    induce_dimensions,
    vote_on_items,
)
from benchloom.stages.dimensions.voters import NOWHERE, count_votes
from benchloom.stages.vectors import unit

TOPICS = ["count", "colour", "route", "weight", "speed", "stray"]
WIDTH = 48


def pool(*sizes, noise=0.08):
    """Items of each topic, with vectors around the topic's own axis."""
    topics = np.repeat(np.arange(len(sizes)), sizes)
    scatter = np.random.default_rng(0).normal(0, noise, (len(topics), WIDTH))
    items = [
        Item("s", "", id=str(at), question=f"{TOPICS[topic]} {at}", category=TOPICS[topic])
        for at, topic in enumerate(topics)
    ]
    return items, unit(np.eye(WIDTH)[topics] + scatter)


def induced(items, vectors, **settings):
    dimensions, briefing = induce_dimensions(items, vectors, Dimensions(**settings), 0)
    return dimensions, vote_on_items(items, vectors, dimensions, briefing, 0)


def actions(dimensions):
    return {finding.action for round_ in dimensions.rounds for finding in round_.findings}


def test_the_loop_merges_its_way_to_the_true_topics_and_names_them():
    items, vectors = pool(80, 80, 80)
    dimensions, assigned = induced(items, vectors)
    assert len(dimensions.rounds[0].dimensions) > 3
    assert "merge" in actions(dimensions)
    assert dimensions.stable
    assert [assigned[item.id].dimension for item in items] == [item.category for item in items]
    assert all(sum(round_.counts.values()) == len(items) for round_ in dimensions.rounds)


def test_rare_topics_of_a_lopsided_pool_stay_apart():
    items, vectors = pool(500, 25, 25)
    _, assigned = induced(items, vectors)
    assert {assigned[i.id].dimension for i in items if i.category == "colour"} == {"colour"}
    assert {assigned[i.id].dimension for i in items if i.category == "route"} == {"route"}


def test_an_oversized_dimension_is_split():
    items, vectors = pool(10, 10, 10, 10, 10)
    # Few wordings asked many times make a dimension that is large in items, not in texts.
    copies = [
        Item("s", "", id=f"{n}/{i.id}", question=i.question) for n in range(20) for i in items[:10]
    ]
    dimensions, _ = induced(items + copies, np.vstack([vectors, *[vectors[:10]] * 20]))
    split = next(f for f in dimensions.rounds[0].findings if f.action == "split")
    assert split.dimensions == ["count"]
    assert len(dimensions.rounds[1].dimensions) == len(dimensions.rounds[0].dimensions) + 1


def test_the_round_limit_is_reported():
    dimensions, _ = induced(*pool(80, 80, 80), rounds=1)
    assert (len(dimensions.rounds), dimensions.stable) == (1, False)


def test_what_fits_nowhere_goes_to_other_and_is_reported():
    items, vectors = pool(100, 100, 0, 0, 0, 1)
    dimensions, assigned = induced(items, vectors, max_dimensions=2)
    assert [item.category for item in items if assigned[item.id].dimension == "Other"] == ["stray"]
    assert dimensions.rounds[-1].findings[-1].examples == ["stray 200"]


@pytest.mark.parametrize("count", [1, 2, 9])
@pytest.mark.parametrize("question", ["Same?", "?"])
def test_tiny_pools_of_identical_items(count, question):
    items = [Item("s", "", id=str(at), question=question) for at in range(count)]
    dimensions, assigned = induced(items, unit(np.ones((count, 4))))
    assert {a.dimension for a in assigned.values()} == {dimensions.dimensions[0].name}


@pytest.mark.parametrize("voters", [1, 5, 8])
def test_given_definitions_leave_an_absent_dimension_empty(voters):
    items, vectors = pool(30, 5)
    settings = Dimensions(given={name: f"about {name}" for name in TOPICS[:3]}, voters=voters)
    dimensions, briefing = given_dimensions(items, vectors, settings, unit(np.eye(WIDTH)[:3]))
    assigned = vote_on_items(items, vectors, dimensions, briefing, 0)
    assert Counter(a.dimension for a in assigned.values()) == {"count": 30, "colour": 5}
    assert {len(a.votes) for a in assigned.values()} == {voters}
    assert len(set(dimensions.voters)) == voters


def test_the_plurality_wins_and_support_breaks_ties():
    votes = np.array([[0, 0, 0, 1, 1], [0, 0, 1, 1, 2], [-1, -1, 0, 0, 1], [-1, -1, -1, 0, 0]])
    ballots = count_votes(votes, np.array([[1.0, 2.0, 9.0]] * 4, np.float32))
    assert ballots.winners.tolist() == [0, 1, 0, NOWHERE]
    assert ballots.ties.tolist() == [0, 1, 1, 0]


def test_categories_merge_across_spellings_and_default_to_the_source():
    categories = ["Spatial Reasoning", "spatial_reasoning", "Spatial Reasoning", None]
    items = [Item("piqa", "", id=str(at), category=name) for at, name in enumerate(categories)]
    _, assigned = column_dimensions(items)
    assert [a.dimension for a in assigned.values()] == ["Spatial Reasoning"] * 3 + ["piqa"]
