"""Builds whose dimensions are voted on by scripted models."""

import json
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
from sklearn.metrics import cohen_kappa_score
from support import files_of, picture, rows_of, table
from support.chat import PRICE, SKILLS, skill_rows
from support.labelling import by_kind, rows_of_kinds
from support.model_server import Http, Say, by_first_word, vote

from benchloom import api
from benchloom.stages.dimensions.agreement import fleiss_kappa
from benchloom.stages.dimensions.ballots import named_dimension
from benchloom.stages.dimensions.polling import votes_to_ask, winner

pytestmark = pytest.mark.usefixtures("quick_retries")

VAGUE = ["And that one over there, then?", "Is it the right way for him?"]


def voting(**settings):
    return {"given": SKILLS, "model": "openai:m"} | settings


def test_stopping_early_gives_the_same_outcome_for_every_sequence_of_votes():
    for voters in range(1, 7):
        for votes in product(["A", "B", "Other", None], repeat=voters):
            cast = 0
            while more := votes_to_ask(votes[:cast], voters):
                cast += more
            assert winner(votes[:cast], voters) == winner(votes, voters), votes


@pytest.mark.parametrize(
    ("votes", "more", "won"),
    [
        ("AAA", 0, "A"),
        ("AAB", 1, None),
        ("ABC", 2, None),
        ("BAABC", 0, "B"),
        (["Other", "Other", "A", "B", "A"], 0, "A"),
        (["Other", "Other", "Other"], 0, "Other"),
        (["A", None, "A", "A"], 0, "A"),
        (["A", "A", "B", "B", None], 0, None),
        ([None, None, None], 0, None),
    ],
)
def test_the_stopping_rule_and_the_tie_rule(votes, more, won):
    assert (votes_to_ask(votes, 5), winner(votes, 5)) == (more, won)


@pytest.mark.parametrize(
    ("reply", "name"),
    [
        ("**counting**.", "Counting"),
        ("Answer: Object State", "object state"),
        ("- object: what it is, not its object state", "object"),
        ('It mostly tests "object state".', "object state"),
        ("other", "Other"),
        ("Counting or object", None),
        ("It isn't counting.", None),
        ("Some other skill", None),
        ("Accounting", None),
    ],
)
def test_a_reply_in_words_is_read_only_where_it_is_plain(reply, name):
    assert named_dimension(reply, ["Counting", "object", "object state", "Other"]) == name


def test_fleiss_kappa_on_a_worked_case():
    assert fleiss_kappa(["AAA", "BBB", "AAB", "ABB"]) == pytest.approx(1 / 3, abs=1e-4)
    assert fleiss_kappa(["AAA", "AAA"]) is None


def test_votes_are_shuffled_stop_early_and_are_measured_against_labels(server, project):
    rows = skill_rows(30)
    rows[0]["question"] = "Sing a song?"
    rows[1]["question"] = "Count this one, though it is labelled Place?"
    rows[2]["category"] = "Unheard of"
    project.write("a.jsonl", rows)
    result = project.build("a.jsonl", dimensions=voting(labels="category"))
    ledger = {entry["source_id"]: entry for entry in table(result.release)}
    assert [ledger[id_]["votes"] for id_ in ("q0", "q1")] == [["Other"] * 3, ["Count"] * 3]
    assert result.spend["calls"] == len(server.asked) == 90
    assert len({tuple(asked.listed) for asked in server.asked}) > 15
    pairs = [(r["category"], ledger[r["id"]]["dimension"]) for r in rows if r["id"] != "q2"]
    labels = result.agreement["labels"]
    assert labels["kappa"] == pytest.approx(cohen_kappa_score(*zip(*pairs, strict=True)), abs=1e-4)
    assert (labels["compared"], labels["labelled"]) == (29, 30)
    assert "1 of the 30 labels in 'category' name no dimension" in result.warnings[0]
    manifest = json.loads((result.release / "manifest.json").read_bytes())
    assert manifest["models"]["voter 1"] == {"name": "openai:m", "revision": "m-snapshot"}
    assert manifest["prompts"]["vote"].startswith("1:")
    assert (
        "model-labelled, by up to 5 votes of openai:m" in (result.release / "README.md").read_text()
    )


def test_five_votes_stay_five_votes_and_only_what_changed_is_asked_again(server, project):
    project.write("a.jsonl", skill_rows(6))
    server.script = lambda asked: vote(list(SKILLS)[len(server.asked) % 3])
    settings = {"dimensions": voting(early_stop=False)}
    first = table(project.build("a.jsonl", **settings).release)
    assert len(server.asked) == 30
    assert any(len(set(entry["votes"])) > 1 for entry in first)
    again = project.build("a.jsonl", seed=5, models={"openai:m": {"concurrency": 2}}, **settings)
    assert (table(again.release), again.spend["calls"]) == (first, 0)
    early = table(project.build("a.jsonl", dimensions=voting()).release)
    assert [entry["dimension"] for entry in early] == [entry["dimension"] for entry in first]
    project.write("a.jsonl", skill_rows(7))
    assert project.build("a.jsonl", **settings).spend["calls"] == 5


@pytest.mark.slow
def test_voters_may_be_different_models_and_see_pictures_where_they_are_marked(server, project):
    for seed in range(3):
        project.write(f"{seed}.png", picture(seed, (1200, 600)))
    row = {"question": "Place <image 2> by {{ 7*7 }}?", "images": ["0.png", "1.png"]}
    project.write("a.jsonl", [skill_rows(1)[0] | row | {"answer": "secret"}])
    voters = ["openai:a", "gemini:b", "blind"]
    models = {"blind": {"model": "openai:c", "vision": False}}
    dimensions = {"given": SKILLS, "voters": voters, "early_stop": False}
    project.build("a.jsonl", dimensions=dimensions, models=models)
    asked = {asked.model: asked for asked in server.asked}
    for model in "ab":
        assert [type(part) for part in asked[model].parts] == [bytes, str, bytes, str]
        assert asked[model].parts[1].endswith("Place ")
    assert asked["c"].question == "Place [image 2] by {{ 7*7 }}?"
    assert not any("secret" in one.text for one in server.asked)
    project.write("1.png", picture(2))
    assert project.build("a.jsonl", dimensions=dimensions, models=models).spend["calls"] == 2


FAULTS = {
    "Count thing 0?": (Say('{"dimen', "length"), "reply_truncated"),
    "Place thing 1?": (Say(""), "reply_empty"),
    "Plan thing 2?": (Say("<b>I will not.</b>", "refusal"), "reply_refused"),
    "Count thing 3?": (Say("Bananas"), "reply_invalid"),
}


@pytest.mark.slow
def test_failed_items_go_to_the_ledger_with_their_replies_and_are_retried(server, project):
    rows = skill_rows(40)
    project.write("a.jsonl", [*rows, rows[2] | {"id": "copy"}])
    server.script = lambda a: FAULTS[a.question][0] if a.question in FAULTS else by_first_word(a)
    result = project.build("a.jsonl", dimensions=voting())
    ledger = {entry["source_id"]: entry for entry in table(result.release)}
    for at, (said, code) in enumerate(FAULTS.values()):
        entry = ledger[f"q{at}"]
        assert (entry["fate"], entry["reply"]) == ("rejected", said.text)
        assert entry["reason"].startswith(f"{code}: a.jsonl, line {at + 1}: voter 1, openai:m")
    assert (ledger["copy"]["fate"], result.counts["kept"]) == ("rejected", 36)
    assert "&lt;b&gt;I will not." in result.report.read_text()
    first = table(result.release)
    assert (
        project.build("a.jsonl", dimensions=voting(), failures={"retry": False}).spend["calls"] == 0
    )
    assert table(result.release) == first
    server.script = by_first_word
    mended = project.build("a.jsonl", dimensions=voting())
    assert (mended.spend["calls"], mended.counts["kept"], mended.counts["rejected"]) == (12, 40, 0)


def test_a_finished_build_with_failures_reruns_with_no_server_and_no_key(
    server, project, monkeypatch
):
    project.write("a.jsonl", skill_rows(12))
    server.script = lambda a: Say("No.", "refusal") if "thing 0" in a.text else by_first_word(a)
    first = files_of(project.build("a.jsonl", dimensions=voting()).release)
    server.stop()
    monkeypatch.delenv("OPENAI_API_KEY")
    again = project.build("a.jsonl", dimensions=voting())
    assert files_of(again.release) == first
    assert "were not retried: openai:m cannot be reached" in again.warnings[-1]


def test_a_passing_outage_loses_no_item(server, project):
    project.write("a.jsonl", skill_rows(12))
    server.script = lambda asked: Http(503) if 3 < len(server.asked) < 40 else by_first_word(asked)
    result = project.build("a.jsonl", dimensions=voting(), models={"openai:m": {"concurrency": 1}})
    assert (result.counts["kept"], result.stages["retry"]["computed"]) == (12, 6)


@pytest.mark.slow
def test_two_builds_at_once_pay_once(server, project):
    project.write("a.jsonl", skill_rows(12))
    server.script = lambda asked: time.sleep(0.3) or by_first_word(asked)
    recipe = project.recipe("a.jsonl", dimensions=voting())
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda out: project.run("build", recipe, "--out", out), "ab"))
    assert ([run.returncode for run in runs], len(server.asked)) == ([0, 0], 36)


def test_one_failing_voter_is_outvoted(server, project):
    project.write("a.jsonl", skill_rows(6))
    server.script = lambda a: Say("No.", "refusal") if a.model == "shy" else by_first_word(a)
    voters = ["openai:m", "openai:shy", "openai:m", "openai:m", "openai:m"]
    result = project.build("a.jsonl", dimensions={"given": SKILLS, "voters": voters})
    assert {tuple(e["votes"]).count("(reply_refused)") for e in table(result.release)} == {1}
    assert (result.counts["kept"], len(server.asked)) == (6, 24)


def test_too_many_failed_items_stop_the_build_and_it_resumes(server, project):
    project.write("a.jsonl", skill_rows(4))
    server.script = lambda asked: "Bananas" if "Count" in asked.question else by_first_word(asked)
    with pytest.raises(api.BenchloomError, match=r"(?s)2 of 4 items got no label.*Bananas"):
        project.build("a.jsonl", dimensions=voting())
    server.script = by_first_word
    assert project.build("a.jsonl", dimensions=voting()).counts["kept"] == 4


def test_a_dry_run_prices_the_build_calls_nothing_and_knows_the_cache(server, project):
    rows = skill_rows(20)
    project.write("a.jsonl", [*rows, rows[0] | {"id": "copy", "question": "count thing 0"}])
    recipe = project.recipe("a.jsonl", dimensions=voting(), models={"openai:m": {"price": PRICE}})
    (row,) = api.build(recipe, dry_run=True).estimate
    assert (row["stage"], row["calls"], server.asked) == ("vote", {"low": 60, "high": 100}, [])
    with pytest.raises(api.BenchloomError, match="budget"):
        api.build(recipe, overrides=["budget.usd=0.01"])
    paid = len(server.asked)
    assert 0 < paid == 60 - api.build(recipe, dry_run=True).estimate[0]["calls"]["low"]
    spend = api.build(recipe).spend
    assert spend["total_usd"] == pytest.approx(server.dollars(2, 10))
    assert 0.6 < spend["total_usd"] / row["usd"]["low"] < 1.4
    assert api.build(recipe, dry_run=True).estimate[0]["usd"] == {"low": 0, "high": 0}


def test_a_budget_needs_a_price_and_no_budget_needs_none(server, project):
    project.write("a.jsonl", skill_rows(3))
    with pytest.raises(api.InputError, match="needs the price of openai:m"):
        project.build("a.jsonl", dimensions=voting(), budget={"usd": 5})
    assert not server.asked
    shown = project.run("build", project.recipe("a.jsonl", dimensions=voting()), "--dry-run").stdout
    assert "vote by openai:m: 9 to 15 calls, price unknown" in shown


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dimensions": voting(labels="categry")}, "Did you mean 'category'"),
        ({"dimensions": voting(), "prompts": {"vote": "absent.txt"}}, "not a readable prompt"),
        ({"dimensions": voting(), "prompts": {"vote": "blank.txt"}}, "must use {{ question }}"),
        ({"dimensions": voting(), "prompts": {"vote": "unsafe.txt"}}, "unsafe"),
    ],
)
def test_mistakes_are_refused_before_any_call(server, project, settings, message):
    project.write("a.jsonl", skill_rows(3))
    project.write("blank.txt", "{{ dimensions }}")
    project.write("unsafe.txt", "{{ dimensions }} {{ question.__class__.__mro__ }}")
    with pytest.raises(api.InputError, match=message):
        project.build("a.jsonl", **settings)
    assert not server.asked


@pytest.mark.parametrize("address", ["localhost:8000/v1", "http://localhost:PORT/v1"])
def test_a_mistyped_address_in_the_environment_is_named(project, monkeypatch, address):
    monkeypatch.setenv("OPENAI_BASE_URL", address)
    with pytest.raises(api.InputError, match="OPENAI_BASE_URL is not an address"):
        project.build("a.jsonl", dimensions=voting())


def test_a_pool_that_is_all_other_is_explained(server, project):
    project.write("a.jsonl", skill_rows(3, ["Sing"]))
    with pytest.raises(api.BenchloomError, match="every item was voted Other"):
        project.build("a.jsonl", dimensions=voting(), select={"per_dimension": 2})


def test_the_ready_set_and_batches_in_a_build(server, project):
    project.write("a.jsonl", skill_rows(8, ["SpatGeo", "DecPlan"]))
    dimensions = {"given": "A2Eval", "model": "gemini:m"}
    result = project.build("a.jsonl", dimensions=dimensions, models={"gemini:m": {"batch": True}})
    assert len(result.dimensions) == 8
    assert Counter(row["dimension"] for row in rows_of(result.release)) == {
        "SpatGeo": 4,
        "DecPlan": 4,
    }
    assert [asked.batched for asked in server.asked] == [True] * 24


def test_only_doubtful_items_are_paid_for_where_the_recipe_says_so(server, labelled):
    vague = [
        {"id": f"vague {at}", "question": text, "answer": "x"} for at, text in enumerate(VAGUE)
    ]
    server.script = lambda asked: vote("SceneAct")
    settings = {"given": "a2eval", "model": "openai:m", "ask": "doubtful"}
    ledger = labelled.label(rows_of_kinds("count", "why") + vague, **settings)
    asked = {name: entry for name, entry in ledger.items() if entry["votes"]}
    clear = {name: entry for name, entry in ledger.items() if name not in asked}
    assert by_kind(asked) == {"vague": {"SceneAct"}}
    assert by_kind(clear).items() >= {"count": {"QuantNum"}, "why": {"PhysCaus"}}.items()
    assert all(entry["confidence"] >= 0.8 for entry in clear.values())
    assert all(0 <= entry["confidence"] < 1 for entry in ledger.values())
    # With the one call that tries the key.
    assert labelled.result.spend["calls"] <= 2 * 3 + 3
    assert f"{len(clear)} clear ones by embedding-based classifiers" in labelled.card
