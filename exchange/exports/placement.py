"""Put exported files into a folder. Only what an earlier export wrote there is ever replaced."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, ValidationError

from ...core.errors import InputError
from ...core.files import write_text
from ...core.hashing import file_digest, folder_digests
from ...schemas.release import is_release

_RECORD = "benchloom-export.json"
_FORMAT = 1


class Record(BaseModel):
    format: int = _FORMAT
    to: str
    release: str
    checksums: dict[str, str]


@contextmanager
def exporting(out: Path, to: str, release: str) -> Iterator[Path]:
    """A folder to write in. If the block ends well and nothing is in the way, its files move."""
    if is_release(out) or (out.exists() and not out.is_dir()):
        kind = "release" if out.is_dir() else "file"
        raise InputError(f"{out} is a {kind}, so it was left as it is. Give `--out` a new folder.")
    earlier = _earlier_checksums(out)
    is_new = not out.exists()
    out.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix=".export-", dir=out) as work:
            yield Path(work)
            checksums = folder_digests(Path(work))
            _require_room(out, checksums, earlier)
            for name in earlier.keys() - checksums.keys():
                if _inside(out, name) and _holds(out / name, earlier[name]):
                    (out / name).unlink()
            for name in checksums:
                (out / name).parent.mkdir(parents=True, exist_ok=True)
                Path(work, name).replace(out / name)
        record = Record(to=to, release=release, checksums=checksums)
        write_text(out / _RECORD, record.model_dump_json(indent=2) + "\n")
    finally:
        if is_new and not any(out.iterdir()):
            out.rmdir()


def _earlier_checksums(out: Path) -> dict[str, str]:
    if not (path := out / _RECORD).exists():
        return {}
    try:
        record = Record.model_validate_json(path.read_bytes())
    except ValidationError:
        record = None
    if record is None or record.format > _FORMAT:
        raise InputError(f"{path} is damaged, or from a later version. Give `--out` a new folder.")
    return record.checksums


def _require_room(out: Path, checksums: dict[str, str], earlier: dict[str, str]) -> None:
    for name, checksum in checksums.items():
        path = out / name
        # The new content is there already if an export was interrupted.
        ours = not path.exists() or _holds(path, checksum, earlier.get(name, checksum))
        blocked = any((out / folder).is_file() for folder in Path(name).parents)
        if not _inside(out, name) or blocked or not ours:
            raise InputError(
                f"{path} would be overwritten, or lies behind a link or a file, and is not as an "
                "export left it. Nothing was changed. Move it, or give `--out` a new folder."
            )


def _inside(out: Path, name: str) -> bool:
    return (out / name).resolve().is_relative_to(out.resolve())


def _holds(path: Path, *checksums: str) -> bool:
    return path.is_file() and file_digest(path) in checksums
