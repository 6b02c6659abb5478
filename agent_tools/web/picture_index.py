"""Find the pictures that a query is a crop of, give or take a margin.

A picture is known by its core, so that a crop may shave its edges. Large windows of the query are
compared with every core on a coarse grid; the best few are then aligned and compared in detail.
"""

import contextlib
from collections.abc import Callable, Sequence
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

Floats = NDArray[np.float32]

_RIM = 0.1
_GRID = 8
_DETAIL = 32
_QUERY_SIDE = 96
# Where a core may start and end, along each side of the query.
_INSETS = (0, 0.06, 0.12, 0.18, 0.24, 0.3, 0.38)
_SPANS = [(a, 1 - b) for a, b in product(_INSETS, repeat=2) if a + b <= 0.62]
_BLOCK = 4096
_CANDIDATES = 24
_LEAST_ROUGH = 0.6
_LEAST_LIKENESS = 0.8
# A look-alike this far behind the best match is left out.
_LEAD = 0.05
_ALIGNING = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 25, 1e-3)


class PictureIndex:
    def __init__(self, numbers: Sequence[int], picture: Callable[[int], Image.Image]) -> None:
        self._numbers = numbers
        self._picture = picture
        cores = np.zeros((len(numbers), 3 * _GRID**2), np.float32)
        for row, number in enumerate(numbers):
            cores[row] = _core(picture(number), _GRID).ravel()
        self._cores = _unit(cores)

    def find(self, query: Image.Image, most: int) -> list[int]:
        """The numbers of the matching pictures, best first."""
        if not self._numbers:
            return []
        pixels = np.asarray(query.resize((_QUERY_SIDE,) * 2, Image.Resampling.BILINEAR), np.float32)
        windows = _windows(pixels)
        blocks = (self._cores[at : at + _BLOCK] for at in range(0, len(self._cores), _BLOCK))
        rough = np.concatenate([(block @ windows.T).max(axis=1) for block in blocks]).round(4)
        found = []
        for row in np.argsort(-rough, kind="stable")[:_CANDIDATES]:
            if rough[row] >= _LEAST_ROUGH:
                number = self._numbers[row]
                window = int((windows @ self._cores[row]).argmax())
                likeness = _likeness(_core(self._picture(number), _DETAIL), pixels, window)
                found.append((-round(likeness, 3), number))
        found.sort()
        least = max(_LEAST_LIKENESS, -found[0][0] - _LEAD) if found else 1
        return [number for negated, number in found[:most] if -negated >= least]


def _core(picture: Image.Image, side: int) -> Floats:
    width, height = picture.size
    box = (_RIM * width, _RIM * height, (1 - _RIM) * width, (1 - _RIM) * height)
    return np.asarray(picture.resize((side, side), Image.Resampling.BILINEAR, box), np.float32)


def _unit(rows: Floats) -> Floats:
    """Products of such rows are correlations. A flat row matches nothing."""
    centred = rows - rows.mean(axis=-1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=-1, keepdims=True)
    return np.asarray(centred / np.maximum(lengths, 1), np.float32)


def _windows(pixels: Floats) -> Floats:
    """A row for each pair of spans, down then across, shrunk as `_core` shrinks."""
    start, end = (_QUERY_SIDE * np.array(_SPANS)).T[:, :, None, None]
    cell = (end - start) / _GRID
    centres = start + cell * (np.arange(_GRID)[:, None] + 0.5)
    weights = np.maximum(0, 1 - abs(np.arange(_QUERY_SIDE) + 0.5 - centres) / cell)
    weights = (weights / weights.sum(axis=-1, keepdims=True)).astype(np.float32)
    grids = np.einsum("aiy,yxc,bjx->abijc", weights, pixels, weights, optimize=True)
    return _unit(grids.reshape(len(_SPANS) ** 2, -1))


def _likeness(core: Floats, pixels: Floats, window: int) -> float:
    (top, bottom), (left, right) = (_SPANS[at] for at in divmod(window, len(_SPANS)))
    across, down = (_QUERY_SIDE / _DETAIL * span for span in (right - left, bottom - top))
    warp = np.array(
        [
            [across, 0, _QUERY_SIDE * left + (across - 1) / 2],
            [0, down, _QUERY_SIDE * top + (down - 1) / 2],
        ],
        np.float32,
    )
    smooth = cv2.GaussianBlur(pixels, (0, 0), 0.4 * across, sigmaY=0.4 * down)
    warps = [warp]
    channel = int(core.std(axis=(0, 1)).argmax())
    # It raises where the two are too unlike to align.
    with contextlib.suppress(cv2.error):
        sought, scene = (np.ascontiguousarray(own[..., channel]) for own in (core, smooth))
        aligned = cv2.findTransformECC(sought, scene, warp.copy(), cv2.MOTION_AFFINE, _ALIGNING)[1]
        if abs(aligned[:, :2] - warp[:, :2]).max() < 0.3 * min(across, down):
            warps.append(aligned.astype(np.float32))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    patches = (
        cv2.warpAffine(smooth, own, (_DETAIL,) * 2, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        for own in warps
    )
    return max(_agreement(core, np.asarray(patch, np.float32)) for patch in patches)


def _agreement(one: Floats, other: Floats) -> float:
    """Of colours and of edges, since any two skies over any two fields agree in colour."""
    pairs = [(one, other), (_edges(one), _edges(other))]
    return min(float(_unit(a.ravel()) @ _unit(b.ravel())) for a, b in pairs)


def _edges(pixels: Floats) -> Floats:
    fine, coarse = (cv2.GaussianBlur(pixels, (0, 0), sigma) for sigma in (0.8, 2.4))
    return np.subtract(fine, coarse, dtype=np.float32)
