"""The fourteen image operations, with Agentic-MME's names, parameters and arithmetic."""

import math
from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar

import cv2
import numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageOps
from pydantic import ConfigDict, Field

from ...models.chat.messages import ReplyType, Tool
from .workbench import Instrument, Result, ToolError, Workbench

MOST_PIXELS = 50_000_000
LONGEST_SIDE = 20_000
# Non-local means takes seconds for each million.
_MOST_DENOISED_PIXELS = 6_000_000
_THRESHOLDS = {
    "binary": cv2.THRESH_BINARY,
    "binary_inv": cv2.THRESH_BINARY_INV,
    "trunc": cv2.THRESH_TRUNC,
    "tozero": cv2.THRESH_TOZERO,
}

Box = Annotated[
    list[float],
    Field(
        min_length=4,
        max_length=4,
        description="[x1, y1, x2, y2], each from 0 to 1000, with the origin at the top left.",
    ),
]
_Factor = Annotated[float, Field(ge=0, le=1000, description="1 changes nothing.")]
_Side = Annotated[int, Field(ge=1, le=LONGEST_SIDE)]


class OnPicture(ReplyType):
    model_config = ConfigDict(allow_inf_nan=False)

    image_index: int = Field(description="The inputs count from 0, and results follow them.")
    label: str | None = Field(None, max_length=500, description="A name for the result.")


_Given = TypeVar("_Given", bound=OnPicture)
_Operation = Callable[[Image.Image, _Given], Image.Image | Result]

IMAGE_TOOLS: list[Instrument] = []


def picture_tool(
    name: str,
    description: str,
    arguments: type[_Given],
    operation: Callable[[Image.Image, _Given, Workbench], Result],
) -> Instrument:
    """Looks up the picture, and repeats the call's parameters in the output."""

    def run(given: _Given, bench: Workbench) -> Result:
        result = operation(bench.picture(given.image_index), given, bench)
        said = given.model_dump(exclude={"image_index", "bbox_2d"}, exclude_none=True)
        source = {"op": name, "source_image_index": given.image_index}
        return Result(source | said | result.output, result.picture)

    return Instrument(Tool(name, description, arguments), run)


def _tool(name: str, description: str, arguments: type[_Given], apply: _Operation[_Given]) -> None:
    def operation(picture: Image.Image, given: _Given, _: Workbench) -> Result:
        made = apply(picture, given)
        return made if isinstance(made, Result) else Result({}, made.convert("RGB"))

    IMAGE_TOOLS.append(picture_tool(name, description, arguments, operation))


def pixel_box(box: list[float], size: tuple[int, int]) -> tuple[int, int, int, int]:
    edges = [int(min(max(edge, 0), 1000) / 1000 * size[at % 2]) for at, edge in enumerate(box)]
    (left, right), (top, bottom) = sorted(edges[::2]), sorted(edges[1::2])
    if left == right or top == bottom:
        raise ToolError("bbox_2d holds no pixel. Give [x1, y1, x2, y2] on a scale of 0 to 1000.")
    return left, top, right, bottom


def check_size(width: float, height: float) -> None:
    if min(width, height) < 1:
        raise ToolError("The result would have no pixel.")
    if max(width, height) > LONGEST_SIDE or width * height > MOST_PIXELS:
        raise ToolError(
            f"The result would be {width:.0f} by {height:.0f}, and the limits are {LONGEST_SIDE:,} "
            f"pixels a side and {MOST_PIXELS:,} in all. Crop first."
        )


def _resized(picture: Image.Image, width: float, height: float) -> Image.Image:
    check_size(width, height)
    # Pillow changes the width first, and holds that picture too.
    if width * picture.height > 4 * MOST_PIXELS:
        raise ToolError("That stretches the picture too far. Keep nearer to its proportions.")
    return picture.resize((int(width), int(height)), Image.Resampling.LANCZOS)


class Crop(OnPicture):
    bbox_2d: Box
    zoom_scale: float = Field(1.0, ge=0.5, le=5, description="Enlarges the crop if above 1.")


def _crop(picture: Image.Image, given: Crop) -> Result:
    box = pixel_box(given.bbox_2d, picture.size)
    cut = picture.crop(box)
    if given.zoom_scale > 1:
        cut = _resized(cut, cut.width * given.zoom_scale, cut.height * given.zoom_scale)
    return Result({"bbox_normalized": given.bbox_2d, "bbox_absolute": list(box)}, cut)


class Rotate(OnPicture):
    angle: float = Field(description="In degrees. Positive is counter-clockwise.")
    expand: bool = Field(True, description="Grow the canvas to hold the whole result.")


def _rotate(picture: Image.Image, given: Rotate) -> Image.Image:
    if given.expand and given.angle % 90:
        angle = math.radians(given.angle % 360)
        cos, sin = abs(math.cos(angle)), abs(math.sin(angle))
        width, height = picture.size
        check_size(width * cos + height * sin, width * sin + height * cos)
    return picture.rotate(given.angle, expand=given.expand)


class Flip(OnPicture):
    # Any other word means horizontal, as upstream.
    direction: str = Field(
        "horizontal", max_length=50, json_schema_extra={"enum": ["horizontal", "vertical", "both"]}
    )


def _flip(picture: Image.Image, given: Flip) -> Image.Image:
    ways = {"vertical": Image.Transpose.FLIP_TOP_BOTTOM, "both": Image.Transpose.ROTATE_180}
    return picture.transpose(ways.get(given.direction, Image.Transpose.FLIP_LEFT_RIGHT))


class Resize(OnPicture):
    width: _Side | None = None
    height: _Side | None = None
    scale: float | None = Field(None, gt=0, le=LONGEST_SIDE)


def _resize(picture: Image.Image, given: Resize) -> Image.Image:
    if given.width and given.height:
        return _resized(picture, given.width, given.height)
    if given.scale is None:
        raise ToolError("Give width and height together, or scale.")
    return _resized(picture, picture.width * given.scale, picture.height * given.scale)


class Enhance(OnPicture):
    brightness: _Factor | None = None
    contrast: _Factor | None = None
    sharpness: _Factor | None = None


def _enhance(picture: Image.Image, given: Enhance) -> Image.Image:
    steps: list[tuple[Any, float | None]] = [
        (ImageEnhance.Brightness, given.brightness),
        (ImageEnhance.Contrast, given.contrast),
        (ImageEnhance.Sharpness, given.sharpness),
    ]
    for enhancer, factor in steps:
        if factor is not None:
            picture = enhancer(picture).enhance(factor)
    return picture


class Autocontrast(OnPicture):
    cutoff: float = Field(0, ge=0, lt=50, description="Percent of pixels ignored at each end.")


def _autocontrast(picture: Image.Image, given: Autocontrast) -> Image.Image:
    return ImageOps.autocontrast(picture, given.cutoff)


class Blur(OnPicture):
    radius: int = Field(2, ge=0, le=1000)


def _blur(picture: Image.Image, given: Blur) -> Image.Image:
    return picture.filter(ImageFilter.GaussianBlur(given.radius))


class Denoise(OnPicture):
    strength: int = Field(10, ge=1, le=30)


def _denoise(picture: Image.Image, given: Denoise) -> Image.Image:
    if picture.width * picture.height > _MOST_DENOISED_PIXELS:
        raise ToolError(f"denoise takes up to {_MOST_DENOISED_PIXELS:,} pixels. Crop first.")
    pixels = cv2.cvtColor(np.asarray(picture), cv2.COLOR_RGB2BGR)
    clean = cv2.fastNlMeansDenoisingColored(pixels, None, given.strength, given.strength, 7, 21)
    return Image.fromarray(cv2.cvtColor(clean, cv2.COLOR_BGR2RGB))


class EdgeDetect(OnPicture):
    method: Literal["canny", "sobel", "simple"] = "canny"


def _edges(picture: Image.Image, given: EdgeDetect) -> Image.Image:
    if given.method == "simple":
        return picture.convert("L").filter(ImageFilter.FIND_EDGES)
    grey = np.asarray(picture.convert("L"))
    if given.method == "canny":
        return Image.fromarray(cv2.Canny(grey, 100, 200))
    slope = np.hypot(cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1))
    return Image.fromarray(slope.clip(0, 255).astype(np.uint8))


class Threshold(OnPicture):
    value: int = Field(128, ge=0, le=255)
    mode: Literal["binary", "binary_inv", "trunc", "tozero"] = "binary"


def _threshold(picture: Image.Image, given: Threshold) -> Image.Image:
    grey = np.asarray(picture.convert("L"))
    return Image.fromarray(cv2.threshold(grey, given.value, 255, _THRESHOLDS[given.mode])[1])


def _plain(name: str, description: str, apply: Callable[[Image.Image], Image.Image]) -> None:
    _tool(name, description, OnPicture, lambda picture, _: apply(picture))


_tool("crop", "Cut out a region at full resolution, to see it closely.", Crop, _crop)
_tool("rotate", "Turn a picture.", Rotate, _rotate)
_tool("flip", "Mirror a picture.", Flip, _flip)
_tool("resize", "Resize a picture to a width and a height, or by a scale.", Resize, _resize)
_tool("enhance", "Multiply brightness, contrast or sharpness.", Enhance, _enhance)
_plain("grayscale", "Take the colour out of a picture.", ImageOps.grayscale)
_plain("invert", "Make the negative of a picture.", ImageOps.invert)
_plain("equalize", "Even out the histogram, to bring out faint detail.", ImageOps.equalize)
_plain("sharpen", "Sharpen a picture.", lambda picture: picture.filter(ImageFilter.SHARPEN))
_tool("autocontrast", "Stretch a dark or pale picture's tones.", Autocontrast, _autocontrast)
_tool("blur", "Apply a Gaussian blur.", Blur, _blur)
_tool("denoise", "Remove grain from a picture.", Denoise, _denoise)
_tool("edge_detect", "Draw the edges in a picture.", EdgeDetect, _edges)
_tool("threshold", "Split a picture's grey levels at a value.", Threshold, _threshold)
