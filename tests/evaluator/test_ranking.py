"""Who is ranked, on which items, and how dimensions weigh."""

import json

import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import Project, embedded_rows, rows_of, table
from support.evaluation import mixed_release, right_replies

from benchloom import api
from benchloom.evaluator.intervals import balanced_shares
from benchloom.evaluator.outcomes import Outcome
from benchloom.evaluator.ranking import tally


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("ranked"))
    project.write("a.jsonl", embedded_rows(200, ("near", "far")))
    return project.build("a.jsonl", splits={"dev": 0.2, "test": 0.8}).release


def replies(release, model, wrong=(), failed=(), missing=()):
    """Right, but for the items at these places."""
    return [
        reply
        | ({"response": "-1"} if at in wrong else {})
        | {"finish_reason": "error" if at in failed else "stop"}
        for at, reply in enumerate(right_replies(release, model))
        if at not in missing
    ]


def test_failures_never_help_ties_share_a_rank_and_few_replies_have_none(suite, project):
    rows = [
        *replies(suite, "three", missing=range(3, 200)),
        *replies(suite, "flaky", failed=range(10)),
        *replies(suite, "steady", wrong=range(10)),
        *replies(suite, "better", wrong=range(4)),
        *replies(suite, "worse", wrong=range(40)),
        *replies(suite, "picky", missing=range(11)),
    ]
    result = api.score(suite, project.write("r.jsonl", rows), project.folder / "out")
    ranks = {name: own["rank"] for name, own in result.models.items()}
    assert list(ranks.items()) == [
        *{"better": 1, "flaky": 2, "steady": 2, "worse": 4}.items(),
        *{"picky": None, "three": None}.items(),
    ]
    flaky, picky = result.models["flaky"], result.models["picky"]
    assert flaky["score"] == result.models["steady"]["score"]
    assert [flaky["counts"][key] for key in ("answered", "denominator", "error")] == [190, 200, 10]
    for part in ("dimensions", "sources"):
        assert sum(own["denominator"] for own in flaky[part].values()) == 200
    # Had the skipped items all been wrong, it would score about 94.5.
    assert picky["score"]["low"] < picky["floor"] < 0.95
    assert {
        (pair["items"], pair["second"] in ("picky", "three")) for pair in result.comparisons
    } == {(200, False)}
    page = result.page.read_text()
    assert page.index("4. worse") < page.index("<h2>Not ranked") < page.index("<th>picky</th>")
    counted = [
        row["model"] for row in table(project.folder / "out", "scores.parquet") if row["counted"]
    ]
    assert (counted.count("flaky"), counted.count("three")) == (200, 3)


@given(st.lists(st.sampled_from([0.0, 0.5, 1.0]), min_size=1, max_size=60), st.data())
def test_losing_a_reply_never_raises_a_ranked_score(scores, data):
    outcomes, askable = [Outcome("scored", own) for own in scores], np.ones(len(scores), bool)
    lost = data.draw(st.integers(0, len(scores) - 1))
    before = tally(outcomes, askable)
    outcomes[lost] = Outcome(data.draw(st.sampled_from(["error", "missing", "unscorable"])))
    after = tally(outcomes, askable)
    assert after.ranked == (len(scores) >= 20)
    assert not after.ranked or (after.scores <= before.scores).all()


def test_what_no_model_can_be_asked_or_scored_on_is_held_against_none(project, server):
    release, server.script = mixed_release(project), lambda asked: "3"
    result = api.evaluate(release, ["openai:m", "baseline:solver"], project.folder / "run")
    for own in result.models.values():
        counts = own["counts"]
        assert (bool(own["rank"]), counts["askable"], counts["denominator"]) == (True, 5, 5)


def test_replies_to_a_few_items_whose_pictures_are_absent_do_not_excuse_the_rest(project):
    project.write("a.jsonl", [row | {"image": f"{row['id']}.png"} for row in embedded_rows(40)])
    release = project.build({"name": "a", "path": "a.jsonl", "missing_media": "keep"}).release
    (own,) = api.score(
        release, project.write("m.jsonl", right_replies(release)[:3])
    ).models.values()
    assert (own["rank"], own["counts"]["askable"]) == (None, 40)


def test_a_later_smaller_limit_leaves_earlier_models_as_they_were(suite, tmp_path):
    first = api.evaluate(suite, "baseline:random", tmp_path, split="test", limit=100)
    later = api.evaluate(suite, "baseline:solver", tmp_path, split="test", limit=10)
    assert later.models["baseline:random"] == first.models["baseline:random"]
    trial = later.models["baseline:solver"]
    assert (trial["rank"], trial["counts"]["denominator"], later.limit) == (None, 10, 100)
    assert trial["score"]["low"] > 0.6
    together = api.score(suite, tmp_path, split="test", limit=10)
    assert [own["rank"] for own in together.models.values()] == [1, 2]


def test_every_output_names_its_split_limit_and_the_releases_size(suite, project):
    project.write("m.jsonl", right_replies(suite))
    options = ["--predictions", "m.jsonl", "--split", "test", "--limit", "50", "--out", "out"]
    printed, out = project.run("score", suite, *options).stdout, project.folder / "out"
    words = "split test; limit 50; 50 of the release's 200 items"
    assert words in printed
    page = (out / "leaderboard.html").read_text().replace("&#39;", "'")
    assert page.count(words) == page.count("<h2>") + 1
    scope = {"release": "suite", "release_items": 200, "split": "test", "limit": 50, "items": 50}
    assert json.loads(pq.read_schema(out / "scores.parquet").metadata[b"benchloom"]) == scope
    assert json.loads((out / "scores.json").read_bytes()).items() >= scope.items()


def test_one_item_with_no_category_is_not_a_quarter_of_the_score(project):
    rows = embedded_rows(91)
    project.write("a.jsonl", [*rows[:90], rows[90] | {"category": ""}])
    release = project.build("a.jsonl").release
    ids = [reply["id"] for reply in right_replies(release)]
    sixty = [at for at, own in enumerate(ids) if 54 <= int(own[1:]) < 90]
    eighty = [at for at, own in enumerate(ids) if int(own[1:]) >= 72]
    rows = [*replies(release, "sixty", sixty), *replies(release, "eighty", eighty)]
    models = api.score(release, project.write("r.jsonl", rows)).models
    assert {name: own["score"]["value"] for name, own in models.items()} == pytest.approx(
        {"eighty": 72 / 91, "sixty": 55 / 91}
    )
    assert models["sixty"]["accuracy"]["value"] == pytest.approx(55 / 91)


@pytest.mark.parametrize(
    ("sizes", "other", "weights"),
    [
        ([10, 30, 200], None, [1, 1, 1]),
        ([20, 60, 3], None, [40, 40, 3]),
        ([2, 6], None, [2, 6]),
        ([30, 30, 12], 2, [30, 30, 12]),
        ([30, 30, 300], 2, [30, 30, 15]),
    ],
)
def test_fair_dimensions_weigh_the_same_and_the_rest_by_their_items(sizes, other, weights):
    strata = np.repeat(range(len(sizes)), sizes)
    shares = np.bincount(strata, balanced_shares(strata, strata == other))
    assert shares == pytest.approx(np.divide(weights, sum(weights)))


@pytest.mark.parametrize(
    ("response", "code", "message"),
    [
        ("I cannot say.", None, "no reply could be read"),
        ("1", "def score(item, reply):\n    return 1 / 0\n", "failed on every reply"),
    ],
)
def test_scores_that_rest_on_nothing_exit_with_1(suite, project, response, code, message):
    project.write("m.jsonl", [reply | {"response": response} for reply in right_replies(suite)])
    options = ["--scorer", project.write("score.py", code), "--no-sandbox"] if code else []
    done = project.run("score", suite, "--predictions", "m.jsonl", "--json", *options)
    assert (done.returncode, message in done.stderr) == (1, True)
    assert message in json.loads(done.stdout)["errors"][0]


def test_replies_under_the_sources_ids_are_refused_after_a_shuffle(project):
    options = {"choices": ["oak", "elm", "ash"], "answer": "A"}
    project.write("a.jsonl", [row | options for row in embedded_rows(6)])
    release = project.build("a.jsonl", shuffle_options=True).release
    with pytest.raises(api.InputError, match="may mean either order"):
        api.score(release, project.write("m.jsonl", right_replies(release)))
    own = [{"id": row["id"], "response": row["answer"]} for row in rows_of(release)]
    assert api.score(release, project.write("m.jsonl", own)).models["m"]["score"]["value"] == 1
