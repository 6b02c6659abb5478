from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..schemas.errors import InputError
from ._arguments import explained, optional_path


@dataclass(frozen=True, kw_only=True)
class ReviewResult:
    decisions: Path
    # Of the release's items, those `accepted`, `rejected`, and doubtful and still `waiting`.
    counts: dict[str, int]
    warnings: list[str] = field(default_factory=list)


def review(
    release: str | Path,
    decisions: str | Path | None = None,
    *,
    port: int = 0,
    on_ready: Callable[[str], None] = print,
) -> ReviewResult:
    """Serve the review page until it is finished or interrupted. `on_ready` gets its address."""
    from ..stages.review.queue import Queue
    from ..stages.review.server import ReviewServer

    with explained():
        queue = Queue(Path(release).expanduser(), optional_path(decisions))
    try:
        server = ReviewServer(queue, port)
    except (OSError, OverflowError) as error:
        raise InputError(f"--port {port}: {error}. Give another, or leave it out.") from None
    with server, suppress(KeyboardInterrupt):
        on_ready(server.url)
        server.serve_forever(0.1)
    return ReviewResult(decisions=queue.path, counts=queue.counts())
