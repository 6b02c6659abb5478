"""The forms with hidden answers and without media, and what every card and table must meet."""

import base64
import json
import shutil
from dataclasses import replace

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from support import ROOT, Project, files_of, picture, rows_of, table
from support.benchmark_copies import video
from support.evaluation import corner_mask, with_vectors
from support.hub_server import REPO, HubServer
from support.public_copies import asked_on, everything_in

from benchloom import api
from benchloom.core.hashing import digest, folder_digests
from benchloom.publish import public_copy
from benchloom.schemas.hidden_items import hidden_items
from benchloom.schemas.item import Item, Medium
from benchloom.schemas.release_reader import Release
from benchloom.stages.audit.release import audit_release
from benchloom.stages.release import tables
from benchloom.stages.release.contents import media_cells
from benchloom.stages.release.licences import hub_licence, licence_fields

SCENES = ROOT / "tests/stored/runs/format-1-tools/release"
SECRET = "zqsecret"
OPTIONS = ["oak", "elm", "ash", "yew"]


def built(project, turn=0):
    """No row has an id. `turn` changes every answer, and nothing that a model is shown."""
    secret = f"{SECRET}{turn}"
    trees = [
        {
            "question": f"Which tree is number {n}?",
            "choices": OPTIONS,
            "answer": OPTIONS[(n + turn) % 4],
        }
        for n in range(6)
    ]
    bad = {"question": "Which is it?", "choices": OPTIONS, "answer": secret}
    word = {"question": "What is written?", "answer": secret, "answers": [f"a {secret}"]}
    word |= {
        "image": f"{secret}/1.png",
        "why": secret,
        "depth": base64.b64encode(picture(9)).decode(),
    }
    clip = {"question": "What happens?", "answer": f"{secret} falls", "video": f"{secret}.mp4"}
    embedded = {"question": "Who is here?", "answer": f"{secret} is"}
    embedded["image"] = base64.b64encode(picture(3)).decode()
    spot = {"question": "Point at it.", "image": "room.png", "mask": "mask.png"}
    media = {f"{secret}/1.png": picture(1), "room.png": picture(2), "loose.png": picture(3)}
    for name, data in (media | {"mask.png": corner_mask(), f"{secret}.mp4": video()}).items():
        project.write(name, data)
    project.write("trees.jsonl", with_vectors([*trees, trees[0], bad]))
    project.write("sights.jsonl", with_vectors([word, clip, embedded]))
    project.write("spots.jsonl", with_vectors([spot]))
    return project.build(
        {"name": "trees", "path": "trees.jsonl", "license": "CC BY 4.0"},
        {"name": "sights", "path": "sights.jsonl", "frames": 2},
        {
            "name": "spots",
            "path": "spots.jsonl",
            "columns": {"mask": "mask"},
            "license": "Lab terms",
        },
        embed={"image": None},
        # The clip's frames are plain.
        audit={"severity": {"broken_media": "warning"}},
    ).release


@pytest.fixture(scope="module")
def owner(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("owner"))
    project.release = built(project)
    return project


@pytest.fixture(scope="module")
def derive(tmp_path_factory):
    """Publishes to a new repository, and gives the kept form once it is seen to be what went up."""
    hub = HubServer()

    def publish(release, **options):
        out = tmp_path_factory.mktemp("public") / "form"
        hub.repos.clear()
        with pytest.MonkeyPatch.context() as patch:
            hub.stand_in(patch, out.parent)
            publish.result = api.publish(release, REPO, out=out, **options)
        assert hub.repos[REPO].files.items() - files_of(out).items() == {
            (".gitattributes", hub.repos[REPO].files[".gitattributes"])
        }
        return out

    yield publish
    hub.stop()


@pytest.fixture(scope="module")
def hidden(owner, derive):
    return derive(owner.release, hide_answers=["test"])


@pytest.fixture(scope="module")
def bare(owner, derive):
    return derive(owner.release, without_media=True)


@pytest.mark.parametrize("name", ["hidden", "bare"])
def test_a_form_is_a_release_that_passes_its_audit(name, request, tmp_path):
    folder = request.getfixturevalue(name)
    assert audit_release(folder).passed
    assert datasets.load_dataset(str(folder), cache_dir=tmp_path).num_rows == {"test": 10}
    assert len(table(folder)) == 12


def test_no_planted_secret_and_no_private_digest_is_published(owner, hidden):
    mask = next(
        json.loads(r["scoring"])["mask"] for r in rows_of(owner.release) if "mask" in r["scoring"]
    )
    digests = {row[c] for row in table(owner.release) for c in ("id", "content_hash")}
    private, public = everything_in(owner.release), everything_in(hidden)
    for secret in [SECRET, mask, *digests]:
        assert (secret in private, secret in public) == (True, False)


def test_trying_each_option_finds_the_private_keys_and_no_public_one(owner, hidden):
    def guessed(folder):
        return [
            letter == row["answer"]
            for row in rows_of(folder)
            for letter in "ABCD"
            if digest(row["question"], row["choices"], letter, [], []) == row["content_hash"]
        ]

    assert (guessed(owner.release), guessed(hidden)) == ([True] * 6, [])


def test_other_answers_give_the_same_bytes(owner, hidden, derive, project):
    """So no id, hash, group or order can be attacked, in whatever way."""
    other = built(project, turn=1)
    assert not {row["id"] for row in rows_of(other) if row["choices"]} & {
        row["id"] for row in rows_of(owner.release)
    }
    assert files_of(derive(other, hide_answers="test")) == files_of(hidden)


def test_what_a_later_version_adds_is_withheld(owner, derive, tmp_path):
    release = shutil.copytree(owner.release, tmp_path / "release")
    for path in (*release.glob("data/default/*"), release / "ledger.parquet"):
        rows = pq.read_table(path)
        pq.write_table(rows.append_column("later", pa.array([SECRET] * len(rows))), path)
    (release / "later.json").write_text(SECRET)
    manifest = json.loads((release / "manifest.json").read_bytes())
    (release / "manifest.json").unlink()
    manifest["recipe"]["later"] = manifest["extends"]["later"] = manifest["later"] = SECRET
    manifest["checksums"] = folder_digests(release)
    (release / "manifest.json").write_text(json.dumps(manifest))
    assert SECRET not in everything_in(derive(release, hide_answers="test"))


def test_an_open_split_stays_as_it_is(derive):
    release, name = (
        ROOT / "tests/stored/releases/format-1",
        "data/default/dev-00000-of-00001.parquet",
    )
    # One of its pictures is too small for the audit.
    public = derive(release, hide_answers="test", force=True)
    assert (public / name).read_bytes() == (release / name).read_bytes()
    assert {e.item.answer for e in Release.open(public, "test").entries} == {None}
    assert {row["id"] for row in table(public, name)} < {row["id"] for row in table(public)}


def test_the_owner_scores_replies_to_the_public_form(owner, hidden, project):
    keys = {row["question"]: row["answer"] for row in rows_of(owner.release)}
    replies = [
        {"id": row["id"], "content_hash": row["content_hash"], "response": keys[row["question"]]}
        for row in rows_of(hidden)
    ]
    replies[0]["content_hash"] = "0" * 64
    (model,) = api.score(owner.release, project.write("m.jsonl", replies)).models.values()
    assert (model["score"]["value"], model["counts"]["denominator"]) == (1, 9)


def test_every_form_is_asked_exactly_as_the_release_is(
    owner, hidden, bare, derive, server, tmp_path
):
    asked = asked_on(owner.release, server, tmp_path / "private")
    assert len(asked) == 10
    assert asked_on(hidden, server, tmp_path / "hidden") == asked
    scores = [api.score(owner.release, tmp_path / run).models for run in ("private", "hidden")]
    assert scores[0] == scores[1]
    assert asked_on(bare, server, tmp_path / "bare", media_root=owner.folder) == asked
    assert len(asked_on(bare, server, tmp_path / "lacking")) == 6
    both = derive(owner.release, hide_answers="test", without_media=True)
    assert SECRET not in everything_in(both)
    assert asked_on(both, server, tmp_path / "both", media_root=owner.folder) == asked


def test_hidden_scenes_name_no_tool_and_are_asked_as_scenes(derive, server, tmp_path):
    public = derive(SCENES, hide_answers="test")
    said = everything_in(public)
    for row in rows_of(SCENES):
        secrets = [*row["targets"], *row["distractors"], row["source_id"], row["id"]]
        assert not [secret for secret in secrets if secret in said]
    assert len({row["group"] for row in rows_of(public)}) == 4
    assert asked_on(public, server, tmp_path / "a") == asked_on(SCENES, server, tmp_path / "b")
    assert "tools" not in api.score(public, tmp_path / "a").models["openai:m"]


def test_an_absent_picture_keeps_its_name_unless_that_is_the_answer():
    item = Item("s", "", "s-1", question="What is it?", answer="Sea lion")
    names = ["zoo/17.jpg", "sea_lion/17.jpg"]
    items = [replace(item, id=name, media=[Medium("image", name, name)]) for name in names]
    public = hidden_items(items, {})
    assert [public[name].media[0].reference for name in names] == [names[0], None]


def test_answers_that_are_the_dimensions_cannot_be_hidden(project, derive):
    rows = [
        {"question": f"Is {n} odd?", "answer": k, "category": k}
        for n, k in enumerate(["no", "yes"])
    ]
    project.write("a.jsonl", with_vectors(rows))
    with pytest.raises(api.BenchloomError, match="dimensions of a are their items' answers"):
        derive(project.build("a.jsonl").release, hide_answers="test")


def test_no_picture_frame_mask_or_thumbnail_is_left(owner, bare, derive):
    signs = ["PNG", "JFIF", "iVBOR", "/9j/4A"]
    assert all(sign in everything_in(owner.release) for sign in signs)
    for folder in (bare, derive(SCENES, without_media=True)):
        assert not [sign for sign in signs if sign in everything_in(folder)]
    for whole, row in zip(rows_of(owner.release), rows_of(bare), strict=True):
        assert row["media"] == [medium | {"present": False} for medium in whole["media"]]
        assert (row["id"], row["content_hash"]) == (whole["id"], whole["content_hash"])


def test_named_sources_lose_their_media_and_doubtful_ones_are_warned_of(owner, derive):
    public = derive(owner.release, without_media="spots")
    assert {row["source"] for row in rows_of(public) if row["images"]} == {"sights"}
    (warning,) = derive.result.warnings
    assert warning.startswith("sights: 3 items have pictures embedded, and its licence is unknown")


def test_the_shipped_recipe_fills_the_form_and_notices_another_picture(owner, bare, tmp_path):
    published = shutil.copytree(bare, tmp_path / "published")
    shutil.copytree(
        owner.folder, published, ignore=shutil.ignore_patterns("outputs"), dirs_exist_ok=True
    )
    filled = api.build(published / "refill.yaml", tmp_path / "filled")
    assert rows_of(filled.release) == rows_of(owner.release)
    (published / "room.png").write_bytes(picture(7))
    changed = api.build(published / "refill.yaml", tmp_path / "changed")
    assert any("1 of the earlier release's 10 items differ" in note for note in changed.warnings)


def test_a_form_without_media_is_a_source_that_keeps_its_hashes(bare, project):
    read = [
        (item.content_hash, media_cells(item))
        for item in project.read(str(bare), missing_media="keep")
    ]
    assert read == [(row["content_hash"], row["media"]) for row in rows_of(bare)]


def test_row_groups_count_every_column_in_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "ROW_GROUP_BYTES", 10_000)
    for column, value in {"scoring": "é" * 1500, "boxes": [{"tool": "x" * 1000}] * 3}.items():
        tables.write_tables(tmp_path, {column: pa.table({column: [value] * 9})}, [])
        file = pq.read_metadata(tmp_path / f"data/{column}/train-00000-of-00001.parquet")
        assert [file.row_group(at).num_rows for at in range(file.num_row_groups)] == [3, 3, 3]


def test_a_release_from_before_agreement_was_stored_gets_its_card(derive, tmp_path):
    release = shutil.copytree(SCENES, tmp_path / "release")
    dimensions = json.loads((release / "dimensions.json").read_bytes()) | {"voters": ["a", "b"]}
    (release / "dimensions.json").write_text(json.dumps(dimensions))
    rows = [row | {"votes": [row["dimension"]] * 2} for row in table(release)]
    pq.write_table(pa.Table.from_pylist(rows), release / "ledger.parquet")
    manifest = json.loads((release / "manifest.json").read_bytes())
    manifest["recipe"]["dimensions"]["method"] = "induce"
    (release / "manifest.json").write_text(json.dumps(manifest))
    assert "by 2 embedding-based voters" in (derive(release, force=True) / "README.md").read_text()


def test_oversized_row_groups_of_an_older_release_are_divided(derive, monkeypatch):
    for module in (tables, public_copy):
        monkeypatch.setattr(module, "ROW_GROUP_BYTES", 100)
    public = derive(SCENES)
    for name in (path.relative_to(public) for path in public.glob("data/*/*")):
        assert table(public, name) == table(SCENES, name)
    assert pq.read_metadata(public / "data/default/test-00000-of-00001.parquet").num_row_groups == 4


@pytest.mark.parametrize(
    ("written", "identifier"),
    {
        "CC BY 4.0": "cc-by-4.0",
        "CC_BY-NC-SA 4.0 International": "cc-by-nc-sa-4.0",
        "Creative Commons Attribution-ShareAlike 3.0 Unported": "cc-by-sa-3.0",
        "https://creativecommons.org/licenses/by-nc/4.0/": "cc-by-nc-4.0",
        "CC0": "cc0-1.0",
        "Apache 2.0": "apache-2.0",
        "Apache License, Version 2.0": "apache-2.0",
        "The MIT License": "mit",
        "GPLv3": "gpl-3.0",
        "BSD 3-Clause": "bsd-3-clause",
        "The Unlicense": "unlicense",
        "": "unknown",
        "CC BY": "other",
        "MIT, for research only": "other",
    }.items(),
)
def test_licences_are_recognised_as_people_write_them(written, identifier):
    assert hub_licence(written) == identifier


def test_another_licence_has_a_name_and_a_link(owner, hidden):
    for folder in (owner.release, hidden):
        card = yaml.safe_load((folder / "README.md").read_text().split("---\n")[1])
        assert card["license"] == ["cc-by-4.0", "other", "unknown"]
        assert card["license_name"] == "lab-terms"
        assert "| spots | Lab terms |" in (folder / card["license_link"]).read_text()
    assert licence_fields(["Ego4D licence (https://example.org/terms)."]) == {
        "license": "other",
        "license_name": "ego4d-licence",
        "license_link": "https://example.org/terms",
    }
