"""An evidence region as a pattern to look for: cut out, set upright and trimmed to its writing."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...schemas.agent_tasks.key import Evidence

Grey = NDArray[np.float32]

# Of the letters' height: the blank that is kept around writing.
MARGIN = 0.15
_LONGEST_SIDE = 1024


@dataclass(frozen=True)
class Pattern:
    pixels: Grey
    # In `pixels`: the height of the letters, or None for a region with no writing.
    letters: float | None
    # How many pixels of the original one of `pixels` spans.
    step: float


def grey(picture: Image.Image) -> Grey:
    # Not Pillow's own grey, which rounds away much of what a nearly black picture holds.
    pixels = np.asarray(picture.convert("RGB"), np.float32)
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.float32)


def scaled(pixels: Grey, factor: float) -> Grey:
    size = [max(1, round(side * factor)) for side in pixels.shape[::-1]]
    how = cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(pixels, size, interpolation=how), np.float32)


def blurred(pixels: Grey, sigma: float) -> Grey:
    return np.asarray(cv2.GaussianBlur(pixels, (0, 0), sigma), np.float32)


def pattern_of(evidence: Evidence, original: Image.Image) -> Pattern | None:
    """None if the box holds nothing to recognise."""
    left, top = max(evidence.box[0], 0), max(evidence.box[1], 0)
    right, bottom = min(evidence.box[2], original.width), min(evidence.box[3], original.height)
    if min(right - left, bottom - top) < 4:
        return None
    cut = original.crop((left, top, right, bottom))
    step = math.ceil(max(cut.size) / _LONGEST_SIDE)
    pixels = _upright(grey(cut.reduce(step)), evidence)
    if min(pixels.shape) < 4 or pixels.std() < 0.1:
        return None
    if not evidence.text:
        return Pattern(pixels, None, step)
    return Pattern(*_trimmed(pixels), step)


def _upright(pixels: Grey, evidence: Evidence) -> Grey:
    quarters = round(evidence.turn / 90)
    pixels = np.rot90(pixels[:, ::-1] if evidence.mirrored else pixels, quarters).copy()
    if not (tilt := evidence.turn - 90 * quarters):
        return pixels
    # The box bounds a tilted rectangle. Near 45 degrees it does not tell that one's proportions.
    tall, wide = pixels.shape
    cos, sin = math.cos(math.radians(tilt)), abs(math.sin(math.radians(tilt)))
    total = (wide + tall) / (cos + sin)
    height = (total - (wide - tall) / (cos - sin)) / 2 if abs(tilt) < 40 else 0
    if not 4 <= height <= total - 4:
        height = total / (1 + max(1, 0.5 * len(evidence.text or "")))
    size = (max(1, round(total - height)), max(1, round(height)))
    centre = np.array([wide - 1, tall - 1]) / 2
    turning = cv2.getRotationMatrix2D(tuple(centre), tilt, 1)
    turning[:, 2] += (np.array(size) - 1) / 2 - centre
    turned = cv2.warpAffine(
        pixels, turning, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(turned, np.float32)


def _trimmed(pixels: Grey) -> tuple[Grey, float]:
    """Without its blank margins, which a good crop may cut; and the height of a line."""
    smooth = blurred(pixels, max(0.5, len(pixels) / 60))
    # A row through letters crosses many edges. One along a label's rim crosses two.
    edges = np.abs(np.diff(smooth, axis=1)).mean(axis=1)
    floor = min(edges.min(), edges.max() / 3)
    rows = np.flatnonzero(edges >= floor + 0.3 * (edges.max() - floor))
    letters = max(map(len, np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)))
    margin = math.ceil(MARGIN * letters)
    band = slice(max(rows[0] - margin, 0), rows[-1] + 1 + margin)
    ink = np.abs(smooth[band] - np.median(smooth[band], axis=0)).max(axis=0)
    if band.stop > len(pixels) or rows[0] < margin:
        # With no blank above and below it, an upright stroke looks like a margin.
        return pixels[band].copy(), letters
    columns = np.flatnonzero(ink >= 0.3 * np.percentile(ink, 90))
    return pixels[band, max(columns[0] - margin, 0) : columns[-1] + 1 + margin].copy(), letters
