import io
import json

import pytest
from PIL import Image
from support import table
from support.model_server import Http
from support.traces import (
    ANSWER,
    ELSEWHERE,
    EMPTY,
    FETCH,
    FIND,
    LEFT,
    RIGHT,
    acted,
    chain,
    crop,
    find,
    following,
    key_with,
    kit_in,
    look,
    release_with,
    search,
    task,
)

from benchloom import api
from benchloom.evaluator.agent_tasks.answers import passes_check, states
from benchloom.evaluator.agent_tasks.judge import Judge, Ruling
from benchloom.evaluator.agent_tasks.rules import is_right, score_trace
from benchloom.evaluator.agent_tasks.steps import code_in, final_answer
from benchloom.evaluator.verdicts import Verdicts
from benchloom.schemas.agent_tasks.key import Checkpoint, TraceKey
from benchloom.schemas.agent_tasks.records import Event

RULES = ("upstream", "strict")
LENS = "google_lens_search"
READ = {"question": "Which code?", "expected_answer": "KX47"}


@pytest.fixture(scope="module")
def act(tmp_path_factory):
    toolset = kit_in(folder := tmp_path_factory.mktemp("acts"))
    return lambda *calls, **answer: acted(toolset, folder, calls, **answer)


class Scripted(Judge):
    """Finds a fact where a result has it, and says of each picture what `seeing` gives."""

    def __init__(self, seeing=lambda index: "KX47", failure=None):
        super().__init__(Verdicts((), "scripted"))
        self.seeing, self.failure, self.shown = seeing, failure, []

    def on_search(self, description, calls, results):
        self.shown.append((calls, results))
        return Ruling(None) if self.failure else Ruling({"met": "Ashby" in "".join(results)})

    def on_picture(self, question, pictures, index, strict):
        self.shown.append(index)
        said = self.seeing(index)
        value = {"visible": True, "answer": said} if strict else {"text": said}
        return Ruling(None, self.failure) if self.failure else Ruling(value)


def both(key, pictures, measure, judge=Scripted):
    return [getattr(score_trace(key, ["Ashby"], pictures, own, judge()), measure) for own in RULES]


def vector(result):
    (v,) = (mark for mark in result.marks if mark.axis == "V")
    own = {name: getattr(result, name) for name in ("correct", "s", "v", "order", "failures")}
    costs = {name: round(getattr(result, name), 3) for name in ("overthink", "penalty", "pqs")}
    return own | costs | {"v_tool": v.tool, "v_true": v.true}


PERFECT = dict.fromkeys(("correct", "s", "v", "order", "v_tool", "v_true", "pqs"), 1)
PERFECT |= {"overthink": 0, "penalty": 0, "failures": ()}
UNSEEN = {"v": 0, "v_true": 0, "order": 0, "pqs": 0.5}
ONE_MORE = {"overthink": 0.333, "penalty": 0.1, "pqs": 0.9}


@pytest.mark.parametrize(
    ("calls", "answer", "lost"),
    [
        ([LEFT, FIND], "Ashby", {}),
        ([LEFT, FETCH], "Ashby", {}),
        (
            [],
            "Ashby",
            UNSEEN | {"s": 0, "v_tool": 0, "pqs": 0, "failures": ("no_visual_tool", "no_search")},
        ),
        ([RIGHT, FIND], "Ashby", UNSEEN | {"failures": ("wrong_region",)}),
        ([EMPTY, FIND], "Ashby", UNSEEN | {"v_tool": 0, "failures": ("invalid_call",)}),
        ([EMPTY, LEFT, FIND], "Ashby", ONE_MORE | {"failures": ("invalid_call",)}),
        ([LEFT, FIND, FETCH], "Ashby", ONE_MORE),
        ([LEFT, FIND, FIND], "Ashby", ONE_MORE | {"failures": ("redundant_loop",)}),
        (
            [LEFT, *[FIND] * 6],
            "Ashby",
            {"overthink": 1.667, "penalty": 1, "pqs": 0, "failures": ("redundant_loop",)},
        ),
        ([FIND, LEFT], "Ashby", {"order": 0}),
        ([LEFT, FIND], "Corby", {"correct": 0, "failures": ("misread",)}),
        (
            [LEFT, search("MB92")],
            "Corby",
            {"correct": 0, "s": 0, "order": 0, "pqs": 0.5, "failures": ("bad_query",)},
        ),
    ],
    ids="reference other_tool lucky wrong_crop failed retried padded repeated past_the_limit "
    "reversed misread bad_query".split(),
)
def test_each_fault_loses_its_own_measures_and_no_others(act, calls, answer, lost):
    result = score_trace(chain(), ["Ashby"], act(*calls, answer=answer))
    assert vector(result) == PERFECT | lost


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize(("gap", "held"), [(0, 0), (1, 1)])
def test_an_order_allows_so_many_steps_between(act, rules, gap, held):
    key = key_with(look(evidence=None), find(), order=["V1", "S1"], gap=gap)
    pictures = act(LEFT, ("flip", {"image_index": 1}), FIND)
    assert score_trace(key, ["Ashby"], pictures, rules, Scripted()).order == held


def test_reading_the_cue_by_ocr_exposes_it(act):
    pictures = act()
    pictures.trace.events.append(Event(tool="ocr", ok=True, output={"text": "kx47"}))
    key = key_with(look(), look("right", "V2"))
    assert [mark.passed for mark in score_trace(key, ["a"], pictures).marks] == [True, False]


@pytest.mark.parametrize("known", [True, False], ids=["evidence", "operation_only"])
def test_one_crop_meets_every_crop_checkpoint_only_upstream(act, known):
    bare = {} if known else {"evidence": None}
    key = key_with(look(**bare), look("right", "V2", **bare))
    assert both(key, act(LEFT), "v") == [1, 0.5]
    assert both(key, act(RIGHT, LEFT), "v") == [1, 1]


def test_a_step_goes_to_the_checkpoint_that_has_no_other(act):
    anything = look(evidence=None, code_check={"verifier": "require_images"})
    key = key_with(anything, look(name="V2", evidence=None))
    marks = score_trace(key, ["a"], act(LEFT, ("flip", {"image_index": 1}))).marks
    assert [(mark.passed, mark.event) for mark in marks] == [(True, 1), (True, 0)]


def test_a_failed_image_call_costs_nothing_upstream(act):
    assert both(chain(), act(EMPTY, LEFT, FIND), "calls") == [2, 3]


def test_a_filter_is_an_enhancement_only_by_the_strict_rules(act):
    key = key_with(look(evidence=None, code_check={"verifier": "verify_enhance_ast"}))
    assert both(key, act(LEFT, ("autocontrast", {"image_index": 1})), "v") == [0, 1]


def test_a_visual_check_passes_on_the_untouched_picture_only_upstream(act):
    key = key_with(look(evidence=None, code_check=None, visual_check=READ))
    assert both(key, act(), "v") == [1, 0]


def test_a_visual_check_is_tied_to_its_operation_only_by_the_strict_rules(act):
    key = key_with(look(evidence=None, visual_check=READ))

    def judge():
        return Scripted(lambda index: "KX47" if index == 2 else "nothing")

    assert both(key, act(ELSEWHERE, ("flip", {"image_index": 0})), "v", judge) == [1, 0]
    assert both(key, act(LEFT, ("flip", {"image_index": 1})), "v", judge) == [1, 1]


def test_many_pictures_are_many_chances_only_upstream(act):
    key = key_with(look(evidence=None, visual_check=READ))
    spray = act(*(crop(100 * at, 0, 100 * at + 50, 200) for at in range(6)))
    assert both(key, spray, "v", lambda: Scripted(lambda i: "KX47" * (i == 2))) == [1, 0]


def test_no_is_found_in_cannot_and_in_an_error_only_upstream(act):
    check = {"question": "Is it red?", "expected_answer": "No"}
    key, pictures = key_with(look(evidence=None, visual_check=check)), act(LEFT)
    assert both(key, pictures, "v", lambda: Scripted(lambda _: "I cannot tell")) == [1, 0]
    assert both(key, pictures, "v", lambda: Scripted(failure="model not found")) == [1, None]
    assert both(key, pictures, "v", lambda: Scripted(lambda _: "No, it is blue.")) == [1, 1]


def test_a_failed_lens_call_passes_only_upstream(act):
    key = key_with(find(tools=[LENS], fact=None))
    assert both(key, act((LENS, {"image_index": 9})), "s") == [1, 0]


def test_a_fetched_page_counts_only_by_the_strict_rules(act):
    assert both(key_with(find(fact=None)), act(search("MB92"), FETCH), "s") == [0, 1]


def test_upstream_credits_the_first_search_and_not_the_one_that_found(act):
    marks = both(key_with(find(fact=None)), act(search("MB92"), FIND), "marks")
    assert [(own.passed, own.event) for (own,) in marks] == [(True, 0), (True, 1)]


def test_upstream_judges_three_results_and_counts_its_failure_as_a_miss(act):
    key, misses = key_with(find(fact=None)), [search(f"MB92 {at}") for at in range(3)]
    assert both(key, act(*misses, FIND), "s") == [0, 1]
    assert both(key, act(FIND), "s", lambda: Scripted(failure="down")) == [0, None]


@pytest.mark.parametrize("calls", [[], [LEFT, FIND]], ids=["idle", "busy"])
def test_without_a_judge_its_checkpoints_are_neither_met_nor_missed(act, calls):
    judged = [look(name="V2", evidence=None, visual_check=READ), find(fact=None)]
    key = key_with(look(), *judged, order=["V1", "S1"])
    result = score_trace(key, ["Ashby"], act(*calls))
    assert (result.v, result.s, result.order, result.unjudged) == (bool(calls), None, None, 2)
    assert "no_search" not in result.failures


def test_an_answer_check_enters_the_order_and_neither_axis(act):
    check = {"answer_check": {"target": "Ashby"}}
    ends = [Checkpoint(id="R1", axis="R", **check), Checkpoint(id="V9", axis="V", **check)]
    key = key_with(find(), *ends, order=["S1", "R1"], gap=0)
    assert [both(key, act(FIND), own) for own in ("s", "v", "order")] == [
        [1, 1],
        [None] * 2,
        [1, 1],
    ]
    assert both(key, act(FIND, answer="ashby"), "order") == [0, 0]


TOLERANT = {"checkpoints": [{"id": "a", "axis": "V", "answer_check": {"tolerance": 0.5}}]}
TARGETS = {
    "match_type": "extraction_match",
    "targets": [{"value": 3, "tolerance": 1}, {"value": 8}],
}
SEVERAL = {"checkpoints": [{"id": "a", "axis": "V", "answer_check": TARGETS}]}


@pytest.mark.parametrize(
    ("answer", "gold", "key", "upstream", "strict"),
    [
        ("2150", "150", {}, True, False),
        ("3.5", "5", {}, True, False),
        ("I cannot say", "A", {}, True, False),
        ("15", "15.00", {}, False, True),
        ("-5", "-5", {}, False, True),
        ("12.3", "12.5", TOLERANT, False, True),
        ("12.3 kg", "12.5 kg", {"tolerance": 0.2}, False, True),
        ("3.5 by 8", "3 by 8", SEVERAL, False, True),
        ("8 by 3", "3 by 8", SEVERAL, False, False),
        ("11", "12.5", TOLERANT, False, False),
        ("Ashby or Corby", "Ashby", {}, True, False),
        ("Corby, Ashby", "Ashby", {}, True, False),
        ("It is not in Ashby", "Ashby", {}, True, False),
        ("New York", "York", {}, True, False),
        ("It was registered in Ashby.", "Ashby", {}, True, True),
        ("kx 47", "KX-47", {}, False, True),
        ("7", "007", {}, False, False),
        ("1,250 euros", "1250", {}, False, True),
        ("(B) the crate", "B", {}, True, True),
        ("No, it is shut.", "no", {}, True, True),
        ("2017", "1", {}, False, False),
        ("2017", "1", {"match_type": "fuzzy"}, True, False),
        ("ashby", "Ashby", {"match_type": "exact"}, False, False),
        ("4.9", "5", {"match_type": "numeric", "tolerance": 0.2}, True, True),
        ("5 m", "5", {"match_type": "numeric"}, False, True),
    ],
)
def test_answers(answer, gold, key, upstream, strict):
    own = TraceKey.model_validate(key)
    assert [is_right(answer, [gold], own, rules) for rules in RULES] == [upstream, strict]


@pytest.mark.parametrize(
    ("check", "passing", "failing"),
    [
        ({"target": "Ab"}, "Ab", "ab"),
        ({"match_type": "contains", "target": "Ab"}, "xAb", "xab"),
        ({"match_type": "string", "target": "Abc"}, "ab", "ac"),
        ({"match_type": "numeric", "target": "2", "tolerance": 1}, "3", "3 m"),
        ({"match_type": "keyword_inclusion", "keywords": ["a", "b"], "min_matches": 2}, "BA", "a"),
        (TARGETS, "8 and 2.5", "8"),
    ],
)
def test_answer_checks(check, passing, failing):
    assert (passes_check(passing, check), passes_check(failing, check)) == (True, False)


def test_a_fact_is_stated_in_whole_words_and_whole_numbers():
    assert all(states("Lot A-12: 1,250 t, from ÁSHBY.", own) for own in ("12", "1250", "Ashby"))
    assert not any(states("3.5 t from Ashbyford, 2150", own) for own in ("5", "150", "Ashby", ""))


def test_what_a_reply_holds():
    assert final_answer("<think><answer>a</answer></think> <answer> b <answer>") == "b <answer>"
    assert final_answer(" plain ") == "plain"
    assert code_in("<code>\n```python\na\n```</code> <code>b</code> <code>c") == "a\nb"


def levels(result, model="openai:m"):
    return result.models[model]["traces"]


def test_a_ranked_models_crash_is_wrong_in_its_score_and_its_levels_alike(tmp_path, server):
    one, names = key_with(look(), reference=[LEFT], level=1), "abcdefghijklmnopqrst"
    release = release_with(tmp_path / "release", [task(name, one) for name in names])
    server.script = following(Http(400), **dict.fromkeys(names[1:], (LEFT, ANSWER)))
    result = api.evaluate(release, "openai:m", tmp_path / "run")
    assert result.models["openai:m"]["score"]["value"] == pytest.approx(0.95)
    for own in levels(result).values():
        shares = [own[name]["value"] for name in ("accuracy", "v")]
        assert (own["denominator"], shares) == (20, pytest.approx([0.95, 0.95]))


def test_figures_by_level_with_a_crash_under_both_rules(tmp_path, server):
    one = key_with(look(), reference=[LEFT], level=1)
    rows = [task("a", one), task("b", one), task("c"), task("d", one), task("e", one, copies=2)]
    release = release_with(tmp_path / "release", rows)
    server.script = following(
        Http(400),
        a=[LEFT, ANSWER],
        b=["Corby"],
        c=[ELSEWHERE, EMPTY, LEFT, FIND, FETCH, ANSWER],
    )
    result = api.evaluate(release, "openai:m", tmp_path / "run")
    strict = levels(result)
    expected = {
        **{"tasks": 5, "traces": 3, "crashed": 2, "floor": 0.4, "order": 1, "wrong": 1},
        **dict.fromkeys(("v_tool", "v_true", "half_passed", "most_passed"), 2 / 3),
        **{"calls": 2, "reference_calls": 4 / 3, "overthink": 1 / 3, "overthink_of_means": 2 / 7},
        **{"call_ratio": 3.5 / 3, "more_calls": 1, "same_calls": 1, "fewer_calls": 1},
        **{"penalty": 0.1, "pqs": 1.7 / 3},
    }
    assert {name: strict["all"][name] for name in expected} == pytest.approx(expected)
    shares = {k: [own[n]["value"] for n in ("accuracy", "s", "v")] for k, own in strict.items()}
    assert shares["1"] == [0.5, None, 0.5]
    assert shares["2"] == [1, 1, 1]
    assert shares["all"] == pytest.approx([2 / 3, 1, 2 / 3])
    assert strict["1"]["crashed"] == 2
    assert (strict["1"]["failures"]["no_visual_tool"], strict["2"]["flaws"]["invalid_call"]) == (
        1,
        1,
    )
    assert any("2 of 5 items crashed" in warning for warning in result.warnings)

    upstream = levels(api.score(release, tmp_path / "run", rules="upstream"))
    # The crash with one picture is wrong on an axis that it lacks; the one with two vanishes.
    assert [upstream["all"][name]["value"] for name in ("accuracy", "s", "v")] == [0.5, 0, 0.5]
    assert upstream["1"]["accuracy"]["value"] == 0.5
    assert (upstream["2"]["unjudged"], upstream["2"]["calls"]) == (1, 4)


@pytest.mark.parametrize("rules", RULES)
def test_a_judge_is_asked_once_and_its_verdicts_serve_later_scoring(tmp_path, server, rules):
    second = find("S2", fact=None, description="Then the other. Expected: Corby")
    key = key_with(look(evidence=None, visual_check=READ), find(fact=None), second, level=3)
    release, run = release_with(tmp_path / "release", [task("a", key)]), tmp_path / "run"
    agent = following(ELSEWHERE, LEFT, FIND, search("MB92"), ANSWER)

    def script(asked):
        if asked.model == "m":
            return agent(asked)
        if "Checkpoint" in asked.text:
            fact = asked.text.split('Expected fact: "')[1].split('"')[0]
            return json.dumps({"met": f"registered in {fact}" in asked.text})
        assert "KX47" not in asked.text
        said = "KX47" if Image.open(io.BytesIO(asked.parts[0])).width == 140 else "nothing"
        return json.dumps({"visible": True, "answer": said}) if rules == "strict" else said

    server.script = script
    bare = api.evaluate(release, "openai:m", run, rules=rules)
    assert levels(bare)["3"]["unjudged"] == 3
    assert any("3 checkpoints are unjudged" in warning for warning in bare.warnings)
    judged = levels(api.score(release, run, run, judge="openai:j", rules=rules))["3"]
    assert (judged["s"]["value"], judged["v"]["value"], judged["unjudged"]) == (1, 1, 0)
    asked = len(server.asked)
    assert levels(api.score(release, run, rules=rules))["3"] == judged
    assert (
        levels(api.evaluate(release, "openai:m", run, judge="openai:j", rules=rules))["3"] == judged
    )
    assert len(server.asked) == asked


def test_an_answer_with_no_trace_counts_for_accuracy_alone(tmp_path, project):
    release = release_with(tmp_path / "release", [task("a"), task("b")])
    replies = project.write("m.jsonl", [{"id": "a", "response": ANSWER}])
    result = api.score(release, replies, tmp_path / "out")
    own = levels(result, "m")["all"]
    assert (own["accuracy"]["value"], own["v"]["value"], own["unstarted"]) == (1, None, 1)
    assert [row["extracted"] for row in table(tmp_path / "out", "scores.parquet")] == [
        "Ashby",
        None,
    ]
    with pytest.raises(api.InputError, match="Did you mean 'upstream'"):
        api.score(release, replies, rules="upstrem")
