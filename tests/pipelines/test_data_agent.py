"""The Proposer, Assigner and Reviewer, played by scripted models."""

import json
import re

import pytest
from support import ROOT, rows_of
from support.chat import skill_rows
from support.model_server import vote

from benchloom import api

pytestmark = pytest.mark.slow

SETS = [
    {"Amounts": [], "Tallies": [], "Acting": [], "Seeing": [], "Other": []},
    {"Count": ["amounts", "Tallies"], "Place": ["Acting"], "Plan": ["Acting"], "Look": ["Seeing"]},
]
FIRST_LABELS = {"Count": ["Amounts", "Tallies"], "Place": ["Acting"], "Plan": ["Acting"]}
CRITIQUE = [
    {"action": "merge", "dimensions": ["Amounts", "Tallies", "Nope"], "evidence": "<i>alike."}
]
ROLES = {"proposer": "gemini:p", "reviewer": "gemini:r", "model": "openai:a"}


def agent(asked):
    rounds = len(re.findall(r"^Round \d", asked.text, re.MULTILINE))
    if asked.model == "p":
        proposed = SETS[min(rounds, 1)].items()
        listed = [
            {"name": name, "definition": "a skill", "replaces": old} for name, old in proposed
        ]
        return json.dumps({"dimensions": listed})
    if asked.model == "r":
        return json.dumps({"findings": [] if rounds else CRITIQUE})
    word = asked.question.split()[0]
    fitting = [word, *FIRST_LABELS.get(word, [])]
    return vote(next((name for name in asked.listed if name in fitting), "Other"))


@pytest.fixture
def build(server, project):
    server.script = agent
    project.write("a.jsonl", skill_rows(40, ["Count", "Place", "Plan", "Sing"]))
    source = {"name": "a", "path": "a.jsonl", "description": "Chores in a kitchen."}

    def run(dry_run=False, prompts=None, **dimensions):
        recipe = project.recipe(source, dimensions=ROLES | dimensions, prompts=prompts)
        return api.build(recipe, dry_run=dry_run)

    return run


def stored(result):
    return json.loads((result.release / "dimensions.json").read_bytes())


def test_the_roles_share_memory_and_real_trials_until_the_set_is_stable(server, build):
    result = build()
    first, second = stored(result)["rounds"]
    assert stored(result)["stable"]
    assert first["counts"]["Acting"] == 20
    assert first["findings"][0]["dimensions"] == ["Amounts", "Tallies"]
    assert [list(change.values()) for change in second["changes"]] == [
        ["split", ["Acting"], ["Place", "Plan"]],
        ["merge", ["Amounts", "Tallies"], ["Count"]],
        ["rename", ["Seeing"], ["Look"]],
    ]
    proposals, reviews = ([a.text for a in server.asked if a.model == model] for model in "pr")
    assert "a, 40 items: Chores in a kitchen." in proposals[0]
    assert "- Acting (20)" in proposals[1]
    assert "Critique: merge Amounts, Tallies" in proposals[1]
    assert f"- Amounts and Tallies: {first['ties']}" in reviews[0]
    assert re.search(r'- Other \(10\).*\n    "Sing thing', reviews[0])
    assert {row["dimension"] for row in rows_of(result.release)} == {
        "Count",
        "Place",
        "Plan",
        "Other",
    }
    report = result.report.read_text("utf-8")
    for shown in ("“Acting” → “Place” and “Plan”", "“Seeing” → “Look”", "&lt;i&gt;alike."):
        assert shown in report
    assert "proposed by gemini:p" in (result.release / "README.md").read_text()


def test_the_rounds_may_run_out(build):
    result = build(rounds=1, trial_items=5)
    assert sum(stored(result)["rounds"][0]["counts"].values()) == 5
    assert "still changing" in result.warnings[0]


def test_a_proposer_that_changes_nothing_ends_the_loop(server, build):
    server.script = lambda a: json.dumps({"findings": CRITIQUE}) if a.model == "r" else agent(a)
    dimensions = stored(build())
    assert (len(dimensions["rounds"]), dimensions["stable"]) == (2, True)


def test_editing_a_prompt_asks_again_only_what_it_touched(server, project, build):
    build()
    server.asked.clear()
    project.write("review.txt", (ROOT / "prompts/review.txt").read_text() + "Be brief.")
    build(prompts={"review": "review.txt"})
    assert [asked.model for asked in server.asked] == ["r", "r"]


def test_a_dry_run_prices_every_stage_and_replays_finished_rounds(server, build):
    calls = {row["stage"]: list(row["calls"].values()) for row in build(dry_run=True).estimate}
    assert calls == {"propose": [1, 8], "review": [1, 8], "trial": [80, 640], "vote": [120, 200]}
    assert not server.asked
    build()
    assert [row["calls"] for row in build(dry_run=True).estimate] == [{"low": 0, "high": 0}]


def test_a_proposer_with_no_usable_reply_stops_the_build_and_is_asked_again(server, build):
    server.script = lambda asked: json.dumps({"dimensions": [{"name": "?", "definition": "a"}]})
    with pytest.raises(api.BenchloomError, match=r"the proposer, gemini:p.*a short name"):
        build()
    server.script = agent
    assert build().counts["kept"] == 40


def test_the_proposer_sees_the_catalogue_only_where_the_recipe_names_one(server, build, project):
    project.write("own.yaml", "capabilities: {Singing: {definition: Songs., examples: [Sing.]}}")
    prompts = []
    server.script = lambda asked: prompts.append(asked.text) or agent(asked)
    build(rounds=1)
    assert "catalogue" not in prompts[0]
    prompts.clear()
    build(rounds=1, catalogue="own.yaml")
    assert "Start from this catalogue" in prompts[0]
    assert "- Singing: Songs.\n" in prompts[0]
