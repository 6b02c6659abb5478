"""Inputs, cache and release on S3. Wiping the mirror stands for moving to another machine."""

import base64
import itertools
import json
import os
import shutil
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest
from support import ROOT, embedded_rows, files_of, picture, rows_of, table
from support.chat import endpoint
from support.store_server import SECRET, serving

from benchloom import api
from benchloom.core.errors import BenchloomError, InputError
from benchloom.core.hashing import bytes_digest, folder_digests
from benchloom.core.storage import locks, store
from benchloom.models.chat.costs import Cost
from benchloom.models.chat.messages import Reply
from benchloom.models.chat.reply_cache import ReplyCache, StoredReply
from benchloom.models.chat.spend_ledger import SpendLedger
from benchloom.pipelines.runtime.cache import Output, StageCache
from benchloom.schemas.source_recipe import Source
from benchloom.stages.release.placement import prepare, replacing
from benchloom.stages.sources.read import input_digests

STORED = ROOT / "tests/stored/releases/format-1"

VALUE = Output("value", object)


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("mirror")) as server:
        yield server


@pytest.fixture
def bucket(s3):
    yield s3.bucket()
    s3.meddle = lambda request: None


def wipe_mirror():
    shutil.rmtree(store.mirror())


def place(bucket, key, area="files"):
    return store.placed(Path(), f"{bucket.url}/{key}", area)


@pytest.mark.slow
def test_a_build_on_s3_gives_the_same_rows_and_another_machine_finds_its_work(bucket, project):
    rows = embedded_rows(4)
    cells = ["0.png", "../pictures/1.png", "2.png", base64.b64encode(picture(3)).decode()]
    project.write("in/tables/a.jsonl", [r | {"image": c} for r, c in zip(rows, cells, strict=True)])
    project.write("in/pictures/0.png", picture(0))
    project.write("in/pictures/1.PNG", picture(1))
    bucket.upload(project.folder / "in", "in")

    def source(root):
        return {"name": "a", "path": f"{root}/tables/*.jsonl", "media_root": f"{root}/pictures"}

    local = project.build(source("in")).release
    recipe = project.recipe(source(f"{bucket.url}/in"), cache=f"{bucket.url}/cache")
    result = api.build(recipe, Path(f"{bucket.url}/suite"))
    assert (result.release, result.reasons) == (f"{bucket.url}/suite", {"missing_media": 1})
    files = bucket.files("suite")
    assert all(files[name] == data for name, data in files_of(local).items() if "parquet" in name)
    assert not any(store.mirror().encode() in data for data in files.values())
    assert bucket.listing("cache/scratch") == []

    wipe_mirror()
    again = api.build(recipe, f"{bucket.url}/suite")
    assert [name for name, work in again.stages.items() if work["computed"]] == ["write"]
    assert bucket.files("suite") == files

    bucket.write("in/pictures/0.png", picture(9))
    bucket.write(next(iter(bucket.listing("cache/media"))), b"damaged")
    changed = api.build(recipe, project.folder / "next", overrides=[f"extends={result.release}"])
    kept = {row["source_id"]: row["images"][0]["bytes"] for row in rows_of(changed.release)}
    assert kept == {"q0": picture(9), "q1": picture(1), "q3": picture(3)}
    assert api.audit(result.release).name == "suite"
    assert api.diff(result.release, changed.release).counts["changed"] == 1
    assert len(table(changed.release)) == 4


def test_the_mirror_follows_the_store_and_nothing_leaves_it(bucket):
    source = Source(name="a", path=f"{bucket.url}/in")
    for key in ("in/a.csv", "in/b.csv", "in/../../../escaped.csv", "in/folder/"):
        bucket.write(key, b"question\none")
    before = input_digests(source, Path())
    assert list(before) == ["a.csv", "b.csv"]
    bucket.write("in/a.csv", b"question\ntwo")
    bucket.delete("in/b.csv")
    after = input_digests(source, Path())
    assert list(after) == ["a.csv"]
    assert after["a.csv"] != before["a.csv"]
    assert list(Path(store.mirror()).parent.rglob("escaped.csv")) == []
    assert os.stat(store.mirror()).st_mode & 0o077 == 0


def test_a_damaged_entry_is_never_used_and_is_made_again(bucket):
    cache = StageCache(place(bucket, "cache", "cache"))

    def run():
        return cache.run("stage", 1, lambda folder: VALUE.save(folder, 5))

    entry, _ = run()
    (key,) = (key for key in bucket.listing() if key.endswith("value.json"))
    bucket.write(key, b"6")
    assert run() == (entry, False)
    bucket.write(key, b"6")
    wipe_mirror()
    with pytest.raises(BenchloomError, match="damaged or changed"):
        VALUE.load(entry)
    assert (run(), run(), VALUE.load(entry)) == ((entry, False), (entry, True), 5)


def opened(bucket, folder, cap=None, run="run"):
    return closing(SpendLedger(place(bucket, "spend/a.sqlite", "cache"), run, cap, folder))


def test_machines_that_race_book_exactly_what_fits_and_a_kill_forgets_nothing(bucket, tmp_path):
    model, most = endpoint(concurrency=100), Cost(1, 1, 1.0)

    def spend(machine):
        with opened(bucket, tmp_path / machine, cap=12) as account:
            for calls in range(20):
                try:
                    while not (call := account.admit("test", model, "key", most).call):
                        pass
                except BenchloomError:
                    return calls
                account.settle(call, model, most, most)

    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(spend, "abc")) == 12
    with opened(bucket, tmp_path / "killed", run="next") as account:
        account.admit("test", model, "in flight", most)
        batch, _ = account.book_batch("test", model, [("key", most)])
        account.note_submitted(batch.label, "remote")
        sitting = account.sitting
    with opened(bucket, tmp_path / "restarted", run="last") as account:
        assert [account.summary()[name] for name in ("total_usd", "unconfirmed_usd")] == [14, 2]
        assert ([b.remote for b in account.open_batches(model)], account.sitting) == (
            ["remote"],
            sitting,
        )
        account.settle_batch(batch.label, {})
        account.end_sitting()
    for key in bucket.listing("spend/a.log"):
        bucket.delete(key)
    with opened(bucket, tmp_path / "later") as account:
        assert (account.summary()["total_usd"], account.open_batches(model)) == (13, [])


def test_a_booking_that_the_store_does_not_take_admits_no_call(s3, bucket, tmp_path):
    with opened(bucket, tmp_path) as account:
        s3.meddle = lambda request: request["REQUEST_METHOD"] == "PUT" and (500, "InternalError")
        with pytest.raises(BenchloomError, match="the store failed"):
            account.admit("test", endpoint(), "key", Cost(1, 1, 1.0))
        assert account.summary()["calls"] == 0


def test_a_reply_that_the_store_does_not_take_is_sent_once_it_is_back(s3, bucket):
    replies = ReplyCache(place(bucket, "replies", "cache"))
    paid = StoredReply(reply=Reply(stop="finished", text="paid for"), max_tokens=5, sitting="one")
    s3.meddle = lambda request: request["REQUEST_METHOD"] == "PUT" and (500, "InternalError")
    with pytest.raises(BenchloomError, match="the store failed"):
        replies.put("key", paid)
    s3.meddle = lambda request: None
    assert replies.get("key") == paid
    wipe_mirror()
    assert replies.get("key") == paid


def test_a_cache_that_is_copied_to_s3_keeps_its_replies_and_spend(bucket, tmp_path):
    folder = shutil.copytree(ROOT / "tests/stored/caches/format-1", tmp_path / "copy")
    bucket.upload(folder / "cache", "cache")
    local, moved = (
        api.build(folder / "recipe.yaml", dry_run=True, overrides=[f"cache={cache}"])
        for cache in ("cache", f"{bucket.url}/cache")
    )
    assert (moved.estimate, moved.spend) == (local.estimate, local.spend)
    assert moved.spend["total_usd"] > 0


def test_a_lease_keeps_others_out_until_it_is_no_longer_renewed(bucket, monkeypatch):
    monkeypatch.setattr(locks, "_LEASE_SECONDS", 2)
    monkeypatch.setattr(locks, "_RENEWALS", 0.001)
    lock, waits = place(bucket, "lock"), []
    with locks.holding(lock) as first, locks.holding(lock, lambda: waits.append(1)):
        assert waits
        with pytest.raises(BenchloomError, match="ran out"):
            first()
    assert not locks.is_held(lock)
    monkeypatch.setattr(locks, "_RENEWALS", 20)
    with locks.holding(lock):
        terms = bucket.read("lock")
        assert any(time.sleep(0.1) or bucket.read("lock") != terms for _ in range(600))


def put_release(out, version):
    """The least that counts as one, with a file that no other version has."""
    manifest = json.loads((STORED / "manifest.json").read_bytes())
    files = {"ledger.parquet": version, f"data/{version}": version}
    with replacing(out, "suite") as folder:
        (folder / "data").mkdir()
        for name, text in files.items():
            (folder / name).write_text(text)
        checksums = folder_digests(folder)
        (folder / "manifest.json").write_text(json.dumps(manifest | {"checksums": checksums}))


def whole_version(bucket):
    files = bucket.files("suite")
    listed = json.loads(files.pop("manifest.json"))["checksums"]
    assert files.pop("notes.md") == b"mine"
    assert {name: bytes_digest(data) for name, data in files.items()} == listed
    return files["ledger.parquet"].decode()


def test_a_release_is_old_or_new_after_a_stop_at_any_write(s3, bucket):
    out, outcomes = place(bucket, "suite"), []
    put_release(out, "old")
    bucket.write("suite/notes.md", b"mine")
    for allowed in itertools.count():
        writes = itertools.count()

        def stop(request, writes=writes, allowed=allowed):
            own = (
                request["REQUEST_METHOD"] in ("PUT", "DELETE")
                and "lock" not in request["PATH_INFO"]
            )
            return own and next(writes) >= allowed and (500, "InternalError")

        s3.meddle = stop
        with suppress(BenchloomError):
            put_release(out, f"new-{allowed}")
            break
        s3.meddle = lambda request: None
        if "suite/manifest.json" not in bucket.listing():
            with pytest.raises(InputError, match="is being replaced"):
                api.diff(f"{bucket.url}/suite", STORED)
            outcomes.append("refused")
        prepare(out, "suite")
        outcomes.append(whole_version(bucket).replace(f"-{allowed}", ""))
        assert bucket.listing(".suite.partial") == []
    assert set(outcomes) == {"old", "refused", "new"}


def test_two_builds_on_one_place_take_turns(bucket):
    out = place(bucket, "suite")
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(put_release, [out, out], "ab"))
    bucket.write("suite/notes.md", b"mine")
    assert whole_version(bucket) in "ab"


def without_conditions(request):
    for header in ("HTTP_IF_MATCH", "HTTP_IF_NONE_MATCH"):
        request.pop(header, None)


@pytest.mark.parametrize(
    ("meddle", "message"),
    [
        (without_conditions, "ignores or refuses conditional writes"),
        (lambda r: "HTTP_IF_NONE_MATCH" in r and (501, "NotImplemented"), "refuses conditional"),
        (lambda r: (403, "InvalidAccessKeyId"), "refused access .* AWS_ACCESS_KEY_ID"),
    ],
)
def test_a_store_that_will_not_do_is_refused(s3, bucket, project, meddle, message):
    s3.meddle = meddle
    with pytest.raises(InputError, match=message) as refusal:
        project.build("a.jsonl", cache=f"{bucket.url}/cache")
    assert SECRET not in str(refusal.value)


def test_wrong_addresses_and_settings_are_explained(bucket, project, monkeypatch):
    bucket.write("thesis/one.tex", b"mine")
    recipe = project.recipe({"name": "a", "path": f"{bucket.url}/suite/a.jsonl"})
    for out, message in {
        f"{bucket.url}/thesis": f"{bucket.url}/thesis exists and is not a Benchloom release",
        f"{bucket.url}/suite": "holds source 'a'",
        f"{bucket.url}/other": f"no data file or picture found at {bucket.url}/suite/a.jsonl",
        "s3://no-such-bucket/suite": "no such bucket",
        "s3://no-such-bucket": "a folder in the bucket",
        f"s3://id:{SECRET}@host/suite": r"^write a place on S3 as s3://BUCKET/KEY",
    }.items():
        with pytest.raises(InputError, match=message):
            api.build(recipe, out)
    with pytest.raises(InputError, match="needs a local path"):
        api.export(STORED, "jsonl", Path(f"{bucket.url}/export"))
    with socket.socket() as unheard, monkeypatch.context() as patch:
        unheard.bind(("127.0.0.1", 0))
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{unheard.getsockname()[1]}")
        with pytest.raises(BenchloomError, match="cannot be reached"):
            api.build(recipe, f"{bucket.url}/other")
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    with pytest.raises(InputError, match="no keys for the store"):
        api.build(recipe, f"{bucket.url}/other")
