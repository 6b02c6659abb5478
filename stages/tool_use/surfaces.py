"""Work surfaces for collages. The light on them is even, so that no place is favoured."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

Size = tuple[int, int]

_WOODS = ((205, 170, 125), (222, 196, 156), (188, 152, 112))
_MATS = ((112, 165, 135), (128, 163, 186))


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
