"""Count the objects of one category in a photograph."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from random import Random
from typing import Annotated, ClassVar, Self

import numpy as np
from PIL import Image
from pydantic import Field, model_validator

from ...core.drawing.lettering import letter
from ...core.drawing.scenes import compose, extras, kinds_at, mistakable
from ...core.errors import InputError
from ...schemas.section import Count
from ..actions import UNDO, Action, InvalidActionError
from ..assets import AssetSettings
from ..payloads import Payload, Real, Several, Whole, Word
from ..world import Asset, Settings
from .base import PhotoWorld, Pictured
from .coco import AnnotatedPhoto, Coco, read_coco
from .documents import Phrase, users_phrase
from .embedded import Mask, Picture, opened, packed
from .masks import LEAST_PIXELS, SIDE, Spot, dotted, object_mask, spot
from .photo_files import Photo, read_photo

# Two masks that share more of their union are one object, labelled twice.
_MOST_OVERLAP = 0.8


class Counted(Pictured):
    photo: Picture
    category: Phrase
    # The centroid of each object, from left to right.
    objects: tuple[Spot, ...] = Field(min_length=1)
    dots: tuple[Spot, ...] = ()
    guess: int | None = Field(default=None, ge=0)


class CountSettings(AssetSettings):
    min_count: Count
    max_count: Annotated[Count, Field(le=60)]

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min_count > self.max_count:
            raise ValueError("min_count is above max_count")
        return self


@lru_cache(maxsize=8)
def _questions(coco: Coco, least: int, most: int) -> list[tuple[AnnotatedPhoto, str]]:
    return [
        (photo, category)
        for photo in coco.photos
        for category, count in sorted(Counter(one.category_id for one in photo.objects).items())
        if least <= count <= most and category not in photo.partial
    ]


def _counted(photo: Photo, category: str, masks: list[Mask]) -> Counted | None:
    pixels = [np.flatnonzero(mask) for mask in masks]
    if min(map(len, pixels)) < LEAST_PIXELS:
        return None
    for at, own in enumerate(pixels):
        for mask, other in zip(masks[:at], pixels, strict=False):
            shared = np.count_nonzero(mask.ravel()[own])
            if shared > _MOST_OVERLAP * (len(own) + len(other) - shared):
                return None
    size = photo.image.size
    places = sorted(spot((own % size[0]).mean(), (own // size[0]).mean(), size) for own in pixels)
    return Counted(
        asset=photo.asset, photo=packed(photo.image), category=category, objects=tuple(places)
    )


class Counting(PhotoWorld[CountSettings, Counted]):
    state_type = Counted
    presets: ClassVar[Mapping[str, Settings]] = {
        "easy": CountSettings(min_count=2, max_count=20),
        "hard": CountSettings(min_count=5, max_count=30, max_steps=30),
    }
    # Marking every object takes too many steps at the highest counts, which must still be drawn.
    strategies = ("guess_only", "mark_all")
    fixed_size = False

    def draw(self, rng: Random) -> Counted | None:
        least, most = self.settings.min_count, self.settings.max_count
        if self.settings.assets is None:
            return self._generated(rng.randint(least, most), rng)
        coco = read_coco(self.settings)
        if not (questions := _questions(coco, least, most)):
            raise InputError(
                f"no photograph in this share of {self.settings.assets} has {least} to {most} "
                "objects of a fully labelled category. Add some, or change `min_count`."
            )

        def read(question: tuple[AnnotatedPhoto, str]) -> Counted | None:
            annotated, category = question
            photo = read_photo(annotated.file, SIDE)
            size = photo.image.size
            masks = [object_mask(one, annotated.size, size) for one in annotated.of(category)]
            return _counted(photo, users_phrase(coco.categories[category], "category"), masks)

        return self._pick(rng, questions, lambda question: question[0].file.path, read)

    def _generated(self, count: int, rng: Random) -> Counted | None:
        kind = rng.choice(kinds_at("land", "sky"))
        scene = compose(rng, [kind] * count, extras(rng, 9, 3, without=mistakable(kind)))
        return _counted(
            Photo(scene.picture(SIDE), Asset(id=scene.id)), kind, scene.masks(count, SIDE)
        )

    def functions(self, state: Counted) -> Mapping[str, Payload]:
        return {
            "mark": Several(Real(0, 1), Real(0, 1)),
            "undo": Word(UNDO.payload),
            "guess": Whole(0, self.settings.max_count),
        }

    def apply(self, state: Counted, action: Action) -> Counted:
        if action.name == "guess":
            return state.model_copy(update={"guess": action.payload})
        if action.name == "mark":
            return state.model_copy(update={"dots": (*state.dots, action.payload)})
        if not state.dots:
            raise InvalidActionError("There is no dot to erase.")
        return state.model_copy(update={"dots": state.dots[:-1]})

    def distance(self, state: Counted) -> float:
        """No guess is further off than any guess."""
        if state.guess is None:
            return self.settings.max_count + 1
        return abs(state.guess - len(state.objects))

    def solved(self, state: Counted) -> bool:
        return state.guess == len(state.objects)

    def fewest(self, state: Counted) -> int:
        return int(not self.solved(state))

    def plan(self, state: Counted, strategy: str, rng: Random) -> list[Action]:
        unmarked = [one for one in state.objects if one not in state.dots]
        marks = [Action("mark", one) for one in unmarked] if strategy == "mark_all" else []
        return [*marks, Action("guess", len(state.objects))]

    def detour(self, state: Counted, upcoming: Action | None, rng: Random) -> list[Action]:
        return [Action("mark", self.functions(state)["mark"].sample(rng)), UNDO]

    def render(self, state: Counted) -> Image.Image:
        image = dotted(opened(state.photo), state.dots)
        # Without it, a player who keeps no history could not know that it has guessed.
        if state.guess is not None:
            image.paste((0, 0, 0), (0, 0, 28, 20))
            letter(image, str(state.guess), (14, 10), 18, (255, 255, 255))
        return image

    def instruction(self, state: Counted, as_text: bool) -> str:
        return (
            f"Count every object of this kind in the picture: {state.category}\n"
            "Record the count, then stop. You win if the last count that you recorded is exact.\n\n"
            "Actions:\n"
            "- ('mark', (x, y)) draws a red dot to help you keep track; dots are not scored. x "
            "runs from 0 at the left to 1 at the right, and y from 0 at the top to 1 at the "
            "bottom.\n"
            "- ('undo', 'undo') erases the last dot.\n"
            f"- ('guess', n) records the count n, from 0 to {self.settings.max_count}. It then "
            "shows in the top left corner.\n"
            "- ('stop', 'stop') ends the episode.\n\n"
            "For example, ('mark', (0.5, 0.25)) puts a dot above the middle, and ('guess', 1) "
            "records one object."
        )
