"""One export in the making: its items, its folder, and what it could not carry."""

import io
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from PIL import Image

from ...core.files import write_text
from ...core.hashing import bytes_digest, digest
from ...core.pages import render
from ...schemas.release_reader import Entry, Release

_NAME_CHARACTERS = 40


@dataclass(frozen=True)
class Job:
    release: Release
    # Empty at first.
    folder: Path
    media_root: Path | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        """The release's, fit for a file name, a command and an identifier."""
        return _identifier(self.release.manifest.name) or "benchmark"

    @cached_property
    def splits(self) -> dict[str, list[Entry]]:
        """Those that have items."""
        return {split: self.release.only([split]).entries for split in self.release.splits}

    def note(self, count: int, what: str) -> None:
        if count:
            self.warnings.append(f"{count:,} of {len(self.release.entries):,} items {what}")

    def store_picture(self, data: bytes) -> str:
        """Its path. Items that share a picture share the file."""
        name = f"images/{bytes_digest(data)[:24]}.{picture_suffix(data)}"
        if not (path := self.folder / name).exists():
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(data)
        return name

    def write_readme(self, form: str, parts: dict[str, int], **values: object) -> int:
        """`parts` has the number of items of each task or file. Returns their sum."""
        items = sum(parts.values())
        text = render(
            "export.md",
            form=form,
            manifest=self.release.manifest,
            items=items,
            parts=parts,
            notes=self.warnings,
            **values,
        )
        write_text(self.folder / "README.md", text)
        return items


def split_name(split: str) -> str:
    """Fit for a file name, a command and an identifier, and distinct for distinct splits."""
    name = _identifier(split)
    return name if name == split else f"{name or 'split'}_{digest(split)[:6]}"


def picture_suffix(data: bytes) -> str:
    form = str(Image.open(io.BytesIO(data)).format).lower()
    return "jpg" if form in ("jpeg", "mpo") else form


def _identifier(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", text.lower())[:_NAME_CHARACTERS].strip("_")
