"""The metrics of tool use against definitions that try every arrangement."""

from collections import Counter
from difflib import SequenceMatcher
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from benchloom.evaluator.intervals import unpaired_difference, weighted_mean
from benchloom.evaluator.tool_use import upstream
from benchloom.evaluator.tool_use.metrics import Scored, scene_figures
from benchloom.evaluator.tool_use.names import other_numbers, similarity
from benchloom.evaluator.tool_use.paper import score_plan, score_recognition
from benchloom.evaluator.tool_use.scene_names import SceneNames
from benchloom.schemas.tool_use.key import SceneKey

TOOLS = ["saw", "vise", "file", "drill"]
KS = (1, 2, 3, 4, 5, 6)


@st.composite
def attempts(draw, repeats=True):
    """A key, and a prediction that is either arbitrary or a plan with a few slips."""
    targets = draw(st.lists(st.sampled_from(TOOLS), min_size=1, max_size=5, unique=not repeats))
    steps = [draw(st.sampled_from([0, 2, 3, 7])) for _ in targets]
    key = SceneKey(targets=targets, steps=steps, ordered=draw(st.booleans()), distractors=["mop"])
    names = st.sampled_from([*TOOLS, "mop", "laser"])
    said = draw(st.lists(names, max_size=7) | st.permutations(targets) | st.just(None))
    said = key.answer.split(", ") if said is None else list(said)
    for name in draw(st.lists(names, max_size=2)):
        said.insert(draw(st.integers(0, len(said))), name)
    return key, said if repeats else list(dict.fromkeys(said))


def valid_plans(key):
    return {
        tuple(key.targets[at] for at in order)
        for order in permutations(range(len(key.targets)))
        if not key.ordered or [key.steps[at] for at in order] == sorted(key.steps)
    }


@settings(max_examples=500)
@given(attempts())
def test_planning_agrees_with_a_search_of_all_plans(attempt):
    key, said = attempt
    plans, count, score = (
        valid_plans(key),
        len(key.targets),
        score_plan(SceneNames.of(key), said, KS),
    )
    em, tcr = tuple(said) in plans, not plans.isdisjoint(combinations(said, count))
    assert (score.em, score.tcr) == (em, tcr)
    starts = {
        f"k={k}": None if k > count else any(plan[:k] == tuple(said[:k]) for plan in plans)
        for k in KS
    }
    assert score.sr_at_k == (starts if key.ordered else None)
    missing, surplus = Counter(key.targets) - Counter(said), Counter(said) - Counter(key.targets)
    classes = {"exact": em, "extra_only": tcr, "out_of_order": not missing, "substitute": surplus}
    assert score.outcome == next((name for name in classes if classes[name]), "missing_only")
    hits = len(set(said) & set(key.targets))
    precision, recall = hits / max(len(set(said)), 1), hits / len(set(key.targets))
    f1 = 2 * precision * recall / (precision + recall) if hits else 0
    assert (score.precision, score.recall, score.f1) == pytest.approx((precision, recall, f1))


@settings(max_examples=200)
@given(attempts(repeats=False))
def test_the_two_rules_agree_where_no_name_repeats(attempt):
    key, said = attempt
    paper, released = score_plan(SceneNames.of(key), said, KS), upstream.planning_row(key, said, KS)
    assert (released["success_rate"], released["success_rate_at_k"]) == (paper.em, paper.sr_at_k)
    assert released["precision"]["value"] == paper.precision


SAWS = ["saw", "saws", "hand saw", "band saw", "hand", "handsaw", "saw hand", "hand drill", "drill"]
some_saws = st.lists(st.sampled_from(SAWS), min_size=1, max_size=5, unique=True)


@settings(max_examples=200)
@given(some_saws, some_saws, st.sampled_from(["exact", "string", "fuzzy"]))
def test_recognition_finds_the_best_of_all_pairings(visible, said, match):
    scene = SceneNames.of(SceneKey(targets=visible[:1], steps=[1], distractors=visible[1:]))
    fits = [scene.tools_named(name, match) for name in said]
    best = max(
        sum(tool in own for tool, own in zip(order, fits, strict=False))
        for order in permutations([*visible, *[None] * (len(said) - len(visible))])
    )
    score = score_recognition(scene, [*said, "", said[0].upper()], match)
    assert (score.precision, score.recall) == (best / len(said), best / len(visible))


def is_plural_of(one, many):
    return (
        many == f"{one}s"
        or (many == f"{one}es" and one.endswith(("s", "x", "z", "ch", "sh", "o")))
        or (one.endswith("y") and many == f"{one[:-1]}ies")
        or (one.endswith("f") and many == f"{one[:-1]}ves")
        or (one.endswith("fe") and many == f"{one[:-2]}ves")
    )


def test_plural_pairs_are_those_of_the_definition():
    stems = ["kni", "box", "ben", "benc", "bench", "ho", "cadd", "glass"]
    words = [stem + end for stem in stems for end in ",s,es,y,ies,f,fe,ves,h,hes,e".split(",")]
    for first, second in permutations(set(words), 2):
        pair = is_plural_of(first, second) or is_plural_of(second, first)
        assert (second in other_numbers(first)) == pair, (first, second)


@given(st.text("ab c", max_size=12), st.text("ab c", max_size=12))
def test_the_fuzzy_shortcuts_change_no_score(name, tool):
    score = max(SequenceMatcher(None, name, tool).ratio(), 0.85 * (name in tool or tool in name))
    assert similarity(name, tool) == (score if score >= 0.75 else 0)


def test_a_long_plan_with_one_step_needs_no_search():
    targets = [f"tool {number}" for number in range(200)]
    scene = SceneNames.of(SceneKey(targets=targets, steps=[1] * 200))
    assert score_plan(scene, ["mop"] * 5000 + targets[::-1]).outcome == "extra_only"


def share(right, count):
    return weighted_mean(np.arange(count) < right, np.ones(count), np.arange(count))


def test_intervals_are_wilsons_and_newcombes():
    for right, count in ((0, 7), (7, 15), (9, 20), (526, 2510)):
        method = "wilsoncc" if count < 20 else "wilson"
        expected = tuple(binomtest(right, count).proportion_ci(method=method))
        assert (share(right, count)["low"], share(right, count)["high"]) == pytest.approx(expected)
    alike = weighted_mean(np.array([0.49, 0.51]), np.ones(2), np.arange(2))
    assert alike == pytest.approx(share(1, 2))
    # Newcombe's first worked example.
    gap = unpaired_difference(share(56, 70), share(48, 80))
    assert list(gap.values()) == pytest.approx([0.2, 0.0524, 0.3339], abs=1e-4)


def test_photographs_with_shorter_plans_do_not_pass_for_easier_pictures():
    sizes = [(1, True)] * 30 + [(7, True)] * 10 + [(1, False)] * 10 + [(6, False)] * 30
    figures = scene_figures(
        [
            Scored({"em": size == 1}, size, str(at), photograph=real)
            for at, (size, real) in enumerate(sizes)
        ]
    )
    assert {size: own["scenes"] for size, own in figures["by_targets"].items()} == {
        "1": 40,
        "6+": 40,
    }
    assert figures["control"]["difference"]["em"]["value"] == pytest.approx(0.5)
    assert figures["control"]["matched_difference"]["em"]["value"] == pytest.approx(0)
