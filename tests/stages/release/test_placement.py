import errno
import json

import pytest
from support import embedded_rows, files_of

from benchloom import api
from benchloom.stages.release import writer


@pytest.fixture(autouse=True)
def source(project):
    project.write("a.jsonl", embedded_rows(6))


@pytest.mark.parametrize("name", ["out", "out/thesis.tex", "out/manifest.json"])
def test_what_is_not_a_release_is_never_replaced(project, name):
    path = project.write(name, '{"format": 1}')
    with pytest.raises(api.InputError, match="not a Benchloom release"):
        project.build("a.jsonl", out="out")
    assert path.read_text() == '{"format": 1}'


def test_a_release_is_not_replaced_by_one_made_from_it_or_by_an_older_format(project):
    release = project.build("a.jsonl", out="out").release
    with pytest.raises(api.InputError, match="holds source 'out'"):
        project.build("out", out="out")
    manifest = json.loads((release / "manifest.json").read_text())
    project.write("out/manifest.json", json.dumps(manifest | {"format": 99}))
    with pytest.raises(api.InputError, match="release format 99"):
        project.build("a.jsonl", out="out")


def test_a_rebuild_removes_stale_splits_and_keeps_the_users_files(project):
    project.build("a.jsonl", out="out", splits={"dev": 1})
    project.write("out/.git/HEAD", "main")
    project.write("out/notes.md", "mine")
    files = files_of(project.build("a.jsonl", out="out").release)
    assert [name for name in files if name.startswith("data")] == [
        "data/default/test-00000-of-00001.parquet"
    ]
    assert (files[".git/HEAD"], files["notes.md"]) == (b"main", b"mine")


def test_a_full_disk_leaves_the_earlier_release_whole(project, monkeypatch):
    before = files_of(project.build("a.jsonl", out="out").release)

    def fill_disk(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(writer, "render_report", fill_disk)
    with pytest.raises(api.BenchloomError, match="No space left on device") as failure:
        project.build("a.jsonl", out="out", select={"size": 3})
    assert failure.value.exit_code == 1
    assert files_of(project.folder / "out") == before
    assert not (project.folder / ".out.partial").exists()


def test_a_kill_between_the_two_renames_is_undone_even_by_a_build_that_fails(project):
    release = project.build("a.jsonl", out="out").release
    before = files_of(release)
    release.rename(project.folder / ".out.previous")
    project.write(".out.partial/README.md", "half")
    with pytest.raises(api.InputError):
        project.build("absent.jsonl", out="out")
    assert files_of(release) == before
