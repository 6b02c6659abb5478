"""How workers tell the process that started them about progress, failure and the result.

Beam returns no values and wraps exceptions differently on each runner, so these travel in a file.
"""

import json
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from ..schemas.errors import BenchloomError

# Called with a stage's name, its work done and its work known so far.
OnProgress = Callable[[str, int, int], None]

_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Journal:
    path: Path

    def write(self, event: str, **details: object) -> None:
        with self.path.open("ab", buffering=0) as file:
            file.write(json.dumps({"event": event, **details}).encode() + b"\n")

    def fail(self, error: BenchloomError) -> None:
        self.write("failure", exit_code=error.exit_code, message=str(error))
        self.path.with_suffix(".failed").touch()

    @property
    def failed(self) -> bool:
        return self.path.with_suffix(".failed").exists()

    def presence(self) -> BaseFileLock:
        """Held by the process that follows the journal, for as long as it lives."""
        return FileLock(self.path.with_suffix(".lock"))

    @property
    def abandoned(self) -> bool:
        try:
            with self.presence().acquire(blocking=False):
                return True
        except Timeout:
            return False


@dataclass
class Observed:
    planned: Counter[str] = field(default_factory=Counter)
    computed: Counter[str] = field(default_factory=Counter)
    cached: Counter[str] = field(default_factory=Counter)
    failure: dict[str, Any] | None = None
    result: dict[str, Any] | None = None
    spend: dict[str, Any] = field(default_factory=dict)
    # About this run alone, and so not in the release.
    warnings: list[str] = field(default_factory=list)

    def take(self, event: dict[str, Any], on_progress: OnProgress | None) -> None:
        kind = event.pop("event")
        if kind == "failure":
            self.failure = self.failure or event
        elif kind == "warning":
            self.warnings.append(event["text"])
        elif kind == "result":
            self.result = event
        else:
            stage = event["stage"]
            getattr(self, kind)[stage] += event["amount"]
            if on_progress:
                on_progress(stage, self.computed[stage] + self.cached[stage], self.planned[stage])


@contextmanager
def following(journal: Journal, on_progress: OnProgress | None) -> Iterator[Observed]:
    observed, finished = Observed(), threading.Event()
    journal.path.touch()

    def follow() -> None:
        with journal.path.open("rb") as file:
            pending, last = b"", False
            while not last:
                last = finished.wait(_POLL_SECONDS)
                *lines, pending = (pending + file.read()).split(b"\n")
                for line in lines:
                    observed.take(json.loads(line), on_progress)

    thread = threading.Thread(target=follow, daemon=True)
    thread.start()
    try:
        with journal.presence():
            yield observed
    finally:
        finished.set()
        thread.join()
