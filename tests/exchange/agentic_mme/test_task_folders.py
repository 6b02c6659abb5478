import json

import pytest
from support import files_of, picture

from benchloom import api
from benchloom.core.errors import InputError
from benchloom.schemas.agent_tasks.key import trace_key


def task(number, image=None, **changes):
    checkpoint = {
        "id": "V1",
        "axis": "V",
        "description": "Crop the price. expected: 15",
        "tools": ["python_image_processing"],
        "code_check": {"verifier": "verify_crop_ast"},
        "search_check": {"urls": ["https://shop.example"], "note": None},
    }
    return {
        "task_id": f"task_{number}",
        "meta": {"level": 2, "domain": "Life"},
        "input": {"prompt": f"What does café {number} charge?", "language": "en"}
        | ({"image": image} if image else {}),
        "golden_answer": {"value": "15", "match_type": "numeric", "tolerance": 0.5, "unit": "€"},
        "process_evaluation": {
            "checkpoints": [checkpoint],
            "ordering_constraints": [{"id": "O1", "sequence": ["V1"], "max_gap": 2}],
            "efficiency": {
                "reference_tool_calls": 1,
                "max_tool_calls": 5,
                "penalty_per_extra_call": 0.1,
            },
            "weights": [1, 2],
        },
        "annotation": {"minutes": 12},
    } | changes


def write(project, tasks, pictures):
    for number, own in tasks.items():
        text = own if isinstance(own, str) else json.dumps(own, indent=2)
        project.write(f"mme/json/{number:04}.json", text)
    for seed, name in enumerate(pictures):
        form = {"png": "PNG", "jpg": "JPEG", "webp": "WEBP"}[name.split(".")[1].lower()]
        project.write(f"mme/images/{name}", picture(seed, form=form))


def test_a_folder_goes_through_a_release_and_comes_out_as_it_was(project):
    several = ["images/image_0040_1.png", "images/image_0040_2.jpg"]
    tasks = {7: task(7, "images/image_0007.jpg"), 40: task(40, several)}
    write(project, tasks, ["image_0007.jpg", "image_0040_1.png", "image_0040_2.jpg"])
    assert (
        api.init([project.folder / "mme"], project.folder / "new.yaml").sources["mme"]["items"] == 2
    )
    built = project.build("mme", embed={"image": None})
    assert api.export(built.release, "agentic-mme", project.folder / "out").warnings == []
    before, after = files_of(project.folder / "mme"), files_of(project.folder / "out")
    assert after.keys() == before.keys() | {"benchloom-export.json"}
    for name, data in before.items():
        if name.endswith(".json"):
            again = json.loads(after[name])
            assert again.pop("benchloom")["format"] == 1
            assert again == json.loads(data)
        else:
            assert after[name] == data


@pytest.mark.parametrize(
    ("named", "files", "found"),
    [
        ("images/image_0001.png", ["image_0001.JPG"], ["image_0001.JPG"]),
        (None, ["image_0001.jpg", "image_0001.png", "image_0011.png"], ["image_0001.png"]),
        (
            None,
            ["image_0001_10.png", "image_0001_2.png"],
            ["image_0001_2.png", "image_0001_10.png"],
        ),
        ("C:\\data\\menu.png", ["menu.webp"], ["menu.webp"]),
        (["b.png", "a.png"], ["a.png", "b.png", "image_0001.png"], ["b.png", "a.png"]),
    ],
)
def test_pictures_are_found_by_number_or_by_name_whatever_their_extension(
    project, named, files, found
):
    write(project, {1: task(1, named)}, files)
    (item,) = project.read("mme/json")
    assert [(m.reference, m.present) for m in item.media] == [(f"images/{n}", True) for n in found]


def test_loosely_typed_fields_are_read(project):
    loose = {
        "task_id": 9,
        "meta": {"level": "L3"},
        "golden_answer": {"value": 1200, "tolerance": None},
    }
    process = {"checkpoints": [{"id": 1, "axis": "S", "tools": None}], "efficiency": None}
    write(project, {1: task(1, **loose, process_evaluation=process)}, ["image_0001.png"])
    (item,) = project.read("mme")
    key = trace_key(item)
    assert (item.source_id, item.answer, item.category, item.fate) == ("9", "1200", "Level 3", None)
    assert (key.tolerance, key.checkpoints[0].id, key.checkpoints[0].tools) == (None, "1", [])


@pytest.mark.parametrize(
    ("bad", "said"),
    [
        ('{"task_id": ', "bad_row: json/0002.json: not valid JSON"),
        ("[]", "one JSON object"),
        (task(2, input={"prompt": " "}), "no_question"),
        (task(2, input="text"), "`input` is"),
        (task(2, meta={"level": 4}), "write 1, 2 or 3"),
        (task(2, process_evaluation={"checkpoints": [{"id": "a"}]}), "axis"),
        (task(2, benchloom={"format": 2}), "later version"),
        (
            task(2, ["image_0002_1.png", "../../image_0002_2.png"]),
            "'images/image_0002_2.png' is absent",
        ),
    ],
)
def test_a_bad_task_is_rejected_and_the_rest_are_read(project, bad, said):
    write(project, {1: task(1), 2: bad}, ["image_0001.png", "image_0002_1.png"])
    good, rejected = project.read("mme")
    assert good.fate is None
    assert said in rejected.reason


def test_another_dataset_with_a_json_folder_is_read_as_usual(project):
    project.write("other/json/0001.json", '{"prompt": "Two and two?", "answer": "4"}')
    assert [item.answer_type for item in project.read("other")] == ["number"]


def test_a_release_with_no_tasks_is_not_exported(mixed, tmp_path):
    with pytest.raises(InputError, match="no tasks for agents"):
        api.export(mixed, "agentic-mme", tmp_path / "out")
