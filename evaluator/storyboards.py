"""Conversations as a page shows them, step by step and within a size."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import TypeVar

from PIL import Image

from ..core.media.pictures import scaled_jpeg

T = TypeVar("T")

MOST_BOARDS = 24
_MOST_BYTES = 3_000_000
_MOST_PANELS = 48
_SIDE = 320
_CHARACTERS = 400


@dataclass(frozen=True)
class Panel:
    """What the model was shown, as a JPEG or as text; what it replied; and what came of that."""

    label: str
    picture: bytes | None = None
    text: str = ""
    reply: str = ""
    result: str = ""
    failed: bool = False
    # What the step achieved.
    tag: str = ""


@dataclass(frozen=True)
class Storyboard:
    title: str
    verdict: str
    passed: bool
    task: str
    panels: Sequence[Panel]

    @property
    def size(self) -> int:
        """Of its part of a page, where a picture takes a third more."""
        return len(self.task) + sum(
            len(p.picture or b"") * 4 // 3 + len(p.text + p.reply + p.result) for p in self.panels
        )


@dataclass(frozen=True)
class Gallery:
    """A section of a page."""

    anchor: str
    title: str
    # What follows "A sample of N".
    note: str
    boards: Sequence[Storyboard]


def small_picture(image: Image.Image) -> bytes:
    return scaled_jpeg(image.copy(), _SIDE)


def shortened(text: str) -> str:
    """An answer stands at the end."""
    head, tail = _CHARACTERS // 4, 3 * _CHARACTERS // 4
    return text if len(text) <= _CHARACTERS else f"{text[:head]} [...] {text[-tail:]}"


def panels_of(count: int, panel: Callable[[int], Panel]) -> list[Panel]:
    """Of too many, the first and the last."""
    if count <= _MOST_PANELS:
        return [panel(at) for at in range(count)]
    half = _MOST_PANELS // 2
    gap = Panel(f"{count - 2 * half:,} steps are not shown")
    return [*map(panel, range(half)), gap, *map(panel, range(count - half, count))]


def in_turn(groups: Iterable[Iterable[T]]) -> list[T]:
    """The first of each group, then the second of each."""
    return [one for one in chain.from_iterable(zip_longest(*groups)) if one is not None]


def fitting(candidates: Sequence[Callable[[], Storyboard]]) -> list[Storyboard]:
    """Only the first few are drawn, and those are kept that the page has room for."""
    boards, room = [], _MOST_BYTES
    for draw in candidates[:MOST_BOARDS]:
        if (board := draw()).size <= room:
            boards.append(board)
            room -= board.size
    return boards
