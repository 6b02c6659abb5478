"""Put a release on S3, where no two objects change at once.

It is uploaded beside its place first. Once its manifest is there, it will replace the old release:
if this build is killed, the next one to that place finishes the move.
"""

import json
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ...core.errors import InputError
from ...core.storage import store
from ...core.storage.locks import holding
from ...schemas.release import MANIFEST, is_release, read_manifest
from .user_files import name_aside, user_files


def beside(out: Path, role: str) -> Path:
    return out.with_name(f".{out.name}.{role}")


def is_occupied(out: Path) -> bool:
    """By something other than a release. Fetches the manifest, if there is one."""
    if not ((found := store.object_at(out)) and found.key):
        raise InputError(f"{store.shown(out)}: give `--out` a folder in the bucket.")
    filled = store.exists(out) or store.has_files(out)
    return filled and not store.exists(out / store.UNFINISHED) and _files_of(out) is None


@contextmanager
def locked(out: Path) -> Iterator[Callable[[], None]]:
    with holding(beside(out, "lock")) as require_lock:
        _finish(out, require_lock)
        yield require_lock


@contextmanager
def uploading(out: Path, require_lock: Callable[[], None]) -> Iterator[Path]:
    staged = beside(out, "partial")
    with tempfile.TemporaryDirectory(dir=store.own_folder("partial")) as work:
        yield (folder := Path(work))
        files = read_manifest(folder).checksums
        for name in user_files(out, files) if _files_of(out) else ():
            _copy(out / name, out / name_aside(out, name))

        def send(name: str) -> None:
            require_lock()
            store.push_file(folder / name, staged / name)

        store.overlapped(send, files, out)
        send(MANIFEST)
    _finish(out, require_lock)


def _finish(out: Path, require_lock: Callable[[], None]) -> None:
    staged, mark = beside(out, "partial"), out / store.UNFINISHED

    def move(name: str) -> None:
        require_lock()
        _copy(staged / name, out / name)

    if (files := _files_of(staged)) is not None:
        if not store.exists(mark):
            store.write(mark, json.dumps(_files_of(out) or []).encode())
        store.delete(out / MANIFEST)
        store.overlapped(move, files, out)
        stale = set(json.loads(store.read(mark))).difference(files)
        there = store.object_at(out)
        assert there
        store.overlapped(store.delete, [out / n for n, _ in there.below() if n in stale], out)
        move(MANIFEST)
        store.delete(mark)
        store.delete(staged / MANIFEST)
    store.delete_folder(staged)


def _files_of(release: Path) -> list[str] | None:
    store.pull_file(release / MANIFEST)
    return list(read_manifest(release).checksums) if is_release(release) else None


def _copy(source: Path, target: Path) -> None:
    origin, copy = store.object_at(source), store.object_at(target)
    assert origin
    assert copy
    copy.copy_from(origin)
