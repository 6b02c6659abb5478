import base64
import json
import os
import random

import pytest
from PIL import Image
from support import picture

from benchloom.api import InputError
from benchloom.core import limits
from benchloom.core.hashing import bytes_digest


def test_nested_fields_templates_and_option_columns(project):
    row = {"qa": {"thing": "door", "keys": ["B", "A"]}, "good": "open", "bad": "shut", "room": 4}
    columns = {
        "question": "Is the {qa.thing} {{open}}?",
        "choices": ["good", "bad"],
        "answer": "qa.keys.0",
    }
    (item,) = project.read("a.jsonl", [row], columns=columns)
    assert (item.question, item.answer_text) == ("Is the door {open}?", "shut")
    assert json.loads(item.meta)["room"] == 4


def test_a_template_runs_nothing_and_does_not_refill_data(project):
    rows = [{"text": "{secret}", "secret": "key", "answer": "a"}]
    assert (
        project.read("a.jsonl", rows, columns={"question": "Q: {text}"})[0].question
        == "Q: {secret}"
    )
    (item,) = project.read("a.jsonl", rows, columns={"question": "{text.__class__}"})
    assert item.reason.startswith("missing_field")


@pytest.mark.parametrize(
    "names", [("A", "B"), ("option_1", "option_2"), ("Option A", "Option B"), ("sol1", "sol2")]
)
def test_numbered_option_columns_are_recognised(project, names):
    row = {"question": "Which?", names[1]: "dog", names[0]: "cat", "answer": "B"}
    assert project.read("a.jsonl", [row])[0].choices == ["cat", "dog"]


def test_constants_maps_and_separators(project):
    columns = {
        "question": {"value": "Which {one}?"},
        "choices": {"field": "all", "split": ";"},
        "answer": {"field": "side", "map": {"l": "left", "r": "right"}},
    }
    good, bad = project.read("a.csv", "all,side\nleft; right,R\nleft; right,x\n", columns=columns)
    assert (good.question, good.answer) == ("Which {one}?", "B")
    assert "'x' is not in its `map`" in bad.reason


@pytest.mark.parametrize("columns", [{"question": "questoin"}, {"category": "info.questoin"}])
def test_a_mistyped_field_is_an_error(project, columns):
    with pytest.raises(InputError, match=r"no row has the field.*Did you mean 'question'"):
        project.read("a.jsonl", [{"question": "Why?", "answer": "so", "info": {}}], columns=columns)


def test_a_row_never_falls_back_on_a_lesser_column(project):
    rows = [{"question": "One?", "answer": "a", "label": "x"}, {"question": "Two?", "label": "y"}]
    assert project.read("a.jsonl", rows)[1].reason.startswith("no_answer")


def test_category_from_the_path_and_absent_pictures_by_resolved_path(project):
    row = {"question": "What am I doing?", "answer": "cooking", "image_path": ["1.jpg"]}
    for folder in ("Object/attribute", "Activity"):
        project.write(f"ego/{folder}/annotations.json", json.dumps([row]))
    items = project.read("ego/**/*.json", columns={"category": "_file.dir"}, missing_media="keep")
    assert [item.category for item in items] == ["Activity", "Object/attribute"]
    assert [item.media[0].reference for item in items] == [
        "Activity/1.jpg",
        "Object/attribute/1.jpg",
    ]
    assert len({item.content_hash for item in items}) == 2


def test_a_label_file_stays_aligned_past_a_broken_row(project):
    row = json.dumps({"goal": "Cut it", "sol1": "knife", "sol2": "spoon"})
    project.write("labels.lst", "0\n0\n1\n\n")
    items = project.read("a.jsonl", f"{row}\n{{broken\n{row}\n", join={"label": "labels.lst"})
    assert [item.answer for item in items] == ["A", None, "B"]
    project.write("labels.lst", "0\n1\n")
    with pytest.raises(InputError, match=r"labels\.lst has 2 lines but a\.jsonl has 3 rows"):
        project.read("a.jsonl", join={"label": "labels.lst"})


def test_parts_make_several_items_of_a_row(project):
    parts = [
        {"name": "colour", "columns": {"question": {"value": "Colour?"}, "answer": "colour"}},
        {"name": "count", "columns": {"question": "How many {thing}?", "answer": "n"}},
    ]
    colour, count = project.read("a.csv", "id,thing,colour,n\n7,cups,red,3\n", parts=parts)
    assert (colour.answer, count.question, count.answer_type) == ("red", "How many cups?", "number")
    assert colour.source_id == count.source_id == "7"
    assert colour.id != count.id
    assert colour.group_keys == count.group_keys != []
    assert "colour" not in json.loads(count.meta)


def test_explode_makes_an_item_of_each_entry_whatever_its_position(project):
    entries = [{"question": "One?", "answer": "a"}, {"question": "Two?", "answer": "b"}]
    first = project.read("a.jsonl", [{"id": 1, "qa": entries}], explode="qa")
    again = project.read("a.jsonl", [{"id": 1, "qa": entries[::-1]}], explode="qa")
    assert [(item.question, item.source_id) for item in first] == [("One?", "1"), ("Two?", "1")]
    assert [item.id for item in first] == [item.id for item in again][::-1]


def test_exploded_entries_can_be_named_through_their_list(project):
    rows = [{"qa": [{"ask": "One?", "answer": "a"}]}]
    (item,) = project.read("a.jsonl", rows, explode="qa", columns={"question": "qa.ask"})
    assert item.question == "One?"


def test_ids_are_unique_and_ignore_row_order(project):
    rows = [{"question": f"Q{n % 4}?", "answer": "a", "note": n} for n in range(8)]
    rows += [{"id": 1, "question": text, "answer": "a", "note": text} for text in ("X?", "Y?")]
    rows += [{"answer": "no question", "note": n} for n in ("p", "q")]

    def ids():
        return {item.id: (item.question, item.meta) for item in project.read("a.jsonl", rows)}

    before = ids()
    random.Random(0).shuffle(rows)
    assert ids() == before
    assert len(before) == len(rows)


def test_an_own_id_survives_a_correction_and_the_content_hash_does_not(project):
    (old,) = project.read("a.jsonl", [{"id": 5, "question": "Why?", "answer": "so"}])
    (new,) = project.read("a.jsonl", [{"id": 5, "question": "Why?", "answer": "thus"}])
    assert old.id == new.id
    assert old.content_hash != new.content_hash


ENCODED = base64.b64encode(picture(1)).decode()


@pytest.mark.parametrize(
    "cell",
    [
        "pics/a.png",
        "pics\\a.png",
        ["pics/a.png"],
        "['pics/a.png']",
        {"bytes": None, "path": "pics/a.png"},
        ENCODED,
        base64.encodebytes(picture(1)).decode(),
        f"data:image/png;base64,{ENCODED}",
    ],
    ids=range(8),
)
def test_ways_of_giving_a_picture(project, cell):
    project.write("pics/a.png", picture(1))
    (item,) = project.read("a.jsonl", [{"question": "What?", "answer": "a", "image": cell}])
    assert [medium.hash for medium in item.pictures] == [bytes_digest(picture(1))]


def test_numbered_picture_columns_and_markers(project):
    project.write("a.png", picture(1))
    rows = [
        {
            "question": "<image1> or <image2>?",
            "answer": "a",
            "image_1": "a.png",
            "image_2": "a.png",
        },
        {"question": "What? <image1><image2>", "answer": "a", "image_1": "a.png", "image_2": None},
        {"question": "What is <image 1>?", "answer": "a"},
    ]
    both, one, none = project.read("a.jsonl", rows)
    assert (both.question, one.question) == ("<image 1> or <image 2>?", "What? <image 1>[image 2]")
    assert none.reason.startswith("missing_media")


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("cut.png", "broken_media"),
        ("empty.png", "broken_media"),
        ("page.jpg", "broken_media"),
        ("huge.png", "too_large"),
        ("absent.png", "missing_media"),
        ("pipe.png", "missing_media"),
        ("https://example.invalid/a.png", "missing_media"),
    ],
)
def test_unusable_pictures_are_rejected_with_their_name(project, monkeypatch, name, code):
    monkeypatch.setattr(limits, "PICTURE_PIXELS", 100_000)
    project.write("cut.png", picture(1)[:300])
    project.write("empty.png", b"")
    project.write("page.jpg", "<html>Not found</html>")
    Image.new("L", (400, 400)).save(project.folder / "huge.png")
    os.mkfifo(project.folder / "pipe.png")
    (item,) = project.read("a.jsonl", [{"question": "What?", "answer": "a", "image": name}])
    assert item.reason.startswith(f"{code}: a.jsonl, line 1: image '{name}'")


def test_unused_pictures_and_options_are_mentioned(project):
    project.read("a.jsonl", [{"question": "What?", "answer": "B", "shot": "a.jpg", "alts": [1, 2]}])
    assert "'shot' looks like pictures" in project.notes[0]
    assert "`columns.choices`" in project.notes[1]


def test_ids_survive_pandas_and_a_word_processor(project):
    def ids(text):
        return [item.id for item in project.read("a.csv", text)]

    assert ids("id,question,answer\n1.0,Why?,so\n") == ids("id,question,answer\n1,Why?,so\n")
    assert ids("question,answer\nWho\u2019s it?,me\n") == ids("question,answer\nWho's it?,me\n")
