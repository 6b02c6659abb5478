"""Phrases that single out one object: the user's, and those of a generated scene."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import NamedTuple

from pydantic import AliasChoices, Field, TypeAdapter

from ...core.drawing.scenes import GREENERY, Thing, mistakable
from ...core.errors import InputError, excerpt
from .coco import AnnotatedPhoto, Annotation, Coco, Record
from .documents import json_file, read_document

_WHAT = "a JSON list of objects with `ann_id` and `sentences`"
# In a scene's units: how far apart two things must be for one to be clearly left of the other.
_APART = 24
_CLEARLY_NEARER = 1.7


class _Sentence(Record):
    sent: str = Field(validation_alias=AliasChoices("sent", "raw"))


class _Reference(Record):
    ann_id: str
    image_id: str | None = None
    sentences: list[_Sentence | str]


class Referral(NamedTuple):
    photo: AnnotatedPhoto
    target: Annotation
    phrase: str


def referrals(coco: Coco, file: str | None) -> list[Referral]:
    return _referrals(coco, json_file(file, _WHAT) if file else None)


@lru_cache(maxsize=8)
def _referrals(coco: Coco, file: tuple[Path, int] | None) -> list[Referral]:
    listed = _listed(coco, file[0]) if file else {}
    found = []
    for photo in coco.photos:
        own = {
            (one.id, " ".join(phrase.casefold().split())): Referral(photo, one, phrase)
            for one in photo.objects
            for phrase in (
                *([one.phrases] if isinstance(one.phrases, str) else one.phrases),
                *listed.get(one.id, ()),
            )
        }
        # A phrase that was given to two objects singles out neither.
        uses = Counter(words for _, words in own)
        found += [one for (_, words), one in own.items() if uses[words] == 1]
    return [one for one in found if not one.target.iscrowd]


def _listed(coco: Coco, path: Path) -> dict[str, list[str]]:
    listed: dict[str, list[str]] = defaultdict(list)
    for row, one in enumerate(read_document(path, TypeAdapter(list[_Reference]), _WHAT), 1):
        if (image := coco.image_ids.get(one.ann_id)) is None or one.image_id not in (None, image):
            raise InputError(
                f"{path}, entry {row}: the COCO file has no annotation {excerpt(one.ann_id)} in "
                "that photograph. Name the file that these phrases were written for."
            )
        listed[one.ann_id] += [
            line if isinstance(line, str) else line.sent for line in one.sentences
        ]
    return listed


def describe(things: list[Thing], count: int, rng: Random) -> tuple[str, int] | None:
    """A phrase for one of the first `count` things, which are of one kind, and its index."""
    alike, others = things[:count], things[count:]
    ways = _by_colour(alike), _by_place(alike), _by_neighbour(alike, others)
    found = [phrases for phrases in map(list, ways) if phrases]
    return rng.choice(rng.choice(found)) if found else None


def _centre(thing: Thing) -> tuple[float, float]:
    left, top, right, bottom = thing.box
    return (left + right) / 2, (top + bottom) / 2


def _by_colour(alike: list[Thing]) -> Iterator[tuple[str, int]]:
    colours = Counter(thing.colour for thing in alike)
    for at, thing in enumerate(alike):
        if thing.colour and colours[thing.colour] == 1:
            yield f"the {thing.colour} {thing.kind}", at


def _by_place(alike: list[Thing]) -> Iterator[tuple[str, int]]:
    kind = alike[0].kind
    for axis, sign, side in ((0, 1, "left"), (0, -1, "right"), (1, 1, "top"), (1, -1, "bottom")):
        ranked = sorted((sign * _centre(thing)[axis], at) for at, thing in enumerate(alike))
        clear = [far - near >= _APART for (near, _), (far, _) in pairwise(ranked)]
        if clear[0]:
            yield f"the {kind} nearest the {side} edge", ranked[0][1]
        if axis == 0 and len(clear) > 1 and clear[0] and clear[1]:
            yield f"the second {kind} from the {side}", ranked[1][1]


def _by_neighbour(alike: list[Thing], others: list[Thing]) -> Iterator[tuple[str, int]]:
    for landmark in others:
        same = sum(other.kind in mistakable(landmark.kind) for other in others)
        if same > 1 or landmark.kind in GREENERY:
            continue
        away = [math.dist(_centre(thing), _centre(landmark)) for thing in alike]
        nearest, second = sorted(away)[:2]
        if second >= _CLEARLY_NEARER * nearest:
            yield f"the {alike[0].kind} nearest the {landmark.kind}", away.index(nearest)
