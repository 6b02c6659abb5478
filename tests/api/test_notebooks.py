import io
import json

import datasets
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from PIL import Image
from support import embedded_rows, picture, rows_of

from benchloom import api

ROWS = [
    row | {"choices": ["red", f"blue {at}", "green"], "answer": "ABC"[at % 3]}
    for at, row in enumerate(embedded_rows(12))
]
FORMS = {
    "list": list,
    "frame": pd.DataFrame,
    "indexed": lambda rows: pd.DataFrame(rows).set_index("id"),
    "arrow": pa.Table.from_pylist,
    "dataset": datasets.Dataset.from_list,
}


@pytest.fixture(autouse=True)
def in_own_folder(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", project.folder / "datasets")


def build(data, out=None, source=None, **settings):
    sources = [{"name": "a", "data": data, **(source or {})}]
    return api.build({"sources": sources, "dimensions": {"method": "column"}} | settings, out)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_table_builds_and_scores_as_its_file_does(project, form):
    project.write("a.jsonl", ROWS)
    expected = rows_of(project.build("a.jsonl", out="file").release)
    release = build(form(ROWS)).release
    assert rows_of(release) == expected
    replies = [{"id": row["id"], "response": "A"} for row in ROWS]
    assert api.score(release, form(replies)).to_pandas()["accuracy"].tolist() == [
        pytest.approx(4 / 12)
    ]


def pictured():
    images = [Image.open(io.BytesIO(picture(seed))) for seed in range(len(ROWS))]
    return [row | {"image": image} for row, image in zip(ROWS, images, strict=True)]


@pytest.mark.parametrize("form", [list, pd.DataFrame, datasets.Dataset.from_list])
def test_pictures_keep_their_pixels_through_a_build_and_back(form):
    rows = pictured()
    loaded = api.load(build(form(rows), embed={"image": None}).release)
    given = {row["id"]: row["image"].tobytes() for row in rows}
    assert {row["source_id"]: row["images"][0].tobytes() for row in loaded.to_dataset()} == given


def test_a_picture_keeps_its_file_only_while_it_is_unchanged(project):
    files = [project.write(f"{at}.jpg", picture(at, form="JPEG")) for at in range(2)]
    untouched, edited = map(Image.open, files)
    edited.paste("red", (0, 0, 96, 64))
    rows = [row | {"image": own} for row, own in zip(ROWS, (untouched, edited), strict=False)]
    built = rows_of(build(rows, embed={"image": None}).release)
    stored = {row["source_id"]: row["images"][0]["bytes"] for row in built}
    assert stored["q0"] == files[0].read_bytes()
    assert Image.open(io.BytesIO(stored["q1"])).getpixel((5, 5)) == (255, 0, 0)


def test_paths_in_cells_start_at_the_working_folder_and_stay_below_it(project):
    project.write("pictures/a.png", picture(1))
    rows = [row | {"image": "pictures/a.png"} for row in ROWS]
    assert "missing_media" not in api.audit(rows).to_pandas()["check"].tolist()
    rows[0] = rows[0] | {"image": __file__}
    built = build(rows, embed={"image": None})
    assert (built.counts["rejected"], {len(row["images"]) for row in rows_of(built.release)}) == (
        1,
        {1},
    )


def test_gaps_numpy_values_and_class_labels_are_read_as_meant():
    frame = pd.DataFrame(
        {
            "id": np.array([1, 2, 3]),
            "question": ["How far?", "How long?", "How many?"],
            "answer": np.array([0.1, 2, 3], np.float32),
            "hint": [np.nan, None, pd.NA],
            "category": pd.Categorical(["a", "a", "a"]),
            "embedding": list(np.eye(3)),
        }
    )
    for data in (frame, pa.Table.from_pandas(frame)):
        read = {(r["source_id"], r["question"], r["answer"]) for r in rows_of(build(data).release)}
        assert read == {("1", "How far?", "0.1"), ("2", "How long?", "2"), ("3", "How many?", "3")}
    labelled = datasets.Dataset.from_list(ROWS).class_encode_column("category").select(range(6))
    assert set(build(labelled).dimensions) == {"near", "far", "tall"}


def test_an_audit_of_a_table_finds_its_faults_and_shows_itself_briefly(project):
    rows = [*ROWS, ROWS[0] | {"id": "<b>again</b>", "answer": "B"}]
    result = api.audit(pd.DataFrame(rows))
    assert (result.passed, result.checks) == (
        False,
        api.audit(project.write("a.jsonl", rows)).checks,
    )
    frame = result.to_pandas()
    assert set(frame[frame["check"] == "conflicting_answers"]["source_id"]) == {
        "q0",
        "<b>again</b>",
    }
    assert repr(result).startswith("<AuditResult table: FAILED on 13 items; findings: conflicting_")
    assert ">conflicting_answers</td>" in result._repr_html_()
    splits = {name: datasets.Dataset.from_list(ROWS) for name in ("train", "test")}
    assert "split_leak" in api.audit(datasets.DatasetDict(splits)).to_pandas()["check"].tolist()


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (pd.DataFrame(), "the table has no rows"),
        ({"question": ["a"]}, "dict is no table"),
        ([{"question": "a", "answer": {1}}], "row 1: {1} is a set"),
        ([{"question": "a"}, 3], "row 2: it is 3, not a dict"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "two columns are named 'a'"),
    ],
)
def test_what_is_no_table_is_explained(data, said):
    for call in (api.audit, build):
        with pytest.raises(api.InputError, match=said.replace("{", r"\{")):
            call(data)


def test_a_function_is_a_model_and_is_always_asked_afresh(project):
    release = build(pictured(), embed={"image": None}).release
    keys, shift = {row["image"].tobytes(): "ABC".index(row["answer"]) for row in pictured()}, 0

    def model(prompt, pictures):
        assert "A. red" in prompt
        return "ABC"[(keys[pictures[0].tobytes()] + shift) % 3]

    assert api.evaluate(release, model, "run").models["model"]["score"]["value"] == 1
    shift = 1
    again = api.evaluate(release, [model, "baseline:solver"], "run").to_pandas()
    assert dict(zip(again["model"], again["score"], strict=True)) == {
        "baseline:solver": 1,
        "model": 0,
    }
    blind = api.evaluate(release, {"blind": lambda prompt: "A"}, "run").models["blind"]
    assert blind["details"] == {"no_vision": 12}
    with pytest.raises(api.BenchloomError, match="returned None"):
        api.evaluate(release, lambda prompt, pictures: None, "other")
    with pytest.raises(ZeroDivisionError):
        api.evaluate(release, lambda prompt, pictures: 1 / 0, "other")
    with pytest.raises(api.InputError, match="a name of its own"):
        api.evaluate(release, [lambda prompt: "A", lambda prompt: "B"], "other")


def test_fidelity_takes_a_frame_of_scores(monkeypatch):
    monkeypatch.setattr("benchloom.stages.fidelity.measure._MOST_SUBSETS", 4)
    rows = embedded_rows(120)
    release = build(rows, select={"size": 30}).release
    marks = np.random.default_rng(0).random((120, 10)) < np.linspace(0.3, 0.8, 10)
    wide = pd.DataFrame(marks.astype(int), [r["id"] for r in rows], [f"{c}x" for c in "abcdefghij"])
    result = api.fidelity(release, wide, draws=4)
    assert (result.pool, "spread" in result.to_pandas()["method"].tolist()) == (120, True)
    assert repr(result).startswith("<FidelityResult 30 of 120 items")


def test_a_release_loads_with_its_ledger_and_every_result_is_short(project):
    rows = [
        *ROWS,
        ROWS[0] | {"id": "copy"},
        {"id": "x", "question": "<script>", "answer": 1, "embedding": [9.0] * 8},
    ]
    built = build(rows, splits={"dev": 0.25, "test": 0.75})
    loaded = api.load(built.release)
    assert (len(loaded), len(loaded.items), len(loaded.to_dataset())) == (13, 13, 13)
    assert loaded.ledger["fate"].value_counts().to_dict() == {"kept": 13, "duplicate": 1}
    assert loaded.to_pandas()["split"].value_counts().to_dict() == loaded.splits
    assert len(api.load(built.release, "dev").to_dataset()) == loaded.splits["dev"]
    assert "&lt;script&gt;" in loaded._repr_html_()
    results = [
        built,
        loaded,
        api.build({"sources": [{"name": "a", "data": ROWS}]}, dry_run=True),
        api.diff(built.release, build(ROWS[1:], "less").release),
        api.export(built.release, "jsonl", "export"),
        api.init(project.write("a.jsonl", ROWS), "new.yaml"),
        api.evaluate(built.release, "baseline:random", "run"),
    ]
    for result in results:
        assert len(repr(result)) < 250
        assert len(result.to_pandas()) > 0
        assert "<table>" in result._repr_html_()
    # The manifest's recipe builds again, with no object at hand.
    recipe = json.loads((built.release / "manifest.json").read_text())["recipe"]
    assert rows_of(api.build(recipe, "again").release) == rows_of(built.release)
