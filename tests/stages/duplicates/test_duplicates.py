import io

import pytest
from PIL import Image, ImageDraw
from support import TEXT_MODEL, picture

from benchloom.models.encoders import encode_texts
from benchloom.models.pinning import PinnedModel, remote_revision
from benchloom.schemas.item_pictures import open_picture
from benchloom.schemas.recipe import Duplicates
from benchloom.stages.duplicates.find import find_duplicates
from benchloom.stages.duplicates.pictures import thumbnail
from benchloom.stages.embedding import item_text

PREAMBLE = (
    "A robot stands in a kitchen with a long counter, a sink, two cupboards and a window. "
    "It has been asked to tidy the room before the guests arrive in the evening. "
)


@pytest.fixture(scope="module")
def model():
    return PinnedModel("text", TEXT_MODEL, *remote_revision("text", TEXT_MODEL), "float32")


@pytest.fixture
def find(project, model):
    def find(*rows, **settings):
        filled = [{"id": at, "answer": "yes", **row} for at, row in enumerate(rows)]
        items = project.read("a.jsonl", filled, missing_media="keep")
        vectors = encode_texts(model, [item_text(item) for item in items], 1)
        thumbnails = {m.key: thumbnail(open_picture(m)) for item in items for m in item.pictures}
        matches, groups = find_duplicates(items, vectors, thumbnails, Duplicates(**settings))
        assert all(match.twin not in matches for match in matches.values())
        codes = [matches[item.id].code if item.id in matches else None for item in items]
        return codes, [groups[item.id] for item in items]

    return find


@pytest.mark.parametrize(
    ("first", "second", "answer"),
    [
        ("Is the door open?", "is the  door open", "yes"),
        ("How many chairs are in the room?", "How many chairs are there in the room?", 3),
        ("What's the colour of the sofa?", "What color is the sofa in this image?", "red"),
        ("Is the kitchen window closed at night?", "Is the kitchen widnow closed at night?", "no"),
        ("What is the capital of France?", "Which city is the capital of France?", "Paris"),
    ],
)
def test_near_duplicates(find, first, second, answer):
    rows = [{"question": text, "answer": answer} for text in (first, second)]
    assert find(*rows)[0] == [None, "near_duplicate"]
    assert find(*rows, near=False)[0] == [None, None]


@pytest.mark.parametrize("preamble", ["", PREAMBLE])
@pytest.mark.parametrize("answer", ["yes", "the teapot"])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Is the cup left of the plate?", "Is the cup right of the plate?"),
        ("Is the cup left of the plate?", "Is the plate left of the cup?"),
        ("Is the lamp on?", "Is the lamp not on?"),
        ("Is the lamp on?", "Isn't the lamp on?"),
        ("Is the cat in the box?", "Is the cat on the box?"),
        ("Are there 12 cups?", "Are there 13 cups?"),
        ("Is x+1 even?", "Is x-1 even?"),
        ("Is 2.5 prime?", "Is 25 prime?"),
        ("Is point A nearer?", "Is point B nearer?"),
        ("Is there a cube?", "Is there a red cube?"),
    ],
)
def test_small_changes_of_meaning_are_not_duplicates(find, preamble, answer, first, second):
    rows = [{"question": preamble + text, "answer": answer} for text in (first, second)]
    assert find(*rows)[0] == [None, None]


def test_another_noun_in_a_long_template_is_another_question(find):
    rows = [
        {"question": f"{PREAMBLE}Can it reach the {noun}?"} for noun in ("house", "horse", "mug")
    ]
    assert find(*rows)[0] == [None] * 3


def test_shuffled_options_are_one_item_and_other_options_are_not(find):
    rows = [
        {"question": "Which one purrs?", "choices": choices, "answer": "cat"}
        for choices in (["cat", "dog"], ["dog", "cat"], ["cat", "cow"], ["cat", "dog"])
    ]
    assert find(*rows)[0] == [None, "near_duplicate", None, "exact_duplicate"]


def test_conflicting_answers_both_stay_in_one_group(find):
    codes, groups = find({"question": "Is it?"}, {"question": "Is it?", "answer": "no"})
    assert codes == [None, None]
    assert groups[0] == groups[1]


def test_pictures_decide(project, find):
    project.write("a.png", picture(1, (300, 200)))
    project.write("renamed.png", picture(1, (300, 200)))
    project.write("small.jpg", picture(1, (150, 100), "JPEG", quality=80))
    project.write("b.png", picture(2, (300, 200)))
    names = ["a.png", "renamed.png", "small.jpg", "b.png", None]
    rows = [{"question": "Is it red?", "image": name} for name in names]
    codes, groups = find(*rows, {"question": "Is it round?", "image": "small.jpg"})
    assert codes == [None, "exact_duplicate", "near_duplicate", None, None, None]
    assert groups[0] == groups[5]
    assert len(set(groups)) == 3


def test_one_changed_digit_makes_another_picture(project, find):
    for digit in "38":
        image = Image.new("RGB", (448, 448), "white")
        ImageDraw.Draw(image).text((200, 200), f"{digit} litres", "black", font_size=16)
        image.save(project.folder / f"{digit}.png")
    assert find(*({"question": "Enough?", "image": f"{d}.png"} for d in "38"))[0] == [None, None]


def test_depth_maps_are_not_all_one_white_picture(project, find):
    for seed in (1, 2):
        depth = Image.open(io.BytesIO(picture(seed))).convert("L").convert("I")
        depth.point(lambda level: level * 20 + 500).convert("I;16").save(
            project.folder / f"{seed}.png"
        )
    assert find(*({"question": "Near?", "image": f"{n}.png"} for n in (1, 2)))[0] == [None, None]


def test_absent_pictures_are_known_by_their_resolved_path(find):
    names = ["a/1.jpg", "b/1.jpg", "b/../a/1.jpg"]
    codes, groups = find(*({"question": "Is it?", "image": name} for name in names))
    assert codes == [None, None, "exact_duplicate"]
    assert groups[0] != groups[1]


def test_an_item_with_two_pictures_joins_their_groups(find):
    lists = [["1.jpg"], ["2.jpg"], ["1.jpg", "2.jpg"], ["2.jpg", "1.jpg"], ["3.jpg"]]
    codes, groups = find(*({"question": "Is it?", "images": names} for names in lists))
    assert codes == [None] * 5
    assert len(set(groups[:4])) == 1
    assert groups[4] != groups[0]
