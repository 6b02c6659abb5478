"""The user's pictures that tasks are drafted from."""

import math
from pathlib import Path

from ...core.errors import InputError
from ...core.hashing import digest
from ...core.media.media_roots import require_inside
from ...schemas.agent_tasks.recipe import Traces
from ..formats.files import PICTURE_SUFFIXES, absolute, printable


def chosen_pictures(settings: Traces, base: Path, seed: int) -> list[tuple[str, Path]]:
    """Enough for `tasks` drafts. Raising that keeps the earlier choice, which is paid for."""
    given = absolute(base, str(settings.pictures))
    root, paths = (given, given.rglob("*")) if given.is_dir() else (given.parent, iter([given]))
    files = {
        printable(relative.as_posix()): path
        for path in paths
        if path.suffix.lower() in PICTURE_SUFFIXES and path.is_file()
        for relative in [path.relative_to(root)]
        if not any(part.startswith((".", "__MACOSX")) for part in relative.parts)
    }
    if not files:
        raise InputError(
            f"traces.pictures: no picture at {given}. Give a folder of JPEG, PNG or such files, "
            "relative to the recipe."
        )
    if given.is_dir():
        require_inside(files.values(), root)
    wanted = math.ceil(settings.tasks / settings.per_picture)
    names = sorted(files, key=lambda name: digest(seed, name))[:wanted]
    return [(name, files[name]) for name in sorted(names)]
