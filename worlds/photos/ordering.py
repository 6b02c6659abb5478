"""Worlds in which shuffled pieces are put in order."""

import math
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, ClassVar, TypeVar

from PIL import Image
from pydantic import Field, field_validator

from ...core.drawing.lettering import letter
from ...schemas.section import Count
from ..actions import Action, InvalidActionError
from ..assets import AssetSettings
from ..payloads import Payload, Permutation, Several, Whole
from .base import PhotoWorld, Pictured

TILE = 224
_LABEL, _GAP = 36, 8


class Shuffled(Pictured):
    # For each slot, the slot where its piece belongs. Both count from 0.
    order: tuple[int, ...] = Field(min_length=2, max_length=36)

    @field_validator("order")
    @classmethod
    def _each_once(cls, order: tuple[int, ...]) -> tuple[int, ...]:
        if sorted(order) != list(range(len(order))):
            raise ValueError("each piece is there once")
        return order


class OrderSettings(AssetSettings):
    # The least swaps that a start needs.
    min_swaps: Count = 1


class RowSettings(OrderSettings):
    pieces: int = Field(ge=2, le=8)
    # One row of tiles, which leaves each about 60 pixels wide in what a model is sent.
    strip: bool = False


C = TypeVar("C", bound=OrderSettings)
S = TypeVar("S", bound=Shuffled)


def _swaps(order: Sequence[int], rng: Random | None = None) -> list[tuple[int, int]]:
    """The fewest. Each fills a slot with its own piece: from the left, or with `rng` at random."""
    pieces, swaps = list(order), []
    slots = range(len(pieces))
    for slot in rng.sample(slots, len(slots)) if rng else slots:
        if (other := pieces.index(slot)) != slot:
            pieces[slot], pieces[other] = slot, pieces[slot]
            swaps.append((slot, other))
    return swaps


class OrderWorld(PhotoWorld[C, S]):
    strategies = ("reorder", "swap")
    # The number that the player gives the first slot.
    first: ClassVar[int] = 1
    swaps_at_random: ClassVar[bool] = False

    def _shuffled(self, count: int, rng: Random) -> tuple[int, ...] | None:
        order = tuple(rng.sample(range(count), count))
        return order if len(_swaps(order)) >= self.settings.min_swaps else None

    def _names(self, state: S) -> Sequence[Any]:
        """What `swap` calls each slot."""
        return range(1, len(state.order) + 1)

    def _slot(self, state: S) -> Payload:
        return Whole(1, len(state.order))

    def functions(self, state: S) -> Mapping[str, Payload]:
        return {
            "swap": Several(self._slot(state), self._slot(state)),
            "reorder": Permutation(self.first, self.first + len(state.order) - 1),
        }

    def apply(self, state: S, action: Action) -> S:
        order = list(state.order)
        if action.name == "reorder":
            order = [order[slot - self.first] for slot in action.payload]
        else:
            one, other = map(self._names(state).index, action.payload)
            if one == other:
                raise InvalidActionError("A swap needs two different slots.")
            order[one], order[other] = order[other], order[one]
        return state.model_copy(update={"order": tuple(order)})

    def distance(self, state: S) -> float:
        return len(_swaps(state.order))

    def solved(self, state: S) -> bool:
        return not self.distance(state)

    def plan(self, state: S, strategy: str, rng: Random) -> list[Action]:
        if strategy == "swap":
            names = self._names(state)
            swaps = _swaps(state.order, rng if self.swaps_at_random else None)
            return [Action("swap", (names[one], names[other])) for one, other in swaps]
        sources = [state.order.index(slot) + self.first for slot in range(len(state.order))]
        return [] if self.solved(state) else [Action("reorder", sources)]

    def detour(self, state: S, upcoming: Action | None, rng: Random) -> list[Action]:
        return [Action("swap", tuple(rng.sample(self._names(state), 2)))] * 2


def row_actions(count: int, piece: str) -> str:
    example = [2, *range(3, count + 1), 1]
    return (
        "Actions:\n"
        f"- ('swap', (i, j)) exchanges the {piece}s in slots i and j, each from 1 to {count}.\n"
        f"- ('reorder', p) moves all at once. p lists each number from 1 to {count} once, and "
        f"slot i receives the {piece} that is now in the slot that p names in place i.\n"
        "- ('stop', 'stop') ends the episode.\n\n"
        f"For example, ('reorder', {example}) brings the {piece} in slot 2 to slot 1, and sends "
        "the one in slot 1 to the end. The numbers stay with the slots."
    )


def tiled(pictures: Sequence[Image.Image], titles: Sequence[str], strip: bool) -> Image.Image:
    """In reading order, each under its title."""
    columns = len(pictures) if strip else math.ceil(math.sqrt(len(pictures)))
    width, height = pictures[0].width + _GAP, pictures[0].height + _LABEL
    rows = math.ceil(len(pictures) / columns)
    image = Image.new("RGB", (columns * width + _GAP, rows * height + _GAP), "white")
    for at, (picture, title) in enumerate(zip(pictures, titles, strict=True)):
        left, top = _GAP + at % columns * width, at // columns * height
        image.paste(picture, (left, top + _LABEL))
        letter(image, title, (left + picture.width / 2, top + _LABEL / 2 + 2), 28)
    return image
