"""What a user changed in a release, or put where the next one needs the name."""

from collections.abc import Iterable
from itertools import count
from pathlib import Path

from ...core.hashing import bytes_digest
from ...core.storage import store
from ...schemas.release import is_release, read_manifest


def user_files(release: Path, needed: Iterable[str] = ()) -> list[str]:
    """Tables are not compared: nobody edits them in place, and they may be very large."""
    listed = read_manifest(release).checksums if is_release(release) else {}

    def is_yours(name: str) -> bool:
        if name in listed and name.endswith(".parquet"):
            return False
        path = release / name
        return store.exists(path) and bytes_digest(store.read(path)) != listed.get(name)

    return [name for name in sorted({*listed, *needed}) if is_yours(name)]


def name_aside(release: Path, name: str) -> str:
    names = (f"{name}.yours{f'-{number}' * (number > 1)}" for number in count(1))
    return next(own for own in names if not store.exists(release / own))


def edit_notes(release: Path) -> list[str]:
    """To be taken before the release is replaced."""
    return [
        f"{name} had been edited, and is written anew; your version is {name_aside(release, name)}"
        for name in user_files(release)
    ]
