from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._arguments import explained, release_path
from ._display import Displayed


@dataclass(frozen=True, kw_only=True, repr=False)
class DiffResult(Displayed):
    # Each one's name, folder, manifest hash and number of items.
    old: dict[str, Any]
    new: dict[str, Any]
    # Whether the new release was built on this very old one.
    extends: bool
    counts: dict[str, int]
    added: list[dict[str, Any]]
    removed: list[dict[str, Any]]
    changed: list[dict[str, Any]]
    # The same in every field, under another id.
    renamed: list[dict[str, Any]]
    dimensions: dict[str, Any]
    sources: dict[str, Any]
    recipe: dict[str, dict[str, Any]]
    warnings: list[str]

    def _headline(self) -> str:
        return ", ".join(f"{count:,} {change}" for change, count in self.counts.items())

    def _rows(self) -> list[dict[str, Any]]:
        changes = ("added", "removed", "changed", "renamed")
        return [{"change": change} | item for change in changes for item in getattr(self, change)]


@explained()
def diff(old: str | Path, new: str | Path) -> DiffResult:
    """List the items that were added, removed and changed between two releases."""
    from ..stages.versions.difference import release_difference

    return DiffResult(**release_difference(release_path(old), release_path(new)))
