"""Uploads, through the real client to a loopback Hub."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from huggingface_hub import HfApi
from support import ROOT, files_of
from support.hub_server import READ_TOKEN, REPO, TOKEN, WRITES, HubServer

from benchloom import api
from benchloom.core.hashing import bytes_digest
from benchloom.publish import hub_errors, run
from benchloom.schemas.audit import Audit

# The first has the splits dev and test; the second has only test, and further tables.
OLD, NEW = (
    ROOT / "tests/stored/releases/format-1",
    ROOT / "tests/stored/runs/format-1-tools/release",
)
TEST, DEV = (f"data/default/{split}-00000-of-00001.parquet" for split in ("test", "dev"))


@pytest.fixture
def hub(monkeypatch, tmp_path):
    server = HubServer()
    server.stand_in(monkeypatch, tmp_path)
    server.waits = []
    monkeypatch.setattr(hub_errors, "time", SimpleNamespace(sleep=server.waits.append))
    monkeypatch.setattr("huggingface_hub.utils._http.time", SimpleNamespace(sleep=lambda _: None))
    yield server
    server.stop()


@pytest.fixture
def unaudited(monkeypatch):
    """For tests of the transfer alone, in which the audit would take most of the time."""
    passed = Audit(passed=True, items=0, findings=[], checks=[], skipped={})
    monkeypatch.setattr(run, "audit_release", lambda folder: passed)


def is_whole(files, release):
    manifest = json.loads(files["manifest.json"])
    return files[TEST] == (release / TEST).read_bytes() and all(
        bytes_digest(files[name]) == own for name, own in manifest["checksums"].items()
    )


def test_what_is_published_downloads_and_opens(hub, tmp_path):
    release = shutil.copytree(NEW, tmp_path / "release")
    (release / "notes.txt").write_text("mine")
    before = files_of(release)
    result = api.publish(release, REPO, tag="v1.0")
    repo = hub.repos[REPO]
    assert (len(repo.commits), repo.tags, result.commit) == (2, {"v1.0": repo.head}, repo.head)
    assert files_of(release) == before
    assert repo.files.keys() == before.keys() - {"notes.txt"} | {".gitattributes"}
    assert f'load_dataset("{REPO}")' in repo.files["README.md"].decode()
    copy = HfApi().snapshot_download(
        REPO, repo_type="dataset", revision="v1.0", cache_dir=tmp_path / "downloads"
    )
    assert is_whole(files_of(Path(copy)), NEW)
    opened = datasets.load_dataset(copy, cache_dir=tmp_path / "datasets")
    assert opened.num_rows == json.loads(before["manifest.json"])["splits"]
    assert api.publish(copy, REPO).added == []


def test_a_published_release_is_audited_by_its_hub_id(hub):
    api.publish(NEW, REPO)
    assert "checksum" in api.audit(REPO).checks
    hub.repos[REPO].commit(hub.repos[REPO].files | {"dimensions.json": b"{}"})
    assert api.audit(REPO).findings[0]["message"] == "dimensions.json differs from its checksum"


@pytest.mark.parametrize("fault", ["cut", 503])
def test_a_failure_in_mid_upload_leaves_the_old_release_and_a_retry_completes(
    hub, unaudited, fault
):
    api.publish(OLD, REPO)
    repo, stored = hub.repos[REPO], len(hub.storage)
    old, sent = dict(repo.commits), hub.asked.count("put")
    hub.faults["put"] = lambda count: fault if count > sent + 2 else None
    with pytest.raises(api.BenchloomError, match="failed 4 times") as failure:
        api.publish(NEW, REPO, tag="v2", force=True)
    assert failure.value.exit_code == 1
    assert "SIGNED" not in str(failure.value)
    assert (len(hub.storage), hub.waits) == (stored + 2, [2, 4, 8])
    assert (repo.commits, repo.tags) == (old, {})
    assert is_whole(repo.files, OLD)

    hub.faults.clear()
    hub.asked.clear()
    result = api.publish(NEW, REPO, tag="v2", force=True)
    assert is_whole(repo.files, NEW)
    assert (len(repo.commits), repo.tags) == (len(old) + 1, {"v2": repo.head})
    assert hub.asked.count("put") == sum(name.endswith(".parquet") for name in result.added) - 2


def test_stale_files_go_and_unrelated_ones_stay(hub, unaudited):
    api.publish(NEW, REPO)
    repo, orphan = hub.repos[REPO], "data/default/test-00007-of-00009.parquet"
    others = {"paper.pdf": b"%PDF", "data/raw/train-00000-of-00001.parquet": b"theirs"}
    repo.commit(repo.files | others | {orphan: b"left by hand"})
    result = api.publish(OLD, REPO, force=True)
    tables = [f"data/{n}/train-00000-of-00001.parquet" for n in ("checks", "held", "tool_bank")]
    assert result.deleted == sorted([orphan, *tables])
    assert repo.files.keys() == {*files_of(OLD), *others, ".gitattributes"}
    assert is_whole(repo.files, OLD)


def test_nothing_changed_makes_no_commit_but_can_be_tagged(hub, unaudited):
    first = api.publish(OLD, REPO)
    for _ in range(2):
        again = api.publish(OLD, REPO, tag="v1")
        assert (again.commit, again.added, again.deleted) == (first.commit, [], [])
    assert (hub.asked.count("commit"), hub.repos[REPO].tags) == (1, {"v1": first.commit})
    hub.asked.clear()
    with pytest.raises(api.InputError, match="v1 already names commit"):
        api.publish(NEW, REPO, tag="v1")
    assert not WRITES.intersection(hub.asked)


@pytest.mark.parametrize(
    ("route", "fault"),
    [
        ("commit", "lost"),
        ("commit", 502),
        ("commit", 429),
        ("tag", "lost"),
        ("create", "lost"),
        ("validate", 504),
        ("info", 500),
    ],
)
def test_a_passing_fault_costs_one_wait_and_no_second_commit(hub, unaudited, route, fault):
    hub.faults[route] = {1: fault}.get
    result = api.publish(OLD, REPO, tag="v1")
    repo = hub.repos[REPO]
    assert (len(repo.commits), repo.tags, hub.waits) == (2, {"v1": result.commit}, [2])
    assert TEST in result.added
    assert is_whole(repo.files, OLD)


def test_a_commit_of_someone_else_is_not_overwritten(hub, unaudited):
    repo = hub.add({})
    hub.faults["commit"] = lambda count: repo.commit(repo.files | {"README.md": b"theirs"})
    with pytest.raises(api.BenchloomError, match="someone changed"):
        api.publish(OLD, REPO)
    assert (repo.files["README.md"], TEST in repo.files) == (b"theirs", False)


def test_a_file_that_the_repository_ignores_is_noticed(hub, unaudited):
    hub.add({".gitignore": b"report.html\n"})
    with pytest.raises(api.BenchloomError, match=r"lacks this release's report\.html"):
        api.publish(OLD, REPO)


def test_private_never_goes_to_a_public_repository(hub, unaudited):
    hub.add({})
    with pytest.raises(api.InputError, match="is public"):
        api.publish(OLD, REPO, private=True)
    assert not WRITES.intersection(hub.asked)
    assert api.publish(OLD, "lab/new", private=True).private
    assert api.publish(OLD, "lab/new").private


def test_a_dry_run_writes_nothing_and_needs_no_token(hub, unaudited, monkeypatch):
    api.publish(OLD, REPO)
    hub.asked.clear()
    monkeypatch.delenv("HF_TOKEN")
    result = api.publish(NEW, REPO, dry_run=True, tag="v2", force=True)
    assert (result.added, result.deleted, result.commit) == (sorted(files_of(NEW)), [DEV], None)
    assert api.publish(OLD, "lab/none", dry_run=True).added == sorted(files_of(OLD))
    assert not WRITES.intersection(hub.asked)
    hub.faults["info"] = lambda count: "cut"
    assert "did not answer" in api.publish(OLD, REPO, dry_run=True).warnings[-1]


@pytest.mark.parametrize("offline", ["1", "0"])
def test_a_dry_run_with_no_network_says_what_it_could_not_compare(
    hub, project, monkeypatch, offline
):
    monkeypatch.setenv("HF_HUB_OFFLINE", offline)
    hub.faults["info"] = lambda count: "cut"
    done = project.run("publish", NEW, "--repo", REPO, "--dry-run", "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["compared"], result["added"]) == (
        0,
        False,
        sorted(files_of(NEW)),
    )
    assert "Not compared: which files differ" in done.stderr


def test_another_release_is_not_replaced(hub, unaudited, tmp_path):
    first = api.publish(OLD, REPO, out=tmp_path / "form")
    with pytest.raises(api.BenchloomError, match="holds the release 'suite'"):
        api.publish(NEW, REPO)
    with pytest.raises(api.InputError, match="holds the release 'suite'"):
        api.publish(NEW, "lab/new", out=tmp_path / "form")
    assert (hub.repos[REPO].head, list(hub.repos)) == (first.commit, [REPO])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("README.md", "has text that Benchloom did not write"),
        ("report.html", "came from no release"),
        ("data/default/test-old.parquet", "for a shard"),
    ],
)
def test_what_people_put_in_the_repository_is_not_erased_or_mixed_in(hub, unaudited, name, message):
    repo = hub.add({"README.md": b"---\nlicense: mit\n---\n"} | {name: b"ours"})
    with pytest.raises(api.BenchloomError, match=message):
        api.publish(OLD, REPO)
    assert (len(repo.commits), message in api.publish(OLD, REPO, force=True).warnings[-1]) == (
        1,
        True,
    )


def test_an_edit_of_the_card_on_the_hub_is_not_erased(hub, unaudited):
    hub.add({"README.md": b"---\nlicense: mit\n---\n"})
    api.publish(OLD, REPO)
    repo = hub.repos[REPO]
    repo.commit(repo.files | {"README.md": repo.files["README.md"] + b"Please cite us."})
    with pytest.raises(api.BenchloomError, match="has text that Benchloom did not write"):
        api.publish(OLD, REPO)


@pytest.mark.parametrize(
    ("token", "message"),
    [
        ("", "no token.*hf auth login"),
        ("hf_Revoked", "does not accept the token"),
        ("hf_Pasted é", "stray characters"),
        (READ_TOKEN, "no permission to write to lab/suite"),
    ],
)
def test_a_bad_token_is_explained_at_once_and_never_shown(
    hub, unaudited, monkeypatch, token, message
):
    monkeypatch.setenv("HF_TOKEN", token)
    with pytest.raises(api.InputError, match=message) as failure:
        api.publish(OLD, REPO)
    assert "hf_" not in str(failure.value)
    assert (failure.value.__context__, hub.waits, hub.repos) == (None, [], {})


def test_a_refusal_through_xet_is_not_taken_for_a_lost_connection(
    hub, unaudited, monkeypatch, tmp_path
):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_XET", False)
    monkeypatch.setenv("HF_XET_CACHE", str(tmp_path))
    hub.faults["xet"] = lambda count: 403
    with pytest.raises(api.InputError, match="no permission"):
        api.publish(OLD, REPO)
    assert ("xet" in hub.asked, hub.waits) == (True, [])


def test_a_stored_login_serves(hub, unaudited, monkeypatch, tmp_path):
    monkeypatch.delenv("HF_TOKEN")
    (tmp_path / "token").write_text(TOKEN)
    assert api.publish(OLD, REPO).commit == hub.repos[REPO].head


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"repo": "suite"}, "OWNER/NAME"),
        ({"repo": "datasets/lab/suite"}, "OWNER/NAME"),
        ({"repo": "lab/my suite"}, "OWNER/NAME"),
        ({"tag": "v 1"}, "cannot name a tag"),
        ({"tag": "main"}, "cannot name a tag"),
        ({"hide_answers": "tset"}, "Did you mean 'test'"),
        ({"hide_answers": ""}, "no split"),
        ({"without_media": ["nothing"]}, "no source 'nothing'"),
        ({"out": OLD / "form"}, "overlaps the release"),
        ({"out": NEW}, "would be lost"),
    ],
)
def test_wrong_usage_is_refused_before_the_hub_is_asked(hub, arguments, message):
    with pytest.raises(api.InputError, match=message):
        api.publish(OLD, **{"repo": REPO} | arguments)
    assert not hub.asked


def test_a_failed_audit_is_refused_unless_forced(hub, project):
    release = shutil.copytree(NEW, project.folder / "release")
    rows = pq.read_table(release / TEST)
    pq.write_table(pa.concat_tables([rows, rows[:1]]), release / TEST)
    refused = project.run("publish", release, "--repo", REPO, "--json")
    assert (refused.returncode, hub.asked) == (1, [])
    assert all(c in json.loads(refused.stdout)["error"] for c in ("checksum", "duplicate_id"))
    assert "duplicate_id" in api.publish(release, REPO, force=True).failed_checks
    files = hub.repos[REPO].files
    assert b"failed its audit" in files["README.md"]
    assert json.loads(files["manifest.json"])["audit"]["passed"] is False


def test_force_uploads_no_file_that_a_release_merely_links_to(hub, unaudited, tmp_path):
    release = shutil.copytree(OLD, tmp_path / "release")
    (tmp_path / "diary.txt").write_text("mine")
    (release / "report.html").unlink()
    (release / "report.html").symlink_to(tmp_path / "diary.txt")
    with pytest.raises(api.InputError, match="links to another file"):
        api.publish(release, REPO, force=True)
    assert not hub.asked


def test_a_forgotten_flag_does_not_reveal_answers_and_a_late_one_is_refused(hub, unaudited):
    api.publish(OLD, REPO)
    with pytest.raises(api.BenchloomError, match="its history will keep them"):
        api.publish(OLD, REPO, hide_answers="test")
    late = api.publish(OLD, REPO, hide_answers="test", force=True)
    assert "vectors.parquet" in late.deleted
    with pytest.raises(api.BenchloomError, match="withholds the answers of test"):
        api.publish(OLD, REPO)
    assert hub.repos[REPO].head == late.commit
