"""Rows that differ in a field that may name their scene both stay."""

import json

import numpy as np
import pytest
from support import SHARED, needs_shared, rows_of
from support.evaluation import with_vectors

from benchloom import api
from benchloom.schemas.item import Item, Medium
from benchloom.schemas.recipe import Duplicates
from benchloom.stages.duplicates.find import find_duplicates


def twins(metas, questions=None, media=()):
    items = [
        Item("s", "", str(at), question=question, answer="yes", meta=json.dumps(meta), media=media)
        for at, (meta, question) in enumerate(
            zip(metas, questions or ["Is it on?"] * len(metas), strict=True)
        )
    ]
    matches = find_duplicates(items, np.zeros((len(items), 1), np.float32), {}, Duplicates())[0]
    return {int(item): int(match.twin) for item, match in matches.items()}


@pytest.mark.parametrize(
    ("metas", "expected"),
    [
        ([{"scene": 1}, {"scene": 2}, {"scene": 2}, {"scene": "1"}], {2: 1, 3: 0}),
        ([{}, {"scene": 1}], {1: 0}),
        ([{"state": [1]}, {"state": [2]}, {"other": 5}], {2: 0}),
        ([{"Annotator ID": 1, "row": 1}, {"Annotator ID": 2, "row": 2}], {1: 0}),
    ],
)
def test_only_rows_of_one_scene_are_duplicates(metas, expected):
    assert twins(metas) == expected


def test_with_media_only_a_place_within_them_parts_rows():
    video = [Medium("video", "a.mp4", "s/a.mp4")]
    assert twins([{"start_time": 1}, {"start_time": 9}], media=video) == {}
    assert twins([{"image_link": "a"}, {"image_link": "b"}], media=video) == {1: 0}


def test_a_field_with_few_values_is_a_scene_if_questions_recur_across_it_and_else_a_label():
    metas = [{"board": at % 2} for at in range(100)]
    assert twins(metas, [f"Is {at // 2} on?" for at in range(100)]) == {}
    assert twins(metas, [f"Is {min(at, 98)} on?" for at in range(100)]) == {99: 98}


def test_such_rows_are_released_scored_and_extended(project):
    asked = {"question": "Is the kettle on?", "choices": ["Yes", "No"], "answer": "A"}
    project.write("a.jsonl", with_vectors([asked | {"scene": f"house-{n}"} for n in (1, 2, 2)]))
    first = project.build("a.jsonl", out="v1")
    assert (first.counts["kept"], first.reasons) == (2, {"exact_duplicate": 1})
    assert first.audit["passed"]
    second = project.build("a.jsonl", out="v2", extends="v1")
    assert rows_of(second.release) == rows_of(first.release)
    one, other = (row["id"] for row in rows_of(first.release))
    replies = [{"id": one, "response": "A"}, {"id": other, "response": "B"}]
    scores = api.score(first.release, project.write("m.jsonl", replies))
    assert scores.models["m"]["score"]["value"] == 0.5


@needs_shared
def test_nlvr_without_its_pictures_loses_only_rows_of_one_scene(project):
    items = project.read(str(SHARED / "data/pool/nlvr/dev.json"))
    matches = find_duplicates(items, np.zeros((len(items), 1), np.float32), {}, Duplicates())[0]
    assert (len(items), matches) == (989, {})
