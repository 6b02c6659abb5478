"""`export` to harnesses and plain files. test_export_harnesses.py runs the real harnesses."""

import csv
import json
import re
import shutil
import subprocess
import sys

import pandas as pd
import pyarrow.parquet as pq
import pytest
import yaml
from support import ROOT, Project, files_of, picture, rows_of
from support.export import (
    EXPECTED,
    ODD_DIMENSION,
    Reference,
    moved_export,
    scores_in,
    varied_release,
    varied_script,
)
from support.model_server import Http, Say

from benchloom import api
from benchloom.core.hashing import bytes_digest
from benchloom.evaluator.portable import headline, score_one
from benchloom.exchange.exports.code_copy import portable_rules
from benchloom.schemas.release_reader import Release
from benchloom.stages.results.matching import ItemIndex
from benchloom.stages.results.read import Reader, result_files

FORMATS = ["lmms-eval", "vlmevalkit", "inspect", "jsonl", "csv"]
RULES = portable_rules()
STORED = [
    ROOT / "tests/stored/releases/format-1",
    ROOT / "tests/stored/runs/format-1-tools/release",
]
FAILED = "[LMMS_EVAL_REQUEST_FAILED after 5 retries] 400"
# Runs an export's own code as lmms-eval does, with only the libraries that an export may use.
APART = """
import importlib.util, json, sys

class Only:
    def find_spec(self, name, path=None, target=None):
        top = name.partition(".")[0]
        allowed = "numpy pydantic PIL typing_ annotated_types benchloom_scorer_ _sysconfig".split()
        allowed += ["math_verify"]
        if top not in sys.stdlib_module_names and not top.startswith(tuple(allowed)):
            raise ModuleNotFoundError(name)

assert "benchloom" not in sys.modules
sys.meta_path.insert(0, Only())
spec = importlib.util.spec_from_file_location("utils", sys.argv[1])
spec.loader.exec_module(utils := importlib.util.module_from_spec(spec))
found = {}
for split, cases in json.load(sys.stdin).items():
    marks = [utils.process_results(doc, [reply])["score"] for doc, reply in cases]
    shapes = [
        [
            [part.get("text") or part["url"].size for part in utils.doc_to_messages(doc)[0]["content"]],
            len(utils.doc_to_visual(doc)),
        ]
        for doc, _ in cases
    ]
    found[split] = {"marks": marks, "shapes": shapes, "headline": utils.aggregate(marks)}
print(json.dumps(found))
"""  # noqa: E501


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("varied"))
    return Reference.of(varied_release(project), varied_script(), project.folder / "run")


@pytest.fixture(scope="module")
def exports(ours, tmp_path_factory):
    """The folder, after a move, and the result of each format."""
    folder = tmp_path_factory.mktemp("exports")
    return {form: moved_export(ours.release, form, folder) for form in FORMATS}


@pytest.fixture(scope="module")
def replies(ours):
    """By item, as a harness that only has text would hold them."""
    texts = {Http: FAILED, Say: ""}
    said = {row["id"]: EXPECTED[row["question"]][0] for row in rows_of(ours.release)}
    return {item: texts.get(type(reply), reply) for item, reply in said.items()}


@pytest.fixture(scope="module")
def apart(exports, replies):
    folder, cases = exports["lmms-eval"][0], {}
    for path in folder.glob("*.yaml"):
        config = yaml.load(path.read_text(), yaml.BaseLoader)
        docs = pq.read_table(folder / config["dataset_kwargs"]["data_files"]["test"]).to_pylist()
        split = "test" if config["task"].endswith("test") else "dev.1"
        cases[split] = [(doc, replies[doc["id"]]) for doc in docs]
    command = [sys.executable, "-I", "-B", "-c", APART, folder / "utils.py"]
    done = subprocess.run(command, input=json.dumps(cases), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def samples_of(folder):
    lines = (line for path in folder.glob("*.jsonl") for line in path.read_bytes().splitlines())
    return list(map(json.loads, lines))


def sheets_of(folder):
    return {path.stem: pd.read_csv(path, sep="\t") for path in folder.glob("*.tsv")}


def test_the_exported_scorer_needs_no_benchloom_and_scores_as_we_do(ours, apart):
    scores = {mark["id"]: mark.get("score") for own in apart.values() for mark in own["marks"]}
    assert scores == ours.asked_scores()
    deserved = {row["id"]: EXPECTED[row["question"]][1] for row in rows_of(ours.release)}
    assert ours.scores == deserved
    for split in ("test", "dev.1"):
        assert apart[split]["headline"] == pytest.approx(ours.figures(split)["floor"])


def test_a_task_with_free_answers_does_not_start_without_math_verify(exports):
    folder = exports["lmms-eval"][0]
    code = "import runpy, sys; sys.modules['math_verify'] = None; runpy.run_path(sys.argv[1])"
    command = [sys.executable, "-I", "-B", "-c", code, folder / "utils.py"]
    assert "needs Math-Verify" in subprocess.run(command, capture_output=True, text=True).stderr
    for form in ("lmms-eval", "inspect"):
        assert "'math-verify==0.9.*'" in (exports[form][0] / "README.md").read_text()


def test_the_exported_headline_weighs_dimensions_as_we_do():
    sizes = {"big": (30, 1), "fair": (10, 0), "tiny": (1, 0), "Other": (50, 0)}
    marks = [
        {"dimension": name, "group": f"{name}{at}", "score": score}
        for name, (size, score) in sizes.items()
        for at in range(size)
    ]
    assert headline(marks)["value"] == pytest.approx(20 / (20 + 20 + 1 + 10))


def test_lmms_eval_is_handed_the_text_with_its_pictures_in_place(ours, apart):
    shapes = [shape for own in apart.values() for shape in own["shapes"]]
    assert len(shapes) == len(ours.sent)
    for parts, visuals in shapes:
        sent = ours.sent["".join(part for part in parts if isinstance(part, str))]
        assert [isinstance(p, str) and p for p in parts] == [isinstance(p, str) and p for p in sent]
        assert visuals == sum(isinstance(part, bytes) for part in sent)


def test_inspect_samples_hold_what_eval_sends_and_score_as_we_do(ours, exports, replies):
    folder = exports["inspect"][0]
    samples = samples_of(folder)
    contents = (sample["input"][0]["content"] for sample in samples)
    ours.assert_sent(
        [[p.get("text") or (folder / p["image"]).read_bytes() for p in own] for own in contents]
    )
    marks = [
        score_one(RULES, sample["metadata"]["key"], replies[sample["id"]]) for sample in samples
    ]
    assert {mark["id"]: mark.get("score") for mark in marks} == ours.asked_scores()
    compile((folder / "task.py").read_text(), "task.py", "exec")


@pytest.mark.parametrize("form", FORMATS)
def test_what_a_format_lacks_is_counted_in_a_warning_and_in_its_readme(exports, form):
    folder, result = exports[form]
    unscored = ["1 of 20 items are left out", "1 of 20 items are asked but not scored.* hidden"]
    plain = ["1 of 20 items name a picture", "1 of 20 items have the frames", "another type"]
    expected = {
        "vlmevalkit": [
            *unscored,
            "14 of 20 items have no options",
            "1 of 20 items accept a",
            "1 of 20 items have a picture that was scaled",
        ],
        "jsonl": plain,
        "csv": [*plain, "1 of 20 items have a cell that could act as a formula"],
    }.get(form, [*unscored, "1 of 20 items .* open answers"])
    for pattern in expected:
        assert any(re.search(pattern, warning) for warning in result.warnings), pattern
    readme = (folder / "README.md").read_text("utf-8")
    assert all(warning in readme for warning in result.warnings)
    assert result.items == (20 if form in ("jsonl", "csv") else 19)


def test_no_text_of_a_release_reaches_code_or_a_file_name(ours, tmp_path):
    release = shutil.copytree(ours.release, tmp_path / "release")
    manifest = json.loads((release / "manifest.json").read_text())
    (release / "manifest.json").write_text(json.dumps(manifest | {"name": f"../{ODD_DIMENSION}"}))
    for form in FORMATS:
        for name, data in files_of(api.export(release, form, tmp_path / form).out).items():
            assert re.fullmatch(r"[\w/.-]+", name)
            assert not name.endswith((".py", ".yaml")) or b"os.x" not in data
    assert {path.name for path in tmp_path.iterdir()} == {"release", *FORMATS}


def test_vlmevalkit_files_survive_its_way_of_reading_them(ours, exports):
    rows, seen = {row["id"]: row for row in rows_of(ours.release)}, []
    for name, sheet in sheets_of(exports["vlmevalkit"][0]).items():
        assert not re.search("circular|mmbench|ccbench|mmcr|_", name)
        assert ("A" in sheet and "B" in sheet) != ("openended" in name)
        assert sheet["index"].is_unique
        for line in sheet.to_dict("records"):
            seen.append(row := rows[line["id"]])
            options = [str(line[a]).strip() for a in "ABC" if not pd.isna(line.get(a))]
            assert options == (row["choices"] or [])
            assert str(line.get("answer")).strip() == str(row["answer"])
            assert ("image" in line) == bool(row["images"])
            if "image" in line:
                cell = line["image"]
                assert len(cell) > 64
                assert len(json.loads(cell) if cell[0] == "[" else [cell]) == len(row["images"])
            if not options:
                assert "image" in line or line["image_path"] == "[]"
                assert re.sub(r"<image \d>", "", line["question"]) in ours.sent
    assert len(seen) == 19


@pytest.mark.parametrize("form", ["jsonl", "csv", "vlmevalkit"])
def test_an_export_is_a_source_with_the_same_items(ours, exports, project, form):
    folder, result = exports[form]
    sources = yaml.safe_load((folder / "recipe.yaml").read_text())["sources"]
    items = [
        i for own in sources for i in project.read(**own | {"path": str(folder / own["path"])})
    ]
    rows = {row["id"]: row for row in rows_of(ours.release)}
    assert len({item.source_id for item in items}) == len(items) == result.items
    changed = 0
    for item in items:
        row = rows[item.source_id]
        assert item.fate is None, item.reason
        for name in ("question", "choices", "answer", "answers"):
            assert getattr(item, name) == row[name]
        assert item.category == row["dimension"]
        hashes = [bytes_digest(image["bytes"]) for image in row["images"]]
        scaled = form == "vlmevalkit" and row["source"] == "dots"
        assert ([medium.hash for medium in item.pictures] == hashes) != scaled
        rules, before = json.loads(item.scoring), json.loads(row["scoring"])
        assert rules.get("mask") == before.get("mask")
        changed += (item.answer_type, rules) != (row["answer_type"], before)
    assert sum(f"{changed} of 20 items would get another" in w for w in result.warnings) == 1


@pytest.mark.parametrize("form", ["jsonl", "csv", "vlmevalkit"])
def test_a_file_is_a_source_without_the_recipe_too(project, form):
    out = api.export(STORED[0], form, project.folder / "out").out
    files = [path for path in out.iterdir() if path.suffix in (".jsonl", ".csv", ".tsv")]
    items = [item for path in files for item in project.read(str(path), missing_media="keep")]
    rows = {row["id"]: row for row in rows_of(STORED[0])}
    assert items
    for item in items:
        row = rows[item.source_id]
        assert (item.question, item.choices) == (row["question"], row["choices"])
        assert (item.answer, len(item.pictures)) == (row["answer"], len(row["images"]))


def test_no_csv_cell_is_a_formula_and_numbers_stay_numbers(exports):
    rows = []
    for path in exports["csv"][0].glob("*.csv"):
        assert path.read_bytes().startswith(b"\xef\xbb\xbf")
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows += csv.DictReader(file)
    cells = {cell for row in rows for cell in row.values()}
    assert {cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))} == {"-3"}
    assert {"\u200b+x", "\u200b-y", "\u200b@z"} < cells
    assert "absent/quiz/lost.png" in cells


def test_a_log_of_lmms_eval_gives_the_same_replies_and_scores(ours, apart, replies, project):
    marks = [mark for own in apart.values() for mark in own["marks"]]
    # It logs an empty reply as the word None.
    log = [
        {"doc_id": at, "filtered_resps": replies[mark["id"]] or "None", "score": mark}
        for at, mark in enumerate(marks)
    ]
    project.write("logs/m/1_samples_benchloom_mix_test.jsonl", log)
    counts = api.score(ours.release, project.folder / "logs", project.folder / "out").models["m"]
    assert scores_in(project.folder / "out") == ours.scores
    assert counts["counts"]["error"] == 1
    assert read_scores(ours.release, project.folder / "logs") == {"m": counted(ours)}


def test_a_json_log_of_inspect_gives_the_same_replies_and_scores(ours, exports, replies, project):
    samples = []
    for sample in samples_of(exports["inspect"][0]):
        mark = score_one(RULES, sample["metadata"]["key"], reply := replies[sample["id"]])
        answered = {
            "output": {"completion": reply, "choices": [{"stop_reason": "stop"}]},
            "scores": {"benchloom": {"value": mark.get("score", float("nan")), "metadata": mark}},
        }
        failed = {"output": {"choices": []}, "error": {"message": "400"}}
        events = {"epoch": 1, "events": [{"event": "model", "model": "openai/m"}]}
        samples.append(sample | events | (failed if reply == FAILED else answered))
    log = {"version": 2, "status": "success", "eval": {}, "samples": samples, "reductions": [{}]}
    path = project.write("logs/run.json", json.dumps(log))
    api.score(ours.release, path, project.folder / "out")
    assert scores_in(project.folder / "out") == ours.scores
    assert read_scores(ours.release, path) == {"openai/m": counted(ours)}
    with pytest.raises(api.InputError, match="inspect log convert"):
        api.score(ours.release, project.write("packed/run.eval", "PK").parent)


def test_sheets_of_vlmevalkit_are_scored_as_the_replies_were(ours, exports, replies, project):
    for name, sheet in sheets_of(exports["vlmevalkit"][0]).items():
        said = [replies[item].replace(FAILED, "Failed to obtain answer.") for item in sheet["id"]]
        sheet = sheet.drop(columns="image", errors="ignore").assign(prediction=said)
        sheet.to_excel(project.folder / f"my_model_{name}.xlsx", index=False)
    result = api.score(ours.release, project.folder / "*.xlsx", project.folder / "out")
    assert list(result.models) == ["my_model"]
    assert scores_in(project.folder / "out") == ours.scores


def read_scores(release, path):
    reader = Reader(ItemIndex.of_release(Release.open(release)))
    return reader.scores(result_files([path], path.parent, "score"))


def counted(ours):
    return {item: score for item, score in ours.scores.items() if score is not None}


def test_a_split_is_exported_alone_and_replaces_an_earlier_export(ours, tmp_path):
    api.export(ours.release, "JSONL", tmp_path)
    both = samples_of(tmp_path)
    result = api.export(ours.release, "json-lines", tmp_path, split="dev.1")
    assert {row["split"] for row in both} == {"test", "dev.1"}
    alone = samples_of(tmp_path)
    assert len(alone) == result.items
    assert {row["id"] for row in alone} == {row["id"] for row in both if row["split"] == "dev.1"}


def test_a_media_root_supplies_what_the_release_lacks(mixed, project):
    root = project.write("media/lost.png", picture(5)).parent
    lacking = api.export(mixed, "inspect", project.folder / "a")
    whole = api.export(mixed, "Inspect-AI", project.folder / "b", media_root=root)
    assert (lacking.items, whole.items) == (6, 7)
    assert picture(5) in files_of(whole.out).values()
    with pytest.raises(api.InputError, match="--media-root is for"):
        api.export(mixed, "csv", project.folder / "c", media_root=root)


@pytest.mark.parametrize("release", STORED, ids=["questions", "scenes"])
@pytest.mark.parametrize("form", FORMATS)
def test_stored_releases_export_alike_every_time(release, form, tmp_path):
    first, second = (api.export(release, form, tmp_path / name) for name in "ab")
    assert 0 < first.items <= len(rows_of(release))
    assert files_of(first.out) == files_of(second.out)


def test_the_command_prints_json_and_names_a_near_format(project):
    done = project.run("export", STORED[0], "--to", "CSV", "--out", "out", "--json")
    assert json.loads(done.stdout)["items"] == len(rows_of(STORED[0]))
    with pytest.raises(api.InputError, match="Did you mean 'lmms-eval'"):
        api.export(STORED[0], "lms-eval", project.folder / "other")
