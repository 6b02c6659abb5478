from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._arguments import explained, optional_path, release_path
from ._display import Displayed


@dataclass(frozen=True, kw_only=True, repr=False)
class PublishResult(Displayed):
    repo: str
    url: str
    # The commit that holds the release, which is not new if no file is added or deleted.
    commit: str | None
    tag: str | None
    private: bool
    dry_run: bool
    added: list[str]
    deleted: list[str]
    unchanged: list[str]
    # Of the added files, in bytes.
    size: int
    failed_checks: list[str]
    hidden: list[str]
    without_media: list[str]
    # The private data that was found and left out, and the fields of `meta` that are published.
    withheld: list[str]
    fields: list[str]
    # False after a dry run that could not reach the repository.
    compared: bool
    out: Path | None
    warnings: list[str]

    def _headline(self) -> str:
        return f"{self.repo}{', a dry run' * self.dry_run}: {len(self.added):,} files added"

    def _rows(self) -> list[dict[str, Any]]:
        changes = ("added", "deleted", "unchanged")
        return [{"file": file, "change": own} for own in changes for file in getattr(self, own)]


@explained()
def publish(
    release: str | Path,
    repo: str,
    *,
    tag: str | None = None,
    private: bool = False,
    force: bool = False,
    dry_run: bool = False,
    hide_answers: str | Sequence[str] = (),
    without_media: bool | str | Sequence[str] = False,
    keep: str | Sequence[str] = (),
    without_fields: str | Sequence[str] = (),
    out: str | Path | None = None,
    on_progress: Callable[[str, int, int], None] | None = None,
) -> PublishResult:
    """Upload a release to the Hugging Face Hub in one commit, if it passes its audit."""
    from ..publish.run import Request, publish_release

    request = Request(
        release=release_path(release),
        repo=repo.strip(),
        tag=tag,
        private=private,
        force=force,
        dry_run=dry_run,
        hide_answers=_names(hide_answers),
        without_media=without_media if isinstance(without_media, bool) else _names(without_media),
        keep=_names(keep),
        without_fields=_names(without_fields),
        out=optional_path(out),
    )
    return PublishResult(**publish_release(request, on_progress or (lambda *_: None)))


def _names(written: str | Sequence[str]) -> list[str]:
    values = [written] if isinstance(written, str) else written
    return [name.strip() for value in values for name in value.split(",")]
