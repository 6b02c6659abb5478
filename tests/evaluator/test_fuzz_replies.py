"""Whatever a model says is read as something well formed, or as nothing."""

import json
import math
from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SHARED, needs_shared
from support.evaluation import outcomes, score_reply
from support.fuzz import HARD, examples, joined, mutations

from benchloom import api
from benchloom.evaluator.answers.choices import read_choice
from benchloom.evaluator.answers.numbers import read_number
from benchloom.evaluator.answers.words import read_text, read_yes_no, same_text
from benchloom.evaluator.outcomes import SavedReply
from benchloom.evaluator.pointing import read_points
from benchloom.evaluator.simulated.reasons import read_reasoned
from benchloom.evaluator.simulated.written_plans import MOST_STEPS, read_action_text, read_plan
from benchloom.evaluator.tool_use.tool_lists import read_tools
from benchloom.schemas.item import Item
from benchloom.schemas.release_reader import entry_of
from benchloom.worlds.actions import Action, InvalidActionError, read_action
from benchloom.worlds.payloads import Permutation, Real, Several, Whole, Word

OPTIONS = ["a cat", "2 cm", "no", "E. coli"]
TOOLS = ["saw", "nut & bolt", "hex key (metric)", "pince à épiler"]
FUNCTIONS = {
    "move": Several(Whole(-3, 3), Real(0, 1)),
    "order": Permutation(1, 3),
    "stop": Word("stop"),
}
PIECES = [
    *("Answer: ", "the answer is ", "\\boxed{", "\\frac{1}{", "<answer>", "</answer>", "</think>"),
    *(
        "A",
        "(B)",
        "c.",
        " or ",
        "yes",
        "Ye\u017f",
        "no",
        "0",
        "12",
        "/0",
        "twenty-",
        "one",
        " ",
        "\n\n",
    ),
    *("Reason: ", "reason 2", "(1, 2)", "x=1 y=2", "1. ", "- ", "| tool |\n|-|\n|", " then "),
    *("('move', ", "(move, ", "move(cup)", '{"actions": [', '["move", "a"]', '"\\ud800"', "0x"),
    *OPTIONS,
    *TOOLS,
]


def is_move(step):
    return step[0] == "move"


def check_readers(reply):
    assert read_choice(reply, OPTIONS) in (None, *"ABCD")
    assert read_yes_no(reply) in (None, "yes", "no")
    assert isinstance(read_number(reply), Fraction | None)
    letter, reason = read_reasoned(reply, OPTIONS)
    assert letter in (None, *"ABCD")
    assert reason is None or 0 <= reason < 1000
    if (text := read_text(reply)) is not None:
        assert text
        assert same_text(text, text)
    if (points := read_points(reply)) is not None:
        assert all(math.isfinite(x + y) for x, y in points)
        assert read_points(str([[round(x), round(y)] for x, y in points]))
    if (tools := read_tools(reply, TOOLS)) is not None:
        assert tools
        assert all(name and "\n" not in name for name in tools)
    if (plan := read_plan(reply, is_move)) is not None:
        assert len(plan) <= MOST_STEPS
        assert all(type(name) is type(target) is str for name, target in plan)
    try:
        action = read_action(read_action_text(reply, FUNCTIONS), FUNCTIONS)
    except InvalidActionError:
        return
    assert read_action(action.text, FUNCTIONS) == action


@examples(200)
@given(joined(PIECES))
def test_any_reply_is_read_as_something_well_formed(reply):
    check_readers(reply)


def test_mutated_plans_actions_and_lists():
    samples = [
        '{"actions": [{"action": "move", "target": "cup"}, ["grasp", "cup"]]}',
        "Plan:\n1. move(cup)\n   - it is near\n2. grasp the cup, then move(bowl)",
        "<think>(stop, 'stop')?</think><answer>('move', (2, 0.5))</answer>",
        "Action: (order, [3, 1, 2])",
        "| Step | Tool |\n|---|---|\n| 1 | saw |\n| 2 | nut & bolt |\n",
        '```json\n{"tools": [{"tool": "hex key (metric)"}, "saw"]}\n```',
        '[{"point": [10, 20], "label": "cup"}, {"point": [3.5, 4]}]',
        "Answer: B\nReason: 3",
    ]
    for reply in mutations(samples, 600, [*PIECES, *HARD]):
        check_readers(reply)


@needs_shared
@pytest.mark.parametrize("name", ["blink", "math-vision", "mmlu-pro"])
def test_mutated_real_replies(name):
    lines = (SHARED / "data" / name / "responses.jsonl").read_bytes().splitlines()
    samples = [json.loads(line)["response"] or "" for line in Random(0).sample(lines, 300)]
    for reply in mutations(samples, 150, [*PIECES, *HARD]):
        check_readers(reply)


@examples(50)
@given(
    st.integers(-(10**30), 10**30),
    st.integers(1, 999),
    st.lists(st.tuples(st.integers(0, 999), st.integers(0, 999)), min_size=1, max_size=5),
    st.lists(st.sampled_from(TOOLS), min_size=1, max_size=5),
    st.sampled_from(["{}", "Answer: {}", "<think>7, (1, 2), saw</think>{}", "**{}**"]),
)
def test_what_is_written_plainly_is_read_back(over, under, points, tools, frame):
    assert read_number(frame.format(f"{over}/{under}")) == Fraction(over, under)
    assert read_points(frame.format(points)) == points
    assert read_tools(frame.format(", ".join(tools)), TOOLS) == tools
    plan = [("move", f"cube {x}") for x, _ in points]
    assert read_plan(frame.format(json.dumps({"actions": plan})), is_move) == plan
    for name, payload in FUNCTIONS.items():
        action = Action(name, payload.sample(Random(over)))
        said = read_action_text(frame.format(action.text), FUNCTIONS)
        assert read_action(said, FUNCTIONS) == action


def test_a_model_that_repeats_one_character_is_read_at_once():
    """Each of these would take hours if the work grew with the square of its length."""
    assert read_number("5" + "\n" * 10**6 + "is what I count here") == 5
    assert read_tools("saw" + "." * 10**6 + "x, saw", TOOLS)[-1] == "saw"


@pytest.mark.parametrize(("truth", "reply"), [("1E+999", "5"), ("1E-999", "0")])
def test_a_truth_that_no_float_holds_is_still_compared(truth, reply):
    item = Item("s", "", answer=truth, answer_type="number")
    entry = entry_of(replace(item, scoring='{"metric": "mean_relative_accuracy"}'))
    assert score_reply(entry, SavedReply(reply), None).score == 0


def test_half_a_character_in_a_reply_is_scored_and_stored(project, mixed):
    rows = [{"id": name, "response": "blue \ud83d"} for name in ("colour", "why", "cube")]
    api.score(mixed, project.write("said.jsonl", rows), out=project.folder / "scores")
    assert outcomes(project.folder / "scores")["colour"]["extracted"].startswith("blue")
