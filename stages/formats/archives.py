"""Read members of zip and tar archives. A member's name is never used as a path to write to."""

import errno
import lzma
import posixpath
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO

from ...core import limits
from ...core.errors import InputError

ARCHIVE_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2")

Member = tuple[Path, str]


def _spelling(name: str) -> str:
    """`./a/b.MP4` and `a/b.mp4` are one name."""
    stem, suffix = posixpath.splitext(posixpath.normpath(name.replace("\\", "/")))
    return stem + suffix.lower()


@contextmanager
def _readable(path: Path) -> Iterator[None]:
    try:
        yield
    except (
        zipfile.BadZipFile,
        tarfile.TarError,
        zlib.error,
        lzma.LZMAError,
        EOFError,
        RuntimeError,
        ValueError,
        OSError,
    ) as error:
        # Decompressors give no number, and a damaged offset is an invalid argument.
        if getattr(error, "errno", None) not in (None, errno.EINVAL):
            raise
        cause = str(error).partition("\n")[0].rstrip(":")
        raise InputError(
            f"{path.name}: not a whole, unlocked archive ({cause}). Fetch it again."
        ) from None


def _sizes(path: Path) -> Iterator[tuple[str | None, int]]:
    """What is no file has no name here, but takes time to pass over all the same."""
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            yield from ((m.filename, m.file_size) for m in zipped.infolist() if not m.is_dir())
    else:
        # Not as a stream, which would hold all that a block of bzip2 unpacks to: gigabytes.
        with tarfile.open(path) as tar:
            yield from ((m.name if m.isfile() else None, m.size) for m in tar)


def member_names(path: Path) -> list[str]:
    room = limits.unpacked_bytes(path.stat().st_size)
    names = []
    with _readable(path):
        for name, size in _sizes(path):
            room -= size + limits.ENTRY_BYTES
            if room < 0:
                raise InputError(
                    f"{path.name} unpacks to over {limits.ARCHIVE_EXPANSION} times its size. "
                    "If you trust it, unpack it yourself and remove it from the source."
                )
            if name and "__MACOSX" not in name:
                names.append(name)
    return names


def open_members(path: Path, names: Collection[str]) -> Iterator[tuple[str, IO[bytes]]]:
    """In one pass, which is all that a compressed tar allows."""
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            for name in sorted(names):
                with zipped.open(name) as file:
                    yield name, file
    else:
        with tarfile.open(path) as tar:
            for member in tar:
                if member.name in names and member.isfile() and (own := tar.extractfile(member)):
                    yield member.name, own


class Archives:
    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = paths

    @cached_property
    def _indexes(self) -> list[dict[str, list[Member]]]:
        """By name; then by name with the archive's stem in front, or without the top folder."""
        exact: dict[str, list[Member]] = defaultdict(list)
        near: dict[str, list[Member]] = defaultdict(list)
        for path in self.paths:
            for name in dict.fromkeys(member_names(path)):
                plain = _spelling(name)
                exact[plain].append((path, name))
                near[f"{path.name.partition('.')[0]}/{plain}"].append((path, name))
                near[plain.partition("/")[2]].append((path, name))
        return [exact, near]

    def find(self, path: Path, reference: str) -> Member | None:
        """The member that would lie at `path` if unpacked; else the one named `reference`."""
        for index in self._indexes:
            found = [
                member
                for folder in {archive.parent for archive in self.paths}
                if path.is_relative_to(folder)
                for member in index.get(_spelling(path.relative_to(folder).as_posix()), ())
                if member[0].parent == folder
            ] or index.get(_spelling(reference), [])
            if len(found) > 1:
                places = " and ".join(f"{archive.name}:{name}" for archive, name in found[:2])
                raise InputError(f"'{reference}' may be {places}. Name one archive in `archives`.")
            if found:
                return found[0]
        return None

    def named(self, name: str) -> Member | None:
        """A table that was packed with its media."""
        return next(iter(self._indexes[0].get(name, ())), None)

    def unpack(
        self, members: Collection[Member], store: Callable[[IO[bytes]], str]
    ) -> dict[Member, str]:
        """What `store` makes of each member's content."""
        stored = {}
        for path in dict.fromkeys(archive for archive, _ in members):
            names = {name for archive, name in members if archive == path}
            with _readable(path):
                for name, file in open_members(path, names):
                    stored[path, name] = store(file)
        return stored
