"""`benchloom diff`."""

import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import ROOT, Project, embedded_rows, picture
from typer.testing import CliRunner

from benchloom import api
from benchloom.cli.main import app

STORED = ROOT / "tests/stored/releases/format-1"


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("diff"))
    options = {"choices": ["red", "green", "blue"], "answer": "red"}
    rows = [row | options | {"image": f"{row['id']}.png"} for row in embedded_rows(10)]
    for at, row in enumerate(rows):
        project.write(row["image"], picture(at))
    nameless = [{k: v for k, v in row.items() if k != "id"} for row in embedded_rows(3, seed=50)]
    project.write("a.jsonl", rows[:9])
    project.write("b.jsonl", nameless)
    old = project.build("a.jsonl", "b.jsonl", out="old").release
    rows[0]["question"] = "What is \x1b[31m0 plus 0?"
    rows[1]["choices"] = ["blue", "green", "red"]
    rows[2]["answer"] = "blue"
    rows[3]["category"] = "wide"
    rows[4]["answer"] = "purple"
    rows[5]["choices"] = ["red", "green", "grey"]
    project.write("q6.png", picture(60))
    nameless[0]["answer"] = 49
    project.write("a.jsonl", rows[:8] + rows[9:])
    project.write("b.jsonl", nameless)
    return old, project.build("a.jsonl", "b.jsonl", out="new", seed=1).release


def test_every_kind_of_change_is_told(releases):
    found = api.diff(*releases)
    assert found.counts == {"added": 1, "removed": 2, "changed": 7, "renamed": 0, "unchanged": 3}
    assert [(e["source"], e["source_id"], e["was"]) for e in found.added] == [("a", "q9", None)]
    reasons = {entry["source_id"]: entry["reason"].partition(":")[0] for entry in found.removed}
    assert reasons == {"q4": "answer_not_in_choices", "q8": "gone"}
    fields = {entry["source_id"]: entry["fields"] for entry in found.changed}
    assert {
        key: {name: pair.get("note") for name, pair in own.items()} for key, own in fields.items()
    } == {
        "q0": {"question": None},
        "q1": {"choices": "reordered", "answer": "the same option"},
        "q2": {"answer": "another option"},
        "q3": {"dimension": None},
        "q5": {"choices": None},
        "q6": {"media": None},
        None: {"answer": None},
    }
    assert fields[None]["answer"] == {"old": "50", "new": "49"}
    assert found.dimensions["added"] == ["wide"]
    assert found.recipe == {"seed": {"old": 0, "new": 1}}
    assert found.sources["changed"]["a"] == {"inputs": ["a.jsonl", "media"], "recipe": {}}
    assert not found.extends


def test_the_command_exits_with_zero_and_keeps_text_from_steering_the_terminal(releases):
    paths = list(map(str, releases))
    shown = CliRunner().invoke(app, ["diff", *paths, "--examples", "9"])
    assert shown.exit_code == 0
    assert "\x1b" not in shown.stdout
    for text in ("1 added, 2 removed, 7 changed", "choices: only reordered", "seed: 0 -> 1"):
        assert text in shown.stdout
    data = json.loads(CliRunner().invoke(app, ["diff", *paths, "--json"]).stdout)
    for kind in ("added", "removed", "changed"):
        assert all({"id", "source", "source_id"} <= entry.keys() for entry in data[kind])
        assert len(data[kind]) == data["counts"][kind]
    assert CliRunner().invoke(app, ["diff", paths[0], str(ROOT / "docs")]).exit_code == 2


def test_pictures_are_never_read_and_a_damaged_file_is_named(tmp_path):
    copy = shutil.copytree(STORED, tmp_path / "copy")
    for path in copy.glob("data/default/*"):
        pq.write_table(pq.read_table(path).drop_columns("images"), path)
    found = api.diff(STORED, copy)
    assert (found.counts["unchanged"], found.recipe, found.sources["changed"]) == (4, {}, {})
    pq.write_table(pa.table({"other": [1]}), copy / "ledger.parquet")
    with pytest.raises(api.InputError, match=r"ledger\.parquet is damaged"):
        api.diff(STORED, copy)
