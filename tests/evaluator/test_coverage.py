"""Every 95% interval holds the truth at least 92% of the time, or is not given."""

import json

import numpy as np
import pyarrow.parquet as pq
import pytest
from support import embedded_rows, rows_of
from support.evaluation import right_replies
from support.interval_trials import extended_coverage, grouped_coverage, least_plain_coverage

from benchloom import api
from benchloom.core.hashing import file_digest
from benchloom.evaluator.intervals import paired_difference


@pytest.mark.parametrize("items", [1, 7, 13, 20, 29, 38, 100])
def test_a_share_of_right_answers_is_covered_at_every_rate(items):
    assert least_plain_coverage(items) >= 0.92


@pytest.mark.parametrize(("groups", "size"), [(2, 50), (5, 40), (10, 20), (100, 2)])
@pytest.mark.parametrize("effect", ["mild", "rare and hard", "all or nothing"])
def test_items_that_share_a_few_pictures_are_covered(groups, size, effect):
    assert min(grouped_coverage(groups, size, effect, 400).values()) >= 0.92


@pytest.mark.parametrize("sizes", [(100, 110), (100, 200), (100, 110, 150), (100, 200, 250)])
@pytest.mark.parametrize("method", ["random", "spread"])
def test_versions_that_add_harder_items_are_covered_without_bias(sizes, method):
    coverage, bias = extended_coverage(sizes, method, 150)
    assert coverage >= 0.92
    assert abs(bias) < 0.015


def test_a_gap_on_every_item_has_a_narrow_interval():
    gap = paired_difference(np.ones(192), np.full(192, 1 / 192), np.arange(192) // 2)
    assert (gap["value"], gap["high"]) == pytest.approx((1, 1))
    assert gap["low"] > 0.96


def estimate(project, release):
    """Of a model that is right on all of the first source, and on none of the second."""
    sources = [row["source"] for row in rows_of(release)]
    rows = [
        reply | {"source": source} | ({"response": "-1"} if source == "hard" else {})
        for reply, source in zip(right_replies(release), sources, strict=True)
    ]
    return api.score(release, project.write("m.jsonl", rows)).models["m"]["pool_estimate"]


@pytest.fixture
def versions(project):
    project.write("easy.jsonl", embedded_rows(150, ["all"]))
    project.write("hard.jsonl", embedded_rows(100, ["all"], seed=1))

    def build(size, first="random"):
        project.build("easy.jsonl", out="v1", select={"size": 60, "method": first})
        select = {"size": size, "method": "random"}
        return project.build(
            "easy.jsonl", "hard.jsonl", out="v2", extends="v1", select=select
        ).release

    return build


def test_old_and_new_items_stand_for_their_own_parts_of_the_pool(project, versions):
    release = versions(70)
    weights = {row["source"]: row["weight"] for row in rows_of(release)}
    assert weights == {"easy": 2.5, "hard": 10}
    found = estimate(project, release)
    assert (found["value"], found["approximate"]) == (pytest.approx(0.6), False)
    assert found["low"] < 0.6 < found["high"]


def test_there_is_no_estimate_while_the_new_items_have_no_place(project, versions):
    found = estimate(project, versions(60))
    assert found == {"value": None, "low": None, "high": None, "approximate": True, "covers": 0.6}


def test_items_that_k_means_picked_have_no_interval_in_any_later_version(project, versions):
    for release in (versions(70, "kmeans"), project.folder / "v1"):
        found = estimate(project, release)
        assert (found["low"], found["high"], found["approximate"]) == (None, None, True)
    assert found["value"] == 1


def test_a_next_version_from_before_strata_is_weighed_by_its_sources(project, versions):
    release = versions(70)
    ledger = release / "ledger.parquet"
    pq.write_table(pq.read_table(ledger).drop_columns("stratum"), ledger)
    manifest = json.loads((release / "manifest.json").read_bytes())
    manifest["checksums"]["ledger.parquet"] = file_digest(ledger)
    manifest["extends"]["approximate"] = True
    (release / "manifest.json").write_text(json.dumps(manifest))
    found = estimate(project, release)
    assert (found["value"], found["low"], found["approximate"]) == (pytest.approx(0.6), None, True)
