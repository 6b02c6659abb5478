"""OCR, detection, segmentation, depth and difference, with the image operations' conventions."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, Any

import cv2
import numpy as np
from PIL import Image, ImageChops, ImageDraw
from pydantic import Field, StringConstraints

from ...core.drawing.lettering import letter
from ...models import ocr, vision
from ...schemas.agent_tasks.records import VIEW_SIDE
from ...schemas.agent_tasks.settings import Perception
from ...schemas.section import Listed
from .images import Box, OnPicture, picture_tool, pixel_box
from .workbench import Instrument, Result, ToolError, Workbench

_MOST_LISTED = 30
_MARK = (255, 0, 255)


class Ocr(OnPicture):
    bbox_2d: Box | None = None


class Detect(OnPicture):
    names: Annotated[
        list[Annotated[str, StringConstraints(min_length=1, max_length=80)]],
        Listed,
        Field(min_length=1, max_length=5, description="What to look for, such as cup or red car."),
    ]
    min_score: float = Field(0.1, ge=0.01, le=1)


class Segment(OnPicture):
    bbox_2d: Box


class Depth(OnPicture):
    points_2d: list[
        Annotated[list[Annotated[float, Field(ge=0, le=1000)]], Field(min_length=2, max_length=2)]
    ] = Field([], max_length=_MOST_LISTED, description="Each [x, y], from 0 to 1000, to measure.")


class Difference(OnPicture):
    other_index: int = Field(description="The picture to compare it with.")
    threshold: int = Field(25, ge=0, le=254, description="A change up to this much is ignored.")


def perception_tools(settings: Perception) -> list[Instrument]:
    """Loads nothing. A model that cannot be loaded stops the run: the agent is not to blame."""
    modelled: list[tuple[str | None, str, str, type[Any], Callable[..., Result]]] = [
        (settings.ocr, "ocr", "Read the upright writing in a picture or a region.", Ocr, _ocr),
        (settings.detector, "detect", "Find and box the objects that you name.", Detect, _detect),
        (settings.segmenter, "segment", "Outline the object in a box.", Segment, _segment),
        (settings.depth, "depth", "Estimate relative depth. Brighter is nearer.", Depth, _depth),
    ]
    tools = [
        picture_tool(name, description, arguments, partial(run, model))
        for model, name, description, arguments, run in modelled
        if model
    ]
    compare = "Show where two aligned pictures differ."
    return [*tools, picture_tool("difference", compare, Difference, _difference)]


def _thousandths(box: Sequence[float], size: Sequence[int] = (1, 1)) -> list[int]:
    """Rounded outwards, so that cropping to it loses nothing."""
    edges = np.array(box) * 1000 / np.tile(size, 2)
    return [min(int(edge), 1000) for edge in (*np.floor(edges[:2]), *np.ceil(edges[2:]))]


def _boxed(picture: Image.Image, boxes: Sequence[list[int]]) -> Image.Image:
    """With the boxes numbered from 0, thick enough to see in the view."""
    marked = picture.copy()
    stroke = max(1, round(2 * max(picture.size) / VIEW_SIDE))
    for number, box in enumerate(boxes):
        corners = [edge / 1000 * picture.size[at % 2] for at, edge in enumerate(box)]
        ImageDraw.Draw(marked).rectangle(corners, outline=_MARK, width=stroke)
        size, (left, top) = max(14, 8 * stroke), corners[:2]
        ImageDraw.Draw(marked).rectangle((left, top, left + 1.4 * size, top + size), _MARK)
        letter(marked, str(number), (left + 0.7 * size, top + size / 2), size, (255, 255, 255))
    return marked


def _ocr(language: str, picture: Image.Image, given: Ocr, _: Workbench) -> Result:
    region = pixel_box(given.bbox_2d or [0, 0, 1000, 1000], picture.size)
    try:
        lines = ocr.read_lines(picture.crop(region), language)
    except TimeoutError:
        raise ToolError("There is too much to read at once. Give a smaller bbox_2d.") from None
    boxes = [_thousandths(np.add(own.box, region[:2] * 2).tolist(), picture.size) for own in lines]
    listed = [
        {"text": line.text, "bbox_2d": box, "confidence": line.confidence}
        for line, box in zip(lines, boxes, strict=True)
    ]
    return Result({"text": "\n".join(line.text for line in lines), "lines": listed})


def _detect(model: str, picture: Image.Image, given: Detect, _: Workbench) -> Result:
    found = vision.find_objects(model, picture, given.names, given.min_score)
    shown = found[:_MOST_LISTED]
    boxes = [_thousandths(own.box) for own in shown]
    objects = [
        {"name": own.name, "score": round(own.score, 3), "bbox_2d": box}
        for own, box in zip(shown, boxes, strict=True)
    ]
    return Result({"model": model, "count": len(found), "objects": objects}, _boxed(picture, boxes))


def _segment(model: str, picture: Image.Image, given: Segment, _: Workbench) -> Result:
    box = np.divide(pixel_box(given.bbox_2d, picture.size), picture.size * 2)
    mask, score = vision.outline(model, picture, tuple(box.tolist()))
    if not mask.any():
        raise ToolError("No object was found in bbox_2d.")
    stencil = Image.fromarray(mask).convert("L")
    output = {
        "model": model,
        "bbox_2d": _thousandths(stencil.getbbox() or (), stencil.size),
        "area_share": round(float(mask.mean()), 4),
        "score": round(score, 3),
    }
    dimmed = picture.point(lambda tone: tone // 5)
    stencil = stencil.resize(picture.size, Image.Resampling.BILINEAR)
    return Result(output, Image.composite(picture, dimmed, stencil))


def _depth(model: str, picture: Image.Image, given: Depth, _: Workbench) -> Result:
    near = vision.nearness(model, picture)
    last = np.array(near.shape) - 1
    spots = (np.multiply((y, x), near.shape) // 1000 for x, y in given.points_2d)
    values = [round(float(near[tuple(np.minimum(spot, last).astype(int))]), 3) for spot in spots]
    shown = Image.fromarray((255 * near).round().astype(np.uint8)).resize(picture.size)
    return Result({"model": model, "nearness": values}, shown.convert("RGB"))


def _difference(picture: Image.Image, given: Difference, bench: Workbench) -> Result:
    try:
        other = bench.picture(given.other_index)
    except ToolError as error:
        raise ToolError(str(error).replace("image_index", "other_index")) from None
    resized = other.size != picture.size
    if abs(np.log(other.width * picture.height / (other.height * picture.width))) > 0.05:
        raise ToolError("The two pictures have different proportions. Crop or resize one first.")
    change = ImageChops.difference(picture, other.resize(picture.size, Image.Resampling.LANCZOS))
    red, green, blue = change.split()
    most = np.asarray(ImageChops.lighter(ImageChops.lighter(red, green), blue))
    changed = (most > given.threshold).view(np.uint8)
    # Changes within a hundredth of the long side of each other count as one region.
    reach = np.ones((max(picture.size) // 100 | 1,) * 2, np.uint8)
    joined = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, reach)
    stats = np.asarray(cv2.connectedComponentsWithStats(joined)[2])[1:]
    largest = stats[np.argsort(-stats[:, 4], kind="stable")][:_MOST_LISTED].tolist()
    boxes = [_thousandths((x, y, x + w, y + h), picture.size) for x, y, w, h, _ in largest]
    output = {
        "resized": resized,
        "changed_share": float(f"{changed.mean():.3g}"),
        "count": len(stats),
        "regions": boxes,
    }
    return Result(output, _boxed(change, boxes))
