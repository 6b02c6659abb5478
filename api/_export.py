from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._arguments import explained, local_path, optional_path, release_path
from ._display import Displayed


@dataclass(frozen=True, kw_only=True, repr=False)
class ExportResult(Displayed):
    format: str
    out: Path
    items: int
    warnings: list[str]

    def _headline(self) -> str:
        return f"{self.items:,} items as {self.format}, in {self.out}"

    def _rows(self) -> list[dict[str, Any]]:
        return [{"format": self.format, "out": str(self.out), "items": self.items}]


@explained()
def export(
    release: str | Path,
    to: str,
    out: str | Path,
    *,
    split: str | None = None,
    media_root: str | Path | None = None,
) -> ExportResult:
    """Write a release in another tool's format."""
    from ..exchange.exports.formats import export_release

    root = optional_path(media_root)
    written = export_release(release_path(release), to, local_path(out), split, root)
    return ExportResult(**written)
