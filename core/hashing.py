"""The one way in which content is fingerprinted."""

import hashlib
from pathlib import Path

from .compact_json import encoder

_canonical = encoder(spaced=False, ascii_only=True, sort_keys=True)


def digest(*values: object) -> str:
    """SHA-256 of JSON values, whatever the order of their keys."""
    return bytes_digest(_canonical(values).encode())


def bytes_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_digests(folder: Path) -> dict[str, str]:
    """The digest of every file below a folder, by relative path."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): file_digest(path) for path in files}


def derived_seed(*values: object) -> int:
    """A seed that differs for each use of the recipe's seed and fits a C int."""
    return int(digest(*values)[:7], 16)


def world_seed(*values: object) -> int:
    """48 bits: a million draws seldom repeat one, and JSON readers keep it exact."""
    return int(digest(*values)[:12], 16)
