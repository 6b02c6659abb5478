"""A draw that covers each dimension, and in which all of a dimension's items have one chance.

Like items are put side by side, and evenly spaced candidates are taken from that line. The
candidates are then dealt, neighbour against neighbour, into two halves that match as closely as
possible, and a coin keeps one half; and so on down to the quota. The dealing may be as clever as it
likes: whichever half an item is in, the coin keeps it half of the time.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..vectors import Indices, Vectors, principal_components

_HALVINGS = 4
_DEALING_PASSES = 2
_LOCAL_COMPONENTS = 24
_SPLIT_REFINEMENTS = 4
_SHORTEST_CUT = 12
_NUMBERS_AT_ONCE = 20_000_000


@dataclass(frozen=True)
class _Line:
    """A dimension's rows, with like items side by side."""

    rows: Indices
    quota: int

    @property
    def halvings(self) -> int:
        return min(_HALVINGS, (len(self.rows) // self.quota).bit_length() - 1)


class SpreadDesign:
    def __init__(
        self, features: Vectors, members: Mapping[str, Indices], quotas: Mapping[str, int]
    ) -> None:
        self._features = features
        self._lines = [
            _Line(rows[_lined_up(features[rows], quotas[name])], quotas[name])
            for name, rows in members.items()
            if quotas[name]
        ]

    def draw(self, count: int, random: np.random.Generator) -> Indices:
        """A row of the result for each of `count` independent draws."""
        pairs = sum(line.quota << line.halvings for line in self._lines) // 2 + 1
        most = max(1, _NUMBERS_AT_ONCE // (pairs * self._features.shape[1]))
        return np.vstack(
            [self._draw(min(most, count - at), random) for at in range(0, count, most)]
        )

    def _draw(self, count: int, random: np.random.Generator) -> Indices:
        held = [_candidates(line, count, random) for line in self._lines]
        for level in range(_HALVINGS, 0, -1):
            due = [at for at, line in enumerate(self._lines) if line.halvings >= level]
            if not due:
                continue
            first, second = (np.hstack([held[at][:, side::2] for at in due]) for side in (0, 1))
            quotas = np.array([self._lines[at].quota for at in due])
            stands_for = np.array([len(self._lines[at].rows) for at in due]) / quotas
            pairs = quotas << (level - 1)
            gaps = self._features[first.T] - self._features[second.T]
            gaps *= np.repeat(stands_for, pairs).astype(np.float32)[:, None, None]
            coin = random.random((count, 1)) < 0.5
            kept = np.where(coin == _dealt(gaps, random).T, first, second)
            for at, part in zip(due, np.hsplit(kept, np.cumsum(pairs)[:-1]), strict=True):
                held[at] = part
        return np.hstack(held)


def _candidates(line: _Line, count: int, random: np.random.Generator) -> Indices:
    """A systematic sample, with a random start, of the line after a slight shuffle."""
    size, wanted = len(line.rows), line.quota << line.halvings
    shuffled = np.argsort(np.arange(size) + random.random((count, size)) * size / wanted)
    places = (np.arange(wanted) * size + random.integers(size, size=(count, 1))) // wanted
    return line.rows[np.sort(np.take_along_axis(shuffled, places, axis=1))]


def _dealt(gaps: Vectors, random: np.random.Generator) -> NDArray[np.bool_]:
    """For each pair and draw, the way round that brings the two halves' sums closest."""
    signs = np.zeros(gaps.shape[:2], np.float32)
    excess = np.zeros(gaps.shape[1:], np.float32)
    for _ in range(_DEALING_PASSES):
        for pair in random.permutation(len(gaps)):
            excess -= signs[pair, :, None] * gaps[pair]
            signs[pair] = np.where(np.einsum("ij,ij->i", excess, gaps[pair]) > 0, -1, 1)
            excess += signs[pair, :, None] * gaps[pair]
    return signs > 0


def _lined_up(features: Vectors, cells: int) -> Indices:
    """Cut in two across the longest axis, and again, until there are `cells` equal runs."""
    points = principal_components(features, _LOCAL_COMPONENTS).astype(np.float64)

    def cut(rows: Indices, cells: int) -> list[Indices]:
        if len(rows) <= cells:
            return [rows]
        own = points[rows]
        order = np.argsort(principal_components(own, 1)[:, 0], kind="stable")
        if cells == 1 or len(rows) <= _SHORTEST_CUT:
            return [rows[order]]
        border = len(rows) * (cells // 2) // cells
        for _ in range(_SPLIT_REFINEMENTS):
            axis = own[order[border:]].mean(axis=0) - own[order[:border]].mean(axis=0)
            order = np.argsort((own @ axis).round(6), kind="stable")
        return cut(rows[order[:border]], cells // 2) + cut(rows[order[border:]], cells - cells // 2)

    return np.concatenate(cut(np.arange(len(points)), cells))
