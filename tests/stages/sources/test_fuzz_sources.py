"""Any file gives items that can be stored, or a message."""

import csv
import io
import json
import shutil
import tarfile
import zipfile
from contextlib import suppress
from random import Random

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SHARED, Project, needs_shared, picture, rows_of
from support.evaluation import outcomes, right_replies
from support.fuzz import HARD, ROUNDS, examples, joined, mutated, mutations

from benchloom import api
from benchloom.core.errors import InputError
from benchloom.core.hashing import file_digest
from benchloom.pipelines.steps.ingest import save_shards
from benchloom.schemas.item import LETTERS
from benchloom.stages.formats.delimited import _records
from benchloom.stages.sources.draft import SourceItems

ROWS = [
    {"id": "1", "question": "Which?", "choices": "['a', 'b']", "answer": "B", "image": "a.png"},
    {"id": "2", "question": 'Is it "red",\nor not?', "choices": "", "answer": "yes", "image": ""},
    {"id": "3", "question": "How many?", "choices": "", "answer": "1.5", "image": ""},
]
GRID = [list(ROWS[0]), *(list(row.values()) for row in ROWS)]


def check(project, name, content, **settings):
    with suppress(InputError):
        items = project.read(name, content, **settings)
        assert len({item.id for item in items}) == len(items)
        for item in (item for item in items if item.fate is None):
            assert item.question
            assert not item.choices or item.answer in (None, *LETTERS[: len(item.choices)])
            assert isinstance(json.loads(item.meta), dict)
        save_shards(project.folder, SourceItems(items), {})


def delimited(grid, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(grid)
    return text.getvalue().encode()


def workbook(grid, merged=()):
    book = openpyxl.Workbook()
    for row in grid:
        book.active.append(row)
    for cells in merged:
        book.active.merged_cells.add(cells)
    book.save(file := io.BytesIO())
    return file.getvalue()


def parquet(table):
    pq.write_table(table, file := io.BytesIO(), compression="none")
    return file.getvalue()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return file.getvalue()


def tarred(data, compression):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode=f"w:{compression}") as archive:
        (member := tarfile.TarInfo("a.png")).size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return file.getvalue()


def labelled_table():
    features = {"info": {"features": {"label": {"_type": "ClassLabel", "names": ["a", "b"]}}}}
    table = pa.Table.from_pylist([row | {"label": 1, "embedding": [0.5, 1]} for row in ROWS])
    return table.replace_schema_metadata({"huggingface": json.dumps(features)})


@pytest.mark.parametrize(
    ("name", "sample"),
    [
        ("a.json", json.dumps({"data": ROWS}, indent=1).encode()),
        ("a.jsonl", "\n".join(map(json.dumps, ROWS)).encode()),
        ("a.csv", delimited(GRID)),
        ("a.tsv", delimited(GRID, "\t")),
        ("a.parquet", parquet(labelled_table())),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_mutated_files(project, name, sample):
    for content in mutations([sample], 60, [*HARD, "\\ud800", "\\u0000"]):
        check(project, name, content)


def test_mutated_parts_of_a_workbook(project):
    with zipfile.ZipFile(io.BytesIO(workbook(GRID, ["C3:C4"]))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    names = [name for name in parts if "sheet" in name or "Strings" in name or "book" in name]
    for random in map(Random, range(40 * ROUNDS)):
        name = random.choice(names)
        # Between quotes and tags, so that it stays XML.
        pieces = parts[name].decode().replace('"', '\0"\0').replace(">", ">\0").split("\0")
        at = random.choice(
            [at for at, own in enumerate(pieces) if own and not set(own) & set(' "')]
        )
        value = random.choice(["", "0", "-1", "99", "1e999", "A0", "XFD9", "b", "d", "s", "A9:B1"])
        pieces[at] = value + "".join(pieces[at].partition("<")[1:])
        check(project, "a.xlsx", zipped(parts | {name: "".join(pieces)}))


@pytest.mark.parametrize("suffix", ["zip", "tar", "tar.gz", "tar.bz2", "tar.xz"])
def test_mutated_archives(project, suffix):
    data = picture(0, (8, 8))
    sample = zipped({"a.png": data}) if suffix == "zip" else tarred(data, suffix[4:])
    for content in mutations([sample[:1024]], 20):
        project.write(f"a.{suffix}", content)
        check(project, "a.csv", delimited(GRID), archives=f"a.{suffix}")


@needs_shared
def test_mutated_real_sources(project):
    files = [path for path in (SHARED / "data").rglob("*") if path.suffix in (".jsonl", ".csv")]
    for seed in range(40 * ROUNDS):
        random = Random(seed)
        with (path := random.choice(sorted(files))).open("rb") as file:
            head = b"".join(file.readline() for _ in range(5))
        check(project, f"a{path.suffix}", mutated(head, random), missing_media="keep")


CELLS = joined(
    ["[", "]", "'a'", "{'text': ", "b'a'", "{1}", "...", "1j", "0x" + "f" * 4000, "+"], 6
)
ODD_CELLS = ["[" * 900 + "]" * 900, "[0x" + "f" * 4000 + ", 1]", f"[{10**400}+1j]", "[{1}, ...]"]


@examples(60)
@given(st.dictionaries(st.sampled_from([*GRID[0], "answers", "embedding", "\ud800"]), CELLS))
def test_any_text_in_any_cell(tmp_path_factory, cells):
    check(Project(tmp_path_factory.mktemp("cells")), "a.jsonl", [ROWS[1] | cells, ROWS[2]])


@pytest.mark.parametrize("column", ["choices", "answers", "image", "embedding"])
def test_a_cell_that_spells_an_odd_literal_costs_only_its_row(project, column):
    rows = [{"question": "Why?", "answer": "a", column: cell} for cell in ODD_CELLS]
    assert len(project.read("a.jsonl", rows)) == len(rows)


@pytest.mark.parametrize(
    "column",
    [
        pa.array([2**62], pa.timestamp("ms")),
        pa.array([2**31 - 1], pa.date32()),
        pa.array([b"\xff"]).view(pa.string()),
        pa.array([0], pa.timestamp("s", "Nowhere/Town")),
    ],
    ids=["time", "date", "text", "zone"],
)
def test_a_parquet_value_that_python_cannot_hold_is_explained(project, column):
    with pytest.raises(InputError, match=r"a\.parquet"):
        project.read("a.parquet", parquet(pa.table({"question": ["Why?"], "odd": column})))


@pytest.mark.parametrize(
    "described", ["[]", "{", '{"info": {"features": {"a": {"_type": "ClassLabel"}}}}']
)
def test_damaged_class_labels_are_not_read_as_numbers(project, described):
    table = labelled_table().replace_schema_metadata({"huggingface": described})
    with pytest.raises(InputError, match=r"a\.parquet: not a readable"):
        project.read("a.parquet", parquet(table))


def test_repetitive_sources_are_read_at_once(project):
    """Each would take many minutes if the work grew with the square of its length."""
    rows = [{"question": "Which gene?", "answer": "acgt" * 200_000 + "!"}]
    assert project.read("a.jsonl", rows)[0].answer_type == "text"
    lines = enumerate(['5","x\n'] * 40_000, 2)
    assert sum("not closed" in row.problem for row in _records(lines, ",", 2)) == 40_000


def altered(release, folder, source_id, **cells):
    """A release as another program might have written it, with checksums that hold."""
    shutil.copytree(release, folder, dirs_exist_ok=True)
    (path,) = folder.glob("data/default/*.parquet")
    rows = [row | cells if row["source_id"] == source_id else row for row in rows_of(folder)]
    pq.write_table(pa.Table.from_pylist(rows, pq.read_schema(path)), path)
    manifest = json.loads((folder / "manifest.json").read_bytes())
    manifest["checksums"][path.relative_to(folder).as_posix()] = file_digest(path)
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


@pytest.mark.parametrize(
    ("source_id", "cells"),
    [
        *(("cups", {"scoring": text}) for text in ("{", "[]", "null", '{"tolerance": "wide"}')),
        *(("cups", {"scoring": f'{{"tolerance": {text}}}'}) for text in ("NaN", "-1", "[1]")),
        *(("cube", {"scoring": f'{{"world": {text}}}'}) for text in ("3", "null", '{"task": 1}')),
        *(("spot", {"scoring": f'{{"mask": {text}}}'}) for text in ("3", '"abc"')),
        *(("spot", {"scoring": f'{{"polygon": {text}}}'}) for text in ("3", "[[1]]", '[["a", 1]]')),
        ("spot", {"scoring": '{"polygon": [[0, 0], [1, 0], [1, 1]], "coordinates": "metres"}'}),
        ("colour", {"answer_type": "tools", "scoring": '{"targets": ["saw"], "steps": []}'}),
        ("colour", {"answer_type": "trace", "scoring": '{"trace": 3}'}),
        ("cups", {"answer": "many"}),
        ("cube", {"answer": "Z"}),
        ("cube", {"choices": ["a", None]}),
        ("cube", {"media": None}),
        ("cube", {"question": None}),
    ],
    ids=str,
)
@pytest.mark.slow
def test_a_release_with_an_odd_row_is_refused_by_name(project, mixed, source_id, cells):
    release = altered(mixed, project.folder / "odd", source_id, **cells)
    replies = [row | {"response": "(0.5, 0.5), so 4"} for row in right_replies(mixed)]
    with pytest.raises(InputError, match=r"parquet, row \d"):
        api.score(release, project.write("said.jsonl", replies))
    with pytest.raises(InputError, match=r"parquet, row \d"):
        project.read("odd")


def test_a_mask_that_is_no_picture_leaves_only_its_item_unscored(project, mixed):
    release = altered(mixed, project.folder / "odd", "spot", scoring='{"mask": "abcd"}')
    said = project.write("said.jsonl", right_replies(mixed))
    api.score(release, said, out=project.folder / "scores")
    scored = outcomes(project.folder / "scores")
    assert (scored["spot"]["status"], scored["cups"]["score"]) == ("unscorable", 1)
