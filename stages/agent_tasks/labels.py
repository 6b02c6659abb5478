"""Labels that hide a cue, and the calls that expose it."""

import math
from dataclasses import dataclass
from functools import cache
from random import Random

from PIL import Image, ImageDraw, ImageFont, ImageOps

from ...schemas.agent_tasks.key import Call, Evidence
from ...schemas.agent_tasks.recipe import Cue
from .props import SCALE, Holder

PixelBox = tuple[int, int, int, int]
UNREADABLE = "?"
STAMP_SIZE = (128, 96)
_PAPER, _INK, _STRIPE, _BLOT = (250, 248, 240), (20, 20, 28), (222, 120, 60), (40, 50, 130)
# Capitals of 9 and 29 pixels, which an agent's view of the scene shrinks to two fifths.
_SMALL_PRINT, _LARGE_PRINT = 13, 41
# What is left of the light in the dark, and so what brings it back.
_DARKNESS = 18
_CROP_MARGIN, _ZOOM = 0.1, 4


@dataclass(frozen=True)
class Card:
    """A label as it would be read: upright and lit."""

    picture: Image.Image
    cue: PixelBox
    text: str | None


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def code_card(code: str, large: bool) -> Card:
    size, font = (226, 82) if large else (136, 80), _font(_LARGE_PRINT if large else _SMALL_PRINT)
    pen = ImageDraw.Draw(picture := Image.new("RGB", size, _PAPER))
    pen.rectangle((0, 0, size[0], 10), _STRIPE)
    # A blot has no digit under it to be recovered.
    before, hidden, after = code.partition(UNREADABLE)
    spaced = before + "0" * len(hidden)
    x, foot = round((size[0] - font.getlength(spaced + after)) / 2), 61 if large else 37
    pen.text((x, foot), before, _INK, font, "ls")
    pen.text((x + font.getlength(spaced), foot), after, _INK, font, "ls")
    left, top, right, bottom = map(round, pen.textbbox((x, foot), spaced + after, font, "ls"))
    if hidden:
        start, end = x + font.getlength(before), x + font.getlength(spaced)
        pen.ellipse((start, top - 1, end - 1, bottom), _BLOT)
    if not large:
        bars = Random(code)
        for bar in range(20, size[0] - 20, 6):
            pen.rectangle((bar, 54, bar + bars.randrange(4), 70), _INK)
    margin = 8 if large else 4
    return Card(picture, (left - margin, top - margin, right + margin, bottom + margin), code)


def stamp_card(stamp: Image.Image) -> Card:
    picture = ImageOps.expand(stamp.resize(STAMP_SIZE, Image.Resampling.LANCZOS), 8, _PAPER)
    return Card(picture, (8, 8, picture.width - 8, picture.height - 8), None)


@dataclass(frozen=True)
class Label:
    """A card in its place in the scene."""

    cue: Cue
    box: PixelBox
    evidence: Evidence

    def calls(self, size: tuple[int, int], close: bool, first_result: int) -> list[Call]:
        """What exposes it. `first_result` is the index that the next picture will have."""
        calls = [crop_call(self.box, size, "Look closely at the label.")] if close else []
        shown = {"image_index": first_result if close else 0}
        if self.cue == "dark":
            calls.append(brighten_call(shown["image_index"], _DARKNESS))
        return calls + upright_calls(self.evidence, shown["image_index"])


def attach(scene: Image.Image, holder: Holder, card: Card, cue: Cue, rng: Random) -> Label:
    picture, turn = card.picture, rng.choice((90, 180, 270)) if cue == "rotated" else 0
    ImageDraw.Draw(marked := Image.new("L", picture.size)).rectangle(card.cue, 255)
    if cue == "dark":
        picture = picture.point(lambda level: round(level / _DARKNESS))
    if cue == "mirrored":
        picture, marked = ImageOps.mirror(picture), ImageOps.mirror(marked)
    picture, marked = (own.rotate(-turn, expand=True) for own in (picture, marked))
    left = round(holder.x * SCALE - picture.width / 2) + rng.randint(-4, 4)
    top = round(holder.y * SCALE - picture.height / 2) + rng.randint(-4, 4)
    box = (left, top, left + picture.width, top + picture.height)
    rim = (left - 4, top - 4, box[2] + 3, box[3] + 3)
    ImageDraw.Draw(scene).rounded_rectangle(
        rim, 5, (150, 150, 156) if cue == "dark" else (60, 58, 60)
    )
    scene.paste(picture, box[:2])
    x1, y1, x2, y2 = marked.getbbox() or card.cue
    region = (left + x1, top + y1, left + x2, top + y2)
    evidence = Evidence(box=region, mirrored=cue == "mirrored", turn=turn, text=card.text)
    return Label(cue, box, evidence)


def crop_call(box: PixelBox, size: tuple[int, int], intent: str) -> Call:
    margin = _CROP_MARGIN * max(box[2] - box[0], box[3] - box[1])
    near = [max(0, math.floor(1000 * (box[at] - margin) / size[at])) for at in (0, 1)]
    far = [min(1000, math.ceil(1000 * (box[at + 2] + margin) / size[at])) for at in (0, 1)]
    zoom = max(1, min(_ZOOM, int(1024 / (12 * margin))))
    arguments = {"image_index": 0, "bbox_2d": near + far, "zoom_scale": zoom}
    return Call(tool="crop", arguments=arguments, intent=intent)


def brighten_call(index: int, factor: float) -> Call:
    arguments = {"image_index": index, "brightness": factor}
    return Call(tool="enhance", arguments=arguments, intent="It is too dark to read; brighten it.")


def upright_calls(evidence: Evidence, index: int) -> list[Call]:
    """`index` is that of the last picture, so each result has the next."""
    calls = []
    if evidence.mirrored:
        arguments = {"image_index": index, "direction": "horizontal"}
        calls.append(Call(tool="flip", arguments=arguments, intent="It is mirrored; flip it."))
    if evidence.turn:
        arguments = {"image_index": index + len(calls), "angle": evidence.turn}
        calls.append(Call(tool="rotate", arguments=arguments, intent="Turn it upright."))
    return calls
