"""Put a release in place whole, or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...core.errors import InputError, excerpt
from ...core.storage import store
from ...core.storage.locks import holding
from ...schemas.release import MANIFEST, is_release, read_manifest
from . import upload
from .upload import beside
from .user_files import name_aside, user_files


def require_replaceable(out: Path, name: str, *earlier: str) -> None:
    """Only a release of this name may be replaced, or one of these `earlier` names."""
    if (upload.is_occupied if store.is_mirrored(out) else _is_occupied)(out):
        raise InputError(
            f"{out} exists and is not a Benchloom release, so it was left as it is. "
            "Give `--out` a new or empty folder."
        )
    if is_release(out) and (there := read_manifest(out).name) not in (name, *earlier):
        raise InputError(
            f"{out} holds the release {excerpt(there)}, not {excerpt(name)}, so it was left "
            "as it is. Give `--out` another folder, or remove that one."
        )


def _is_occupied(out: Path) -> bool:
    if is_release(out):
        read_manifest(out)
        return False
    return out.exists() and (not out.is_dir() or any(out.iterdir()))


@contextmanager
def _locked(out: Path) -> Iterator[None]:
    """Hold the place, and first undo what a build that was killed here left."""
    out.parent.mkdir(parents=True, exist_ok=True)
    with holding(beside(out, "lock")):
        previous = beside(out, "previous")
        if previous.exists() and not out.exists():
            previous.rename(out)
        for leftover in (previous, beside(out, "partial")):
            if leftover.exists():
                shutil.rmtree(leftover)
        yield


def prepare(out: Path, *names: str) -> None:
    """Find out before a long build, not after it, that its release would have nowhere to go."""
    # No lock is left beside a folder that is refused. Where one lies, a swap may be under way.
    if not store.exists(beside(out, "lock")):
        require_replaceable(out, *names)
    with upload.locked(out) if store.is_mirrored(out) else _locked(out):
        require_replaceable(out, *names)


@contextmanager
def replacing(out: Path, *names: str) -> Iterator[Path]:
    """A folder to write in, which becomes `out` if the block ends well."""
    if store.is_mirrored(out):
        with upload.locked(out) as require_lock:
            require_replaceable(out, *names)
            with upload.uploading(out, require_lock) as folder:
                yield folder
        return
    partial, previous = beside(out, "partial"), beside(out, "previous")
    with _locked(out):
        require_replaceable(out, *names)
        partial.mkdir()
        try:
            yield partial
            if is_release(out):
                _carry_over(out, partial)
            _flush(partial)
            if out.exists():
                out.rename(previous)
            partial.rename(out)
        finally:
            if previous.exists() and not out.exists():
                previous.rename(out)
            shutil.rmtree(partial, ignore_errors=True)
        shutil.rmtree(previous, ignore_errors=True)


def _carry_over(old: Path, new: Path) -> None:
    """Keep what the user put into the old release, such as notes or a .git folder."""
    ours = {old / name for name in (MANIFEST, *read_manifest(old).checksums)}

    def replaced(folder: str, names: list[str]) -> list[str]:
        paths = (Path(folder, name) for name in names)
        return [p.name for p in paths if p in ours or (new / p.relative_to(old)).is_file()]

    for name in user_files(old, read_manifest(new).checksums):
        (new / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(old / name, new / name_aside(old, name))
    shutil.copytree(old, new, symlinks=True, ignore=replaced, dirs_exist_ok=True)


def _flush(folder: Path) -> None:
    for name in (MANIFEST, *read_manifest(folder).checksums):
        with (folder / name).open("rb+") as file:
            os.fsync(file.fileno())
