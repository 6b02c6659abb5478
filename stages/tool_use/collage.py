"""Scatter pictures of tools on a work surface. Nothing here knows which tools are targets."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from ...core.media.boxes import Box
from .tool_pictures import Part, cut_out

# Work surfaces for collages. The light on them is even, so that no place is favoured.
Size = tuple[int, int]
_WOODS = ((205, 170, 125), (222, 196, 156), (188, 152, 112))
_MATS = ((112, 165, 135), (128, 163, 186))
SIZE = (1280, 960)
# One size however crowded the scene is; otherwise size would tell the share of targets.
_LENGTH, _AREA = 330, 36_000
# The tool fills only part of a photograph that was not cut out.
_PRINT_LENGTH = 400
_SCALES = (0.8, 1.15)
# Some tools are laid on others, and the rest keep clear while there is room.
_PILED_SHARE = 0.2
_PLACES_TRIED = 60
_SHRINK = 0.9
_MOST_SHRINKS = 8
_MARGIN = 6
_SHADOW_OFFSET = (4, 6)


def surface(size: Size, random: np.random.Generator) -> Image.Image:
    return (_planks, _planks, _mat, _concrete)[random.integers(4)](size, random)


def _noise(size: Size, cells: Size, random: np.random.Generator) -> NDArray[np.float32]:
    coarse = Image.fromarray(random.standard_normal(cells[::-1], np.float32))
    return np.asarray(coarse.resize(size, Image.Resampling.BILINEAR))


def _tinted(colour: tuple[int, ...], shade: NDArray[np.floating]) -> Image.Image:
    channels = (np.clip(level + shade, 0, 255).astype(np.uint8) for level in colour)
    return Image.merge("RGB", [Image.fromarray(channel) for channel in channels])


def _planks(size: Size, random: np.random.Generator) -> Image.Image:
    width, height = size
    pitch, offset = int(random.integers(170, 300)), int(random.integers(170))
    rows = np.arange(height) + offset
    tones = random.normal(0, 6, rows[-1] // pitch + 1)[rows // pitch] - 45 * (rows % pitch < 3)
    grain = 5 * _noise(size, (6, height // 4), random) + 2 * _noise(
        size, (width // 30, height), random
    )
    return _tinted(_WOODS[random.integers(len(_WOODS))], grain + tones[:, None].astype(np.float32))


def _mat(size: Size, random: np.random.Generator) -> Image.Image:
    colour = _MATS[random.integers(len(_MATS))]
    image = _tinted(colour, 2 * _noise(size, (size[0] // 4, size[1] // 4), random))
    pen, line = ImageDraw.Draw(image), tuple(level + 22 for level in colour)
    pitch = int(random.integers(55, 90))
    for at in range(int(random.integers(pitch)), max(size), pitch):
        pen.line((at, 0, at, size[1]), line)
        pen.line((0, at, size[0], at), line)
    return image


def _concrete(size: Size, random: np.random.Generator) -> Image.Image:
    blotches = 3 * _noise(size, (16, 12), random) + 3 * _noise(
        size, (size[0] // 3, size[1] // 3), random
    )
    level = int(random.integers(200, 226))
    return _tinted((level, level - 4, level - 12), blotches)


@dataclass(frozen=True)
class Collage:
    image: Image.Image
    boxes: list[Box]
    parts: list[Part]


def scatter(pictures: Mapping[str, Sequence[Part]], seed: int, cover: float) -> Collage:
    """`cover` is the largest share of a tool that others are to hide."""
    random = np.random.default_rng(seed)
    image, bench = surface(SIZE, random), _Bench(cover, random)
    names = [str(name) for name in random.permutation(sorted(pictures))]
    parts = [pictures[name][int(random.integers(len(pictures[name])))] for name in names]
    edges = []
    for part in parts:
        tool, left, top = bench.lay(cut_out(part))
        _paste(image, tool, left, top)
        edges.append((left, top, left + tool.width, top + tool.height))
    boxes = [
        Box(
            tool=name,
            left=left / SIZE[0],
            top=top / SIZE[1],
            right=right / SIZE[0],
            bottom=bottom / SIZE[1],
            visible=round(float(visible), 4),
        )
        for name, (left, top, right, bottom), visible in zip(
            names, edges, bench.visible(), strict=True
        )
    ]
    return Collage(image, sorted(boxes, key=lambda box: box.tool), parts)


class _Bench:
    def __init__(self, cover: float, random: np.random.Generator) -> None:
        self._cover, self._random = cover, random
        # For each pixel, the number of the tool on top; 0 is the bare surface.
        self._owner = np.zeros(SIZE[::-1], np.uint8)
        self._areas: list[int] = []
        self._hidden = np.zeros(0)

    def visible(self) -> NDArray[np.float64]:
        return 1 - self._hidden / self._areas

    def lay(self, picture: Image.Image) -> tuple[Image.Image, int, int]:
        random = self._random
        solid = int((np.asarray(picture.getchannel("A")) > 127).sum())
        scale = min(_LENGTH / max(picture.size), math.sqrt(_AREA / max(solid, 1)))
        if solid == picture.width * picture.height:
            scale = min(_PRINT_LENGTH / max(picture.size), _PRINT_LENGTH * 0.75 / math.sqrt(solid))
        scale *= random.uniform(*_SCALES)
        angle, piled = random.uniform(0, 360), random.random() < _PILED_SHARE
        for shrinks in range(_MOST_SHRINKS + 1):
            tool = _turned(picture, scale * _SHRINK**shrinks, angle)
            mask = np.asarray(tool.getchannel("A")) > 127
            fits, left, top = self._place(mask, piled)
            if fits:
                break
        self._hidden = np.append(self._hidden + self._covered(mask, left, top), 0)
        self._areas.append(max(int(mask.sum()), 1))
        self._window(mask, left, top)[mask] = len(self._areas)
        return tool, left, top

    def _place(self, mask: NDArray[np.bool_], piled: bool) -> tuple[bool, int, int]:
        """Whether there is a place within the limit on cover, and the best that was found."""
        tried = []
        for _ in range(_PLACES_TRIED):
            left = int(self._random.integers(_MARGIN, SIZE[0] - mask.shape[1] - _MARGIN))
            top = int(self._random.integers(_MARGIN, SIZE[1] - mask.shape[0] - _MARGIN))
            covered = self._covered(mask, left, top)
            worst = ((self._hidden + covered) / self._areas).max(initial=0)
            if worst <= self._cover and covered.any() == (piled and bool(self._areas)):
                return True, left, top
            tried.append((worst > self._cover, covered.sum(), left, top))
        over, _, left, top = min(tried)
        return not over, left, top

    def _window(self, mask: NDArray[np.bool_], left: int, top: int) -> NDArray[np.uint8]:
        return self._owner[top : top + mask.shape[0], left : left + mask.shape[1]]

    def _covered(self, mask: NDArray[np.bool_], left: int, top: int) -> NDArray[np.intp]:
        under = self._window(mask, left, top)[mask]
        return np.bincount(under, minlength=len(self._areas) + 1)[1:]


def _turned(picture: Image.Image, scale: float, angle: float) -> Image.Image:
    """Cropped to the tool, so that its edges are the box."""
    width, height = (max(round(side * scale), 2) for side in picture.size)
    tool = picture.resize((width, height), Image.Resampling.LANCZOS)
    tool = tool.rotate(angle, Image.Resampling.BICUBIC, expand=True)
    return tool.crop(tool.getchannel("A").point(lambda alpha: 255 * (alpha > 16)).getbbox())


def _paste(image: Image.Image, tool: Image.Image, left: int, top: int) -> None:
    room = 12
    shadow = Image.new("L", (tool.width + 2 * room, tool.height + 2 * room))
    shadow.paste(tool.getchannel("A").point(lambda alpha: alpha * 2 // 5), (room, room))
    corner = (left - room + _SHADOW_OFFSET[0], top - room + _SHADOW_OFFSET[1])
    image.paste("black", corner, shadow.filter(ImageFilter.GaussianBlur(4)))
    image.paste(tool, (left, top), tool)
