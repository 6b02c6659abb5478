"""One hash of all that decides what a player is shown and what its actions do."""

from functools import cache
from importlib.metadata import PackageNotFoundError, version

from ...core.hashing import digest
from ...core.source import ROOT

_FOLDERS = ("worlds", "core/drawing")
_LIBRARIES = ("pillow", "numpy", "mujoco", "gymnasium-robotics")


@cache
def environment_hash() -> str:
    files = (path for folder in _FOLDERS for path in (ROOT / folder).rglob("*.py"))
    # As text, so that the line ends of a checkout do not count.
    code = {path.relative_to(ROOT).as_posix(): path.read_text("utf-8") for path in files}
    return digest(code, list(map(_installed, _LIBRARIES)))[:12]


def _installed(library: str) -> str | None:
    try:
        return version(library)
    except PackageNotFoundError:
        return None
