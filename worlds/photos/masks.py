"""An object's pixels. pycocotools trusts what it is given, so all is checked first."""

import re
import warnings
from typing import Annotated, Any

import numpy as np
from PIL import Image, ImageDraw
from pycocotools import mask as rle
from pydantic import Field

from ...core.errors import RowError, excerpt
from .coco import Annotation
from .embedded import Mask

# The long side of a picture whose objects are counted or pointed at.
SIDE = 448
# A smaller object is a few pixels once the picture has been shrunk for a model.
LEAST_PIXELS = 30
_RUNS = re.compile(r"(?:[P-o]{0,5}[0-O])+")
_DOT = 5
_Share = Annotated[float, Field(ge=0, le=1)]
# Across and down.
Spot = tuple[_Share, _Share]


def object_mask(one: Annotation, stated: tuple[int, int], size: tuple[int, int]) -> Mask:
    """Drawn for a photograph of the `stated` size, and scaled to `size`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            pixels = _decoded(one.segmentation, *stated)
    except ValueError as error:
        detail = f"has an annotation, {excerpt(one.id)}, with {error}; correct it"
        raise RowError("broken_mask", detail) from None
    return np.asarray(Image.fromarray(pixels * 255).resize(size, Image.Resampling.BOX)) > 127


def _decoded(shape: Any, width: int, height: int) -> Any:
    if isinstance(shape, list) and shape:
        polygons = [_polygon(points, width, height) for points in shape]
        # Fewer than three corners enclose nothing, and pycocotools would take two for a box.
        if polygons := [points for points in polygons if len(points) >= 6]:
            return rle.decode(rle.merge(rle.frPyObjects(polygons, height, width)))
    if not isinstance(shape, dict):
        raise ValueError("no mask")
    if shape.get("size") != [height, width]:
        raise ValueError(f"a mask of size {excerpt(shape.get('size'))}, not {[height, width]}")
    counts = shape.get("counts")
    runs = {"size": [height, width], "counts": counts}
    if isinstance(counts, list):
        if all(type(run) is int and run >= 0 for run in counts) and sum(counts) == width * height:
            return rle.decode(rle.frPyObjects(runs, height, width))
    elif isinstance(counts, str) and _RUNS.fullmatch(counts):
        try:
            pixels = rle.decode(runs)
        except ValueError:
            pixels = None
        # Runs that end early decode without complaint.
        if pixels is not None and rle.encode(pixels)["counts"] == counts.encode():
            return pixels
    raise ValueError("runs that do not add up to the photograph")


def _polygon(points: Any, width: int, height: int) -> list[float]:
    if (
        not isinstance(points, list)
        or len(points) % 2
        or any(type(value) not in (int, float) for value in points)
    ):
        raise ValueError("a polygon that is not a list of x and y")
    for values, side in ((points[::2], width), (points[1::2], height)):
        if not all(-0.1 * side <= value <= 1.1 * side for value in values):
            raise ValueError("a polygon that leaves the photograph")
    return points


def spot(column: float, row: float, size: tuple[int, int]) -> Spot:
    """Three decimals find the same pixel again."""
    return round(float(column) / (size[0] - 1), 3), round(float(row) / (size[1] - 1), 3)


def pixel(place: Spot, size: tuple[int, int]) -> tuple[int, int]:
    return round(place[0] * (size[0] - 1)), round(place[1] * (size[1] - 1))


def dotted(photo: Image.Image, places: tuple[Spot, ...]) -> Image.Image:
    """A white rim keeps a red dot visible on a red object."""
    image = photo.copy()
    pen = ImageDraw.Draw(image)
    for place in places:
        pen.circle(pixel(place, image.size), _DOT + 1, "white")
        pen.circle(pixel(place, image.size), _DOT, (255, 0, 0))
    return image
