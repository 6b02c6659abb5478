"""A source reads only its own files, and a build that loses much of one replaces nothing."""

import re
import shutil

import pytest
import yaml
from support import embedded_rows, files_of, picture, rows_of, table

from benchloom import api
from benchloom.schemas.agent_tasks.recipe import Traces
from benchloom.stages.agent_tasks.pictures import chosen_pictures

PASSPORT = picture(99)
SOURCE = {"name": "quiz", "path": "work/data/quiz.jsonl"}


def pictured(project, names, path=SOURCE["path"]):
    rows = embedded_rows(len(names))
    project.write(path, [row | {"image": name} for row, name in zip(rows, names, strict=True)])


def released_pictures(release):
    return {image["bytes"] for row in rows_of(release) for image in row["images"]}


def advised(result):
    return yaml.safe_load(re.search("this line: (.*)", "\n".join(result.warnings))[1])


@pytest.mark.parametrize("way", ["up", "absolute", "url", "backslashes", "link", "linked folder"])
@pytest.mark.parametrize("missing_media", ["reject", "keep"])
def test_a_file_outside_is_not_read_until_the_advised_line_is_added(project, way, missing_media):
    secret = project.write("Pictures/passport.png", PASSPORT)
    project.write("work/data/own.png", picture(1))
    (project.folder / "work/data/link.png").symlink_to(secret)
    (project.folder / "work/data/more").symlink_to(secret.parent)
    name = {
        "up": "../../Pictures/passport.png",
        "absolute": str(secret),
        "url": f"file://{secret}",
        "backslashes": "..\\..\\Pictures\\passport.png",
        "link": "link.png",
        "linked folder": "more/passport.png",
    }[way]
    pictured(project, ["own.png", name])
    source = SOURCE | {"missing_media": missing_media}
    result = project.build(source)
    assert (released_pictures(result.release), result.reasons) == (
        {picture(1)},
        {"outside_media": 1},
    )
    assert advised(result) == {"media_root": "Pictures"}
    allowed = project.build(source | advised(result))
    assert released_pictures(allowed.release) == {picture(1), PASSPORT}


def test_a_link_that_is_pointed_elsewhere_is_refused_though_the_source_is_cached(project):
    link = project.folder / "work/data/link.png"
    project.write("work/data/own.png", picture(1))
    link.symlink_to("own.png")
    pictured(project, ["own.png", "link.png"])
    assert project.build(SOURCE).counts["kept"] == 2
    link.unlink()
    link.symlink_to(project.write("Pictures/passport.png", PASSPORT))
    assert project.build(SOURCE).reasons == {"outside_media": 1}


def test_a_media_root_confines_too_and_the_advice_keeps_it(project):
    project.write("coco/1.png", picture(1))
    project.write("Pictures/passport.png", PASSPORT)
    pictured(project, ["1.png", "../Pictures/passport.png"])
    result = project.build(SOURCE | {"media_root": "coco"})
    assert advised(result) == {"media_root": ["coco", "Pictures"]}
    assert project.build(SOURCE | advised(result)).counts["kept"] == 2


def test_the_audit_and_a_hub_dataset_do_not_read_outside_either(project):
    project.write("passport.png", PASSPORT)
    pictured(project, ["../../passport.png"])
    audit = api.audit(project.folder / SOURCE["path"])
    assert "lies outside" in audit.findings[0]["items"][0]["note"]
    # A folder of that name stands in for the repository.
    pictured(project, ["passport.png"], "lab/quiz/test.jsonl")
    with pytest.raises(api.InputError, match="outside_media"):
        project.build({"name": "quiz", "hub": "lab/quiz"})


def test_a_download_from_the_hub_is_read_through_its_links(project):
    cache, snapshot = project.folder / "hub", "hub/datasets--lab--quiz/snapshots/abc"
    pictured(project, ["1.png", "2.png"], f"{snapshot}/quiz.jsonl")
    for number, store in ((1, "hub/datasets--lab--quiz/blobs"), (2, "hub/blobs/ab")):
        blob = project.write(f"{store}/{number}", picture(number))
        (cache.parent / snapshot / f"{number}.png").symlink_to(blob)
    assert [item.fate for item in project.read(f"{snapshot}/quiz.jsonl")] == [None, None]


def test_a_generators_folder_may_not_link_out(project):
    secret = project.write("Pictures/passport.png", PASSPORT)
    project.write("photos/own.png", picture(1)).with_name("b.png").symlink_to(secret)
    with pytest.raises(api.InputError, match=r"b\.png is a link to"):
        chosen_pictures(Traces(pictures="photos", model="openai:m"), project.folder, 0)


@pytest.mark.parametrize(
    ("name", "folder", "home", "written"),
    [
        ("../images/{}.png", "work/images", "elsewhere", "work/images"),
        ("{}.png", "work/images", "elsewhere", "work/images"),
        ("../../Pictures/{}.png", "Pictures", "elsewhere", None),
        ("../private/{}.png", "work/private", "elsewhere", None),
        ("../images/{}.png", "work/images", "work", None),
        ("Pictures/{}.png", "work/Pictures", "work", None),
    ],
)
def test_init_writes_a_nearby_folder_and_no_folder_of_the_users_own(
    project, monkeypatch, name, folder, home, written
):
    monkeypatch.setenv("HOME", str(project.folder / home))
    for number in range(3):
        project.write(f"{folder}/{number}.png", picture(number))
    pictured(project, [name.format(number) for number in range(3)])
    recipe = api.init(project.folder / SOURCE["path"], project.folder / "recipe.yaml").recipe
    assert yaml.safe_load(recipe.read_text())["sources"][0].get("media_root") == written
    if written:
        assert api.build(recipe, dry_run=True).counts == {"read": 3, "rejected": 0}


def test_naming_the_folder_keeps_the_references_that_ids_rest_on(project):
    project.write("work/images/1.png", picture(1))
    pictured(project, ["../images/1.png"])
    (item,) = project.read(SOURCE["path"], media_root="work/images")
    assert (item.fate, item.media[0].reference) == (None, "../images/1.png")


def test_a_build_that_loses_most_of_a_source_replaces_nothing(project):
    for number in range(40):
        project.write(
            f"work/data/{'kept' if number < 2 else 'moved'}/{number}.png", picture(number)
        )
    pictured(project, [f"{'kept' if n < 2 else 'moved'}/{n}.png" for n in range(40)])
    release = project.build(SOURCE).release
    before = files_of(release)
    shutil.rmtree(project.folder / "work/data/moved")
    stopped = project.run("build", "recipe.yaml")
    assert (stopped.returncode, files_of(release)) == (2, before)
    assert "38 of 40 rows were rejected" in stopped.stderr
    assert "`max_rejected: 0.95`" in stopped.stderr
    assert project.build(SOURCE | {"max_rejected": 0.95}).counts["kept"] == 2
    with pytest.raises(api.InputError, match="38 of 40"):
        project.build(SOURCE | {"max_rejected": 0.9})


def test_rejections_in_review_are_not_counted_against_a_source(project):
    project.write("a.jsonl", embedded_rows(12))
    decisions = [
        {"format": 1, "id": row["id"], "content_hash": row["content_hash"], "decision": "reject"}
        for row in table(project.build("a.jsonl").release)[:10]
    ]
    project.write("suite.review.jsonl", decisions)
    assert project.build("a.jsonl").reasons == {"reviewed_out": 10}
