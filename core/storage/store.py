"""Paths that may lie on S3, which stages see as ordinary paths.

`s3://bucket/key` has one place in a mirror folder, the same on every machine. The store is the
truth and the mirror a copy, which may be wiped between builds. On any other path, these functions
use the disk or do nothing.
"""

import glob
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Literal, TypeVar

from filelock import BaseFileLock, FileLock

from ..errors import InputError
from ..files import replacing_file
from ..hashing import digest
from .bucket import CONNECTIONS, Object, Version

T = TypeVar("T")
R = TypeVar("R")

MIRROR_VARIABLE = "BENCHLOOM_MIRROR"
# Lies in a release while its files are being replaced.
UNFINISHED = ".benchloom-unfinished"

# A Path turns the two slashes into one.
_URL = re.compile(r"s3://?", re.IGNORECASE)
_BUCKET = re.compile(r"[A-Za-z0-9][\w.-]{1,254}", re.ASCII)
_LONGEST_KEY = 1024


def mirror() -> str:
    return _mirror_in(os.environ.get(MIRROR_VARIABLE) or "/var/tmp")


@cache
def _mirror_in(parent: str) -> str:
    return os.path.join(os.path.realpath(parent), "benchloom-s3")


def is_url(written: str | Path) -> bool:
    return bool(_URL.match(str(written)))


def is_mirrored(path: str | Path) -> bool:
    return str(path).startswith(mirror() + os.sep)


def placed(base: Path, written: str | Path, area: Literal["files", "cache"] = "files") -> Path:
    """Nothing is fetched. The cache lies apart, so that fetching a folder never disturbs it."""
    if not is_url(written):
        return base / os.path.expanduser(written)
    bucket, *parts = _URL.sub("", str(written), count=1).split("/")
    if not _BUCKET.fullmatch(bucket) or ".." in parts:
        raise InputError("write a place on S3 as s3://BUCKET/KEY, with no keys and no '..' in it.")
    return own_folder(area).joinpath(bucket, *parts)


def fetched(base: Path, written: str | Path) -> Path:
    """With the file, the folder or the glob's matches brought up to date."""
    pull(path := placed(base, written))
    if is_mirrored(path) and (path / UNFINISHED).exists():
        raise InputError(
            f"{shown(path)} is being replaced, or its build was stopped just then. Wait for that "
            "build, or run it again."
        )
    return path


def shown(text: str | Path) -> str:
    """With each path in the mirror written as its address."""
    return re.sub(re.escape(mirror()) + "/(files|cache)/", "s3://", str(text))


def own_folder(name: str) -> Path:
    """The mirror holds private data in a place that all users may write to."""
    (root := Path(mirror())).mkdir(0o700, parents=True, exist_ok=True)
    if root.is_symlink() or root.stat().st_uid != os.getuid():
        raise InputError(f"{root} is not this user's. Set {MIRROR_VARIABLE} to another folder.")
    (root / name).mkdir(exist_ok=True)
    return root / name


def object_at(path: str | Path) -> Object | None:
    if not (is_mirrored(path) and is_mirrored(normal := os.path.normpath(path))):
        return None
    _, bucket, key = [*normal[len(mirror()) + 1 :].split("/", 2), "", ""][:3]
    # A dataset's cell may hold anything.
    usable = not re.search("[\0\ud800-\udfff]", key) and len(key.encode()) <= _LONGEST_KEY
    return Object(bucket, key) if usable and _BUCKET.fullmatch(bucket) else None


def overlapped(work: Callable[[T], R], jobs: Iterable[T], at: str | Path) -> list[R]:
    """Several at a time if they wait for the store."""
    if not is_mirrored(at):
        return list(map(work, jobs))
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        return list(pool.map(work, jobs))


def read(path: Path) -> bytes:
    return found.read()[0] if (found := object_at(path)) else path.read_bytes()


def write(path: Path, data: bytes) -> None:
    """Whole or not at all."""
    if found := object_at(path):
        found.write(data)
    else:
        with replacing_file(path) as partial:
            partial.write_bytes(data)


def exists(path: Path) -> bool:
    """Of a file."""
    return bool(found.version()) if (found := object_at(path)) else path.is_file()


def has_files(folder: Path) -> bool:
    return any(found.below()) if (found := object_at(folder)) else any(folder.glob("*"))


def names(folder: Path) -> list[str]:
    """Of the files directly in it."""
    found = object_at(folder)
    return found.names() if found else [path.name for path in folder.glob("*") if path.is_file()]


def delete(path: Path) -> None:
    if found := object_at(path):
        found.delete()
    path.unlink(missing_ok=True)


def delete_folder(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if found := object_at(folder):
        overlapped(delete, [folder / name for name, _ in found.below()], folder)


def pull(path: Path) -> None:
    """A file, a folder or a glob."""
    if is_mirrored(path) and not pull_file(path):
        fixed = Path(*takewhile(lambda part: not glob.has_magic(part), path.parts))
        pull_folder(path)
        if fixed != path and not path.is_dir():
            pull_folder(fixed, str(path.relative_to(fixed)).replace("**/", "*"))


def pull_file(path: str | Path) -> bool:
    """Whether the store has it."""
    if not (found := object_at(path)):
        return False
    if version := found.key and found.version():
        _refresh(Path(path), version)
    elif os.path.isfile(path):
        Path(path).unlink(missing_ok=True)
    return bool(version)


def pull_files(paths: Iterable[str | Path]) -> None:
    if mirrored := set(filter(is_mirrored, paths)):
        overlapped(pull_file, mirrored, next(iter(mirrored)))


def pull_folder(folder: Path, pattern: str = "*") -> None:
    """In `pattern`, a star also matches slashes."""
    if not (found := object_at(folder)):
        return
    with _guard(folder):
        wanted = {folder / name: own for name, own in found.below() if fnmatchcase(name, pattern)}
        for path in [path for path in folder.rglob("*") if path not in wanted and path.is_file()]:
            if fnmatchcase(str(path.relative_to(folder)), pattern):
                path.unlink(missing_ok=True)
        overlapped(lambda path: _refresh(path, wanted[path]), wanted, folder)


def push_file(source: Path, path: Path) -> None:
    """Send a file that is then to be moved to `path`, or that lies there."""
    if found := object_at(path):
        _stamp(source, found.upload(source))


def push_folder(source: Path, folder: Path, last: str) -> None:
    """Move a folder to the store and into the mirror, in place of what was there."""
    found = object_at(folder)
    assert found
    files = {path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()}
    with _guard(folder):
        overlapped(delete, [folder / n for n, _ in found.below() if n not in files], folder)
        overlapped(lambda name: push_file(source / name, folder / name), files - {last}, folder)
        push_file(source / last, folder / last)
        shutil.rmtree(folder, ignore_errors=True)
        source.rename(folder)


def _guard(folder: Path) -> BaseFileLock:
    """Against the other workers of this machine."""
    return FileLock(own_folder("locks") / digest(str(folder))[:3])


def _time_of(tag: str) -> int:
    """A copy's time of change stands for its object's tag, so a copy that is edited is stale."""
    return int(digest(tag)[:15], 16)


def _stamp(path: Path, tag: str) -> None:
    os.utime(path, ns=(path.stat().st_atime_ns, _time_of(tag)))


def _refresh(path: Path, version: Version) -> None:
    with suppress(OSError):
        stat = path.stat()
        if stat.st_size == version.size and stat.st_mtime_ns == _time_of(version.tag):
            return
    found = object_at(path)
    assert found
    with tempfile.TemporaryDirectory(dir=own_folder("partial")) as work:
        try:
            found.download(copy := Path(work, "copy"), version.size)
        except FileNotFoundError:
            path.unlink(missing_ok=True)
            return
        _stamp(copy, version.tag)
        # It may have been a folder.
        shutil.rmtree(path, ignore_errors=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        copy.replace(path)
