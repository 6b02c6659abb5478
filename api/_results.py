from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True, kw_only=True)
class ScoreResult:
    release: str
    release_items: int
    # The splits that were scored, the limit if it left any item out, and the items that remain.
    split: str
    limit: int | None
    items: int
    # The verdict on the release, as in its manifest.
    audit: dict[str, Any]
    # By name, in the order of their `rank`; then those that have none.
    models: dict[str, dict[str, Any]]
    comparisons: list[dict[str, Any]]
    parser: int
    judge: str | None
    # The file whose code scored in the parser's place.
    scorer: str | None
    # For a release with scenes of tool use; `match` for recognition, `ceiling` with a detector.
    task: str | None = None
    match: str | None = None
    ceiling: dict[str, Any] | None = None
    # For a release with tasks for agents.
    rules: str | None = None
    warnings: list[str]
    # Why the figures cannot be used. With any, the command exits with 1.
    errors: list[str]
    page: Path | None
    spend: dict[str, Any]
