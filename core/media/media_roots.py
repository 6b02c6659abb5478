"""The folders that media may be read from. A dataset must not reach the user's other files."""

import os
from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError


class Confinement:
    def __init__(self, folders: Iterable[str | Path]) -> None:
        real = [Path(os.path.realpath(folder)) for folder in folders]
        # The Hub's cache keeps a repository as links into its own store and a shared one.
        repositories = [
            part.parent
            for folder in real
            for part in (folder, *folder.parents)
            if part.name == "snapshots" and part.parent.name.startswith("datasets--")
        ]
        real += [place / "blobs" for own in repositories for place in (own, own.parent)]
        self._starts = tuple(os.path.join(folder, "") for folder in real)

    def holds(self, path: str | Path) -> bool:
        """With links resolved."""
        return os.path.realpath(path).startswith(self._starts)


def require_inside(paths: Iterable[Path], folder: Path) -> None:
    confinement = Confinement([folder])
    for path in paths:
        if not confinement.holds(path):
            raise InputError(
                f"{path} is a link to {os.path.realpath(path)}, outside {folder}, so it was not "
                "read. Replace the link with a copy, or name the folder that holds the files."
            )


def is_home_or_above(folder: str | Path) -> bool:
    return Path(os.path.realpath(Path.home())).is_relative_to(os.path.realpath(folder))
