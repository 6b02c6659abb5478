"""Three labelled arrows that show which way the axes point."""

from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw

from ...core.drawing.lettering import letter
from .raster import Floats

_COLOURS = {"x": (205, 30, 30), "y": (0, 135, 50), "z": (25, 80, 220)}
_FINER = 3


def draw_gizmo(image: Image.Image, view: Floats, centre: tuple[int, int], radius: int) -> None:
    """`view` takes the axes to right, up and near. One that points away is thin."""
    layer, labels = _arrows(view.tobytes(), radius)
    image.paste(layer, (centre[0] - radius, centre[1] - radius), layer)
    for name, (x, y) in labels:
        letter(image, name, (centre[0] + x, centre[1] + y), round(radius * 0.54), _COLOURS[name])


@lru_cache(maxsize=8)
def _arrows(packed_view: bytes, radius: int) -> tuple[Image.Image, list[tuple[str, Floats]]]:
    view, size = np.frombuffer(packed_view).reshape(3, 3), 2 * radius * _FINER
    layer = Image.new("RGBA", (size, size))
    pen = ImageDraw.Draw(layer)
    labels = []
    for axis in np.argsort(view[2]):
        name = "xyz"[axis]
        flat = view[:2, axis] * (1, -1)
        along = flat / (np.linalg.norm(flat) or 1)
        tip = size / 2 + flat * size * 0.34
        neck, across = tip - along * size * 0.09, along[::-1] * (1, -1) * size * 0.055
        width = round(size * (0.05 if view[2, axis] >= 0 else 0.018))
        pen.line([size / 2, size / 2, *neck], _COLOURS[name], width)
        pen.polygon([*tip, *(neck + across), *(neck - across)], _COLOURS[name])
        labels.append((name, (tip - size / 2) / _FINER + along * radius * 0.22))
    return layer.reduce(_FINER), labels
