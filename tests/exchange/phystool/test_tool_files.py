"""`score-tools`, on files in PhysTool-Bench's formats."""

import json
import subprocess
import sys

import pytest
from support import SHARED, needs_shared
from support.phystool import LABELS, label, result_row, write_released
from typer.testing import CliRunner

from benchloom import api
from benchloom.cli.main import app


def command(*arguments):
    return CliRunner().invoke(app, ["score-tools", *map(str, arguments)])


def assert_same(found, expected):
    if isinstance(expected, dict | list):
        assert type(found) is type(expected)
        assert len(found) == len(expected)
        for key in expected if isinstance(expected, dict) else range(len(expected)):
            assert_same(found[key], expected[key])
    else:
        assert isinstance(found, bool) == isinstance(expected, bool)
        assert found == pytest.approx(expected, abs=1e-9)


@needs_shared
@pytest.mark.parametrize("number", range(1, 41))
def test_each_worked_case_matches_under_both_rules(number, project):
    (path,) = (SHARED / "cases/tool-use").glob(f"{number:02}-*.json")
    case = json.loads(path.read_text("utf-8"))
    files = {name: project.write(name, json.dumps(own)) for name, own in case["files"].items()}
    arguments = [files.pop("corrected_tools.json"), "--k", ",".join(map(str, case["k"])), "--json"]
    if aliases := files.pop("final_matching_info.json", None):
        arguments += ["--aliases", aliases]
    for rules in ("paper", "upstream"):
        for task, expected in case[rules].items():
            match = [] if task == "task_ii" else ["--match", task.removeprefix("task_i_")]
            done = command(*arguments, "--predictions", *files.values(), "--rules", rules, *match)
            assert_same(json.loads(done.stdout), expected)


@pytest.fixture
def scores(project):
    def run(rows, labels=LABELS, name="rows.json", **options):
        rows = rows if isinstance(rows, str) else json.dumps(rows)
        labelled = project.write("labels.json", json.dumps(labels))
        return api.score_tools(labelled, project.write(name, rows), **options)

    return run


def test_the_two_rules_treat_absent_repeated_and_stray_rows_as_documented(scores):
    rows = [result_row("drain_slot_0", said) for said in ("Mop", "plungers, Plungers")]
    rows += [result_row("salad_slot_0", "Grater, Peeler."), result_row("ghost_slot_0", "Mop")]
    paper, released = scores(rows), scores(rows, rules="upstream")
    outcomes = [scene["outcome"] for scene in paper.scores["scenes"].values()]
    assert outcomes == ["missing_only", "missing_only", "extra_only", "exact"]
    assert paper.scores["summary"]["sr_at_k"]["k=2"] == {
        "successes": 0,
        "eligible": 2,
        "ordered": 3,
    }
    assert released.scores["summary"]["success_rate"] == {"count": 2, "percentage": 2 / 3}
    assert [warning.partition(" (")[0] for warning in paper.warnings] == [
        "scenes with no row",
        "rows with no labelled scene",
        "scenes with several rows",
    ]
    assert "the paper's rules score otherwise" in released.warnings[-1]


def test_upstream_says_when_it_scores_a_row_against_another_slot(scores):
    labels = [label("s", ["Rake"], distractors=[]), label("s", ["Hoe"], distractors=[], slot=1)]
    rows = [result_row("s_slot_0", ["rake"]), result_row("s_slot_1", ["hoe"])]
    released = scores(rows, labels, rules="upstream")
    assert released.scores["summary"]["average_recall"] == 0.5
    assert "another slot's tools: 1, such as record 1" in released.warnings[-1]
    assert scores(rows, labels).scores["summary"]["recall"] == 1


def test_only_upstream_tells_apart_names_that_look_the_same(scores):
    labels = [label("s", ["Caf\u00e9 Press", "Cook's Knife"])]
    rows = [result_row("s_slot_0", "cafe\u0301\u00a0press, cook\u2019s knife")]
    assert scores(rows, labels).scores["summary"]["em"] == 1
    assert scores(rows, labels, rules="upstream").scores["summary"]["average_recall"] == 0


def test_the_task_is_told_from_the_file_or_asked_for(scores):
    silent = [{"id": "drain_slot_0", "identified_tools": None}]
    with pytest.raises(api.InputError, match="Give --task"):
        scores(silent)
    assert scores(silent, name="all_tools_identified_m.json").task == "recognition"
    assert scores([*silent, result_row("salad_slot_0", [])]).task == "recognition"
    mixed = [result_row("drain_slot_0", ["Plunger"]), result_row("salad_slot_0", "Grater, Peeler")]
    with pytest.raises(api.InputError, match="a list in record 1 and a string in record 2"):
        scores(mixed)
    assert scores(mixed, task="planning").scores["summary"]["em"] == 0.5
    sheet = "id;identified_tools\ndrain_0;['Mop', 'Bucket', 'Plunger']\n"
    assert scores(sheet, name="rows.csv").scores["scenes"]["drain_slot_0"]["f1"] == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"labels": [label("a", ["Saw", "Vise"], [1])]}, "labels.json, record 1: 2 targets have 1"),
        ({"labels": [label("a", ["Saw"], ordered="maybe")]}, "record 1: `ordered` is 'maybe'"),
        ({"labels": [label("a", ["x" * 201])]}, "record 1: .*1 to 200 characters"),
        ({"labels": [result_row("a_slot_0", "Saw")]}, "no `refined_taxonomy`"),
        ({"rows": [result_row("a_slot_0", [1])]}, "rows.json, record 1: `identified_tools` is"),
        ({"rows": [result_row("a_slot_0", "x," * 20_000)]}, "over 10,000 names"),
        ({"rows": LABELS}, "no row has `identified_tools`"),
        ({"rows": "[{"}, "rows.json, line 1"),
        ({"rules": "upstream"}, "no prediction has a label"),
        ({"rules": "upstream", "match": "exact"}, "upstream has no --match exact"),
        ({"match": "strict"}, "Did you mean 'string'"),
        ({"k": "1,0"}, "numbers from 1 to 200"),
        ({"aliases": "absent.json"}, "absent.json: no such file"),
    ],
)
def test_bad_input_is_named_with_its_place(scores, changes, message):
    with pytest.raises(api.InputError, match=message):
        scores(**{"rows": [result_row("a_slot_0", ["Saw"])]} | changes)


def test_the_table_needs_neither_beam_nor_torch(project):
    data = write_released(project)
    rows = [result_row("shelf_slot_0", "measuring tape, hand saw, sanding block")]
    arguments = ["score-tools", data / "corrected_tools.json", "--predictions"]
    arguments += [project.write("rows.jsonl", rows), "--aliases", data / "final_matching_info.json"]
    script = (
        "import sys; sys.modules.update(torch=None, apache_beam=None);"
        "from benchloom.cli.main import main; main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert {"EM 25.0 (1.3 to 79.6) 4", "missing only 75.0 (20.4 to 98.7) 3"} <= set(lines)
    assert any(line.startswith("3 2 50.0 (2.6 to 97.4)") for line in lines)
    assert done.stderr.startswith("warning: scenes with no row")
