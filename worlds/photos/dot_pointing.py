"""Put a dot on the object that a phrase names."""

from collections.abc import Mapping
from functools import lru_cache
from random import Random
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import Field, model_validator
from scipy.ndimage import distance_transform_edt

from ...core.drawing.scenes import compose, extras, kinds_at, mistakable
from ...core.errors import InputError
from ...schemas.section import Text
from ...schemas.simulated.key import ONLY
from ..actions import Action
from ..assets import AssetSettings
from ..payloads import Payload, Real, Several
from ..world import Asset, Settings
from .base import PhotoWorld, Pictured
from .coco import read_coco
from .documents import Phrase, users_phrase
from .embedded import Mask, Picture, opened, opened_mask, packed, packed_mask
from .masks import LEAST_PIXELS, SIDE, Spot, dotted, object_mask, pixel, spot
from .photo_files import Photo, read_photo
from .phrases import Referral, describe, referrals

_MARKS = 3


class Pointed(Pictured):
    photo: Picture
    phrase: Phrase
    # Where a dot wins.
    mask: Picture
    dot: Spot | None = None

    @model_validator(mode="after")
    def _fitting(self) -> Self:
        if opened(self.mask).size != opened(self.photo).size or not len(_pixels(self.mask)):
            raise ValueError("the mask is empty, or not of the photograph's size")
        return self


class PointSettings(AssetSettings):
    # A RefCOCO-style JSON file, beside any `phrases` in the annotations.
    phrases: Text | None = Field(default=None, exclude=True)
    # Any object of the named one's category wins.
    any_of_category: bool = False

    @model_validator(mode="after")
    def _with_objects(self) -> Self:
        if self.phrases and not self.assets:
            raise ValueError("`phrases` needs `assets`, the COCO file that it refers to")
        return self


@lru_cache(maxsize=16)
def _pixels(mask: bytes) -> NDArray[np.intp]:
    """Columns and rows."""
    return np.argwhere(opened_mask(mask))[:, ::-1]


@lru_cache(maxsize=16)
def _deepest(mask: bytes) -> NDArray[np.intp]:
    """The centroid of a bent object may lie outside it. The picture's edge counts as outside."""
    (left, top), (right, bottom) = _pixels(mask).min(axis=0), _pixels(mask).max(axis=0)
    depth = distance_transform_edt(np.pad(opened_mask(mask)[top : bottom + 1, left : right + 1], 1))
    row, column = np.unravel_index(depth.argmax(), depth.shape)
    return np.array([left + column - 1, top + row - 1])


def _pointed(photo: Photo, phrase: str, target: Mask, others: list[Mask]) -> Pointed | None:
    if target.sum() < LEAST_PIXELS:
        return None
    mask = packed_mask(np.logical_or.reduce([target, *others]))
    return Pointed(asset=photo.asset, photo=packed(photo.image), phrase=phrase, mask=mask)


class DotPointing(PhotoWorld[PointSettings, Pointed]):
    state_type = Pointed
    presets: ClassVar[Mapping[str, Settings]] = {ONLY: PointSettings()}
    strategies = ("approach",)
    fixed_size = False

    def draw(self, rng: Random) -> Pointed | None:
        if self.settings.assets is None:
            return self._generated(rng)
        if not (found := referrals(read_coco(self.settings), self.settings.phrases)):
            raise InputError(
                f"no object in this share of {self.settings.assets} has a phrase of its own. Give "
                "its annotations `phrases`, or set `phrases` to a RefCOCO-style JSON file."
            )
        return self._pick(rng, found, lambda one: one.photo.file.path, self._read)

    def _read(self, referral: Referral) -> Pointed | None:
        annotated, target, phrase = referral
        photo = read_photo(annotated.file, SIDE)
        alike = annotated.of(target.category_id) if self.settings.any_of_category else []
        own, *others = (
            object_mask(one, annotated.size, photo.image.size) for one in (target, *alike)
        )
        return _pointed(photo, users_phrase(phrase, "phrase"), own, others)

    def _generated(self, rng: Random) -> Pointed | None:
        kind, count = rng.choice(kinds_at("land", "sky")), rng.randint(2, 4)
        scene = compose(rng, [kind] * count, extras(rng, 7, 2, without=mistakable(kind)), 1.35)
        if (described := describe(scene.things, count, rng)) is None:
            return None
        phrase, at = described
        masks = scene.masks(count, SIDE)
        others = masks if self.settings.any_of_category else []
        return _pointed(Photo(scene.picture(SIDE), Asset(id=scene.id)), phrase, masks[at], others)

    def functions(self, state: Pointed) -> Mapping[str, Payload]:
        return {"mark": Several(Real(0, 1), Real(0, 1))}

    def apply(self, state: Pointed, action: Action) -> Pointed:
        return state.model_copy(update={"dot": action.payload})

    def distance(self, state: Pointed) -> float:
        """In pixels. No dot is further off than any dot."""
        size = opened(state.photo).size
        if state.dot is None:
            return sum(size)
        return float(np.hypot(*(_pixels(state.mask) - pixel(state.dot, size)).T).min())

    def solved(self, state: Pointed) -> bool:
        return self.distance(state) == 0

    def fewest(self, state: Pointed) -> int:
        return int(not self.solved(state))

    def plan(self, state: Pointed, strategy: str, rng: Random) -> list[Action]:
        pixels, size = _pixels(state.mask), opened(state.photo).size
        line = np.linspace(pixels[rng.randrange(len(pixels))], _deepest(state.mask), _MARKS)
        return [Action("mark", spot(column, row, size)) for column, row in line]

    def detour(self, state: Pointed, upcoming: Action | None, rng: Random) -> list[Action]:
        """A stray dot, which the next mark replaces."""
        stray = Action("mark", self.functions(state)["mark"].sample(rng))
        return [stray] if upcoming else [stray, Action("mark", state.dot)]

    def render(self, state: Pointed) -> Image.Image:
        return dotted(opened(state.photo), (state.dot,) if state.dot else ())

    def instruction(self, state: Pointed, as_text: bool) -> str:
        goal = "it, or on another of its kind" if self.settings.any_of_category else "it"
        return (
            f"Find this object in the picture: {state.phrase}\n"
            f"Put a dot on it, then stop. You win if the dot's centre then lies on {goal}.\n\n"
            "Actions:\n"
            "- ('mark', (x, y)) puts the red dot there, and removes the one before. x runs from 0 "
            "at the left to 1 at the right, and y from 0 at the top to 1 at the bottom.\n"
            "- ('stop', 'stop') ends the episode.\n\n"
            "For example, ('mark', (0.5, 0.25)) puts the dot above the middle."
        )
