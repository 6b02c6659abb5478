"""The public copy says nothing of its owner, and replies to it still score."""

import io
import json
import shutil

import pytest
import yaml
from PIL import ExifTags, Image, PngImagePlugin
from support import Project, files_of, picture, rows_of, table
from support.benchmark_copies import write_copy
from support.evaluation import with_vectors
from support.hub_server import REPO, HubServer
from support.play import visgym_episode
from support.public_copies import asked_on, everything_in

from benchloom import api
from benchloom.core.media.picture_metadata import without_metadata
from benchloom.core.media.pictures import decode_picture
from benchloom.publish.private_data import PrivatePaths

OWNER, ARTIST, ADDRESS, NOTE = "Jo Quist", "Ida Artist", "jo@lab.example", "ask Ulf about this"
SECRETS = {"paths": OWNER, "exif": ARTIST, "remark": ADDRESS, "notes": NOTE, "labelledBy": "Eva Q"}


def tagged(seed, form="JPEG", turn=1, **options):
    exif = Image.Exif()
    exif[ExifTags.Base.Artist], exif[ExifTags.Base.Orientation] = ARTIST, turn
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (59.0, 19.0, 46.0)
    return picture(seed, form=form, exif=exif.tobytes(), **options)


def with_text(seed):
    (text := PngImagePlugin.PngInfo()).add_text("Author", ARTIST)
    return picture(seed, pnginfo=text)


@pytest.mark.parametrize(
    "data",
    [
        *(tagged(1, form, turn) for form in ("JPEG", "PNG", "WEBP", "AVIF") for turn in (1, 6)),
        tagged(1, progressive=True, comment=ARTIST, xmp=ARTIST.encode()),
        tagged(1, "MPO", save_all=True, append_images=[Image.new("RGB", (8, 8))]),
        picture(1, form="JPEG") + ARTIST.encode(),
        picture(1, form="TIFF", artist=ARTIST),
        picture(1, form="GIF", comment=ARTIST),
        with_text(1),
    ],
    ids=lambda data: Image.open(io.BytesIO(data)).format,
)
def test_a_picture_loses_its_metadata_and_keeps_its_pixels(data):
    bare = without_metadata(data)
    assert (ARTIST.encode() in data, ARTIST.encode() in bare) == (True, False)
    assert not Image.open(io.BytesIO(bare)).getexif().get_ifd(ExifTags.IFD.GPSInfo)
    assert decode_picture(bare).tobytes() == decode_picture(data).tobytes()
    assert without_metadata(bare) == bare


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "GIF", "BMP"])
def test_a_picture_with_none_keeps_its_bytes(form):
    assert without_metadata(picture(1, form=form)) == picture(1, form=form)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("/home/jo/data/quiz.jsonl", "quiz.jsonl"),
        ("/home/jo", "."),
        ("~/data/**/a.json", "**/a.json"),
        ("../../jo/data/", "data/"),
        ("C:\\Users\\Jo Quist\\quiz.csv", "quiz.csv"),
        ("local:/scratch/jo/model", "local:model"),
        ("s3://jo-bucket/pool/a.csv", "a.csv"),
        ("data/quiz.jsonl", "data/quiz.jsonl"),
        ("https://example.org/a/terms", "https://example.org/a/terms"),
        ("/", "/"),
    ],
)
def test_a_path_keeps_only_its_last_part(written, shown):
    assert PrivatePaths([written], []).setting(written) == shown


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("private") / OWNER)
    rows = [
        {"id": f"q{at}", "question": f"What is {at} and 1?", "answer": at + 1, "level": at % 2}
        | {"image": str(project.write(f"data/{at}.jpg", tagged(at, comment=ARTIST)))}
        | {
            "remark": f"from {ADDRESS}",
            "labelledBy": "Eva Q",
            "raw": f"{project.folder}/raw/{at}.txt",
        }
        for at in range(12)
    ]
    for at, name in ((0, "a/1.jpg"), (1, "b/1.jpg")):
        rows[at]["image"] = f"{project.folder}/gone/{name}"
    rows.append(rows[2] | {"id": "bad", "choices": ["x", "y"], "answer": ADDRESS})
    path = project.write("data/quiz.jsonl", with_vectors(rows))
    source = {"name": "quiz", "path": str(path), "missing_media": "keep", "license": "mit"}
    settings = {"cache": str(project.folder / "cache"), "embed": {"image": None}}
    settings["splits"] = {"dev": 0.5, "test": 0.5}
    first = next(
        r for r in rows_of(project.build(source, **settings).release) if r["source_id"] == "q5"
    )
    decision = {"format": 1, "decision": "reject", "note": NOTE}
    project.write("suite.review.jsonl", [decision | {k: first[k] for k in ("id", "content_hash")}])
    return project.build(source, **settings).release


@pytest.fixture
def publish(monkeypatch, tmp_path):
    hub = HubServer()
    hub.stand_in(monkeypatch, tmp_path)

    def run(release, **options):
        run.result = api.publish(release, REPO, out=tmp_path / "public", **options)
        return tmp_path / "public"

    yield run
    hub.stop()


def found_in(folder):
    said = everything_in(folder) + repr(list(files_of(folder).values()))
    return {kind for kind, secret in SECRETS.items() if secret in said}


@pytest.mark.parametrize("options", [{}, {"hide_answers": "test"}, {"without_media": True}])
def test_nothing_private_is_published_and_replies_still_score(release, publish, project, options):
    public = publish(release, **options)
    assert (found_in(release), found_in(public)) == (set(SECRETS), set())
    assert str(release.parents[2]) not in everything_in(public)
    assert api.audit(public).passed
    keys = {row["question"]: row["answer"] for row in rows_of(release)}
    replies = [
        {key: row[key] for key in ("id", "content_hash")} | {"response": keys[row["question"]]}
        for row in rows_of(public)
    ]
    (model,) = api.score(release, project.write("m.jsonl", replies)).models.values()
    assert (model["rank"], model["score"]["value"], model["counts"]["missing"]) == (1, 1, 0)
    # What is published again keeps its names.
    again = publish(shutil.copytree(public, project.folder / "fetched"))
    assert rows_of(again) == rows_of(project.folder / "fetched")
    assert not [name for name in publish.result.added if name.endswith(".parquet")]


def test_what_is_harmless_stays(release, publish, server, tmp_path):
    public = publish(release)
    rows = {row["source_id"]: row for row in rows_of(public)}
    assert json.loads(rows["q3"]["meta"]) == {"category": "all", "level": 1, "raw": "3.txt"}
    assert [rows[own]["media"][0]["reference"] for own in ("q0", "q1")] == ["a/1.jpg", "b/1.jpg"]
    assert "reviewed_out: rejected in review" in [row["reason"] for row in table(public)]
    assert publish.result.withheld == ["paths", "notes", "exif", "labelledBy", "remark"]
    assert asked_on(public, server, tmp_path / "a") == asked_on(release, server, tmp_path / "b")


@pytest.mark.parametrize("kind", SECRETS)
def test_the_owner_can_ask_for_each_kind(release, publish, kind):
    assert found_in(publish(release, keep=kind, dry_run=True)) == {kind}


def test_a_further_field_can_be_withheld_and_is_not_forgotten(release, publish):
    assert "level" not in rows_of(publish(release, without_fields="level"))[0]["meta"]
    with pytest.raises(api.BenchloomError, match="Give --without-field level"):
        publish(release)
    with pytest.raises(api.InputError, match="Did you mean 'level'"):
        publish(release, without_fields="levl")


@pytest.fixture
def generated(project):
    """By seed. Built before the stand-in takes the place of the Hub, which has the encoder."""
    episodes = project.write(f"{OWNER}/episodes/won.jsonl", [visgym_episode(1)])
    gym = {"tasks": ["maze_2d-easy"], "episodes": 3, "episode_files": str(episodes.parent)}
    recipe = project.write("work/gym.yaml", yaml.safe_dump({"pipeline": "gym", "gym": gym}))
    return {
        seed: api.build(recipe, project.folder / str(at), overrides=[f"seed={seed}"]).release
        for at, seed in enumerate((42, 914_702_583))
    }


def test_generated_items_publish_no_path_and_a_weak_seed_is_named(generated, publish):
    assert found_in(generated[42]) == {"paths"}
    assert not found_in(publish(generated[42], dry_run=True))
    for seed, release in generated.items():
        said = everything_in(publish(release, hide_answers="test", dry_run=True))
        assert any("guesses the seed" in own for own in publish.result.warnings) == (seed == 42)
    assert str(seed) not in said


@pytest.fixture
def blink(project):
    write_copy(project, "blink")
    return project.build({"preset": "blink", "path": "blink"}, embed={"image": None}).release


def test_media_with_terms_of_their_own_go_only_to_a_private_repository(blink, publish):
    with pytest.raises(api.BenchloomError, match="--without-media-of blink, or --private"):
        publish(blink, dry_run=True)
    assert rows_of(publish(blink, private=True, dry_run=True))[0]["images"]
    assert not rows_of(publish(blink, without_media="blink", dry_run=True))[0]["images"]
