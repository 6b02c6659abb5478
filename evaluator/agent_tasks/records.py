"""What scoring makes of a trace."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

Rules = Literal["strict", "upstream"]
Failure = Literal[
    "no_visual_tool",
    "no_search",
    "bad_query",
    "wrong_region",
    "invalid_call",
    "redundant_loop",
    "misread",
]


@dataclass(frozen=True, slots=True)
class Mark:
    """The verdict on a checkpoint."""

    id: str
    axis: str
    # None where it needs a judge, or a picture, that is not at hand.
    passed: bool | None
    # The place among the trace's events of the one that met it.
    event: int | None = None
    # What it adds to V-tool and to V-true; None for nothing.
    tool: bool | None = None
    true: bool | None = None


@dataclass(frozen=True, slots=True)
class TraceResult:
    correct: bool
    marks: tuple[Mark, ...]
    # Shares. None with no checkpoint or constraint to go by.
    s: float | None
    v: float | None
    order: float | None
    calls: int
    reference_calls: int
    penalty: float
    failures: tuple[Failure, ...] = ()
    crashed: bool = False

    @property
    def overthink(self) -> float:
        return overthink(self.calls, self.reference_calls)

    @property
    def unjudged(self) -> int:
        return sum(mark.passed is None for mark in self.marks)

    @property
    def base(self) -> float | None:
        axes = [share for share in (self.s, self.v) if share is not None]
        return fmean(axes) if axes else None if self.unjudged else 0.0

    @property
    def pqs(self) -> float | None:
        return None if (base := self.base) is None else base * (1 - self.penalty)


def overthink(calls: float, reference_calls: float) -> float:
    return max(0, calls - reference_calls) / (reference_calls + 1)


def share(verdicts: Sequence[float | None]) -> float | None:
    known = [float(verdict) for verdict in verdicts if verdict is not None]
    return fmean(known) if known else None
