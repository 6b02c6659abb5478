"""The pool as selection sees it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...schemas.item import Item
from ...schemas.kinds import kind_of
from ...schemas.selection import Select
from ..vectors import Indices, VectorRows, Vectors, principal_components
from .quotas import allocate

_EMBEDDING_COMPONENTS = 32
_RESULT_COMPONENTS = 8
TRAITS = 4
# Results then count as much as the embedding and the traits together.
_RESULT_WEIGHT = math.sqrt(2)


def item_traits(items: Sequence[Item]) -> Vectors:
    """What bears on difficulty and an embedding does not show. Releases store these.

    None may rest on the key: which items are drawn, and beside which, must not tell a hidden one.
    """

    def traits(item: Item) -> list[float]:
        options = item.choices or []
        text = "".join([item.question, *options])
        return [
            math.log1p(len(item.question)),
            math.log1p(len(text)),
            math.sqrt(_digits(text) / max(len(text), 1)),
            1 / (len(options) or kind_of(item).possible_answers or np.inf),
        ]

    return np.array([traits(item) for item in items], np.float32)


def _digits(text: str) -> int:
    if text.isascii():
        return len(text) - len(text.encode().translate(None, b"0123456789"))
    return sum(map(str.isdigit, text))


@dataclass(frozen=True)
class Pool:
    ids: Sequence[str]
    labels: Sequence[str]
    embeddings: VectorRows
    traits: Vectors
    # With those that no item belongs to.
    dimensions: Iterable[str]
    other: str | None

    @cached_property
    def vectors(self) -> Vectors:
        """For a plug-in, all of them in memory."""
        return self.embeddings[:]

    @cached_property
    def members(self) -> dict[str, Indices]:
        members: dict[str, list[int]] = {name: [] for name in self.dimensions}
        for row in sorted(range(len(self.ids)), key=self.ids.__getitem__):
            members.setdefault(self.labels[row], []).append(row)
        return {name: np.array(rows, np.int64) for name, rows in members.items()}

    @property
    def sizes(self) -> dict[str, int]:
        return {name: len(rows) for name, rows in self.members.items()}

    def only(self, rows: Indices) -> "Pool":
        ids, labels = ([values[row] for row in rows] for values in (self.ids, self.labels))
        return Pool(
            ids, labels, self.embeddings[rows], self.traits[rows], self.dimensions, self.other
        )

    def quotas(self, settings: Select, seed: int) -> dict[str, int]:
        # The root mean square distance from the dimension's centre.
        spreads = {
            name: float(np.sqrt(self.embeddings[rows].var(axis=0).sum()))
            for name, rows in self.members.items()
            if len(rows) and settings.allocation == "adaptive"
        }
        return allocate(self.sizes, settings, self.other, seed, spreads)

    @cached_property
    def _own_features(self) -> Vectors:
        traits = self.traits.astype(np.float64)
        deviations = traits.std(axis=0)
        standard = (traits - traits.mean(axis=0)) / np.where(deviations > 1e-6, deviations, np.inf)
        embedding = principal_components(self.embeddings, _EMBEDDING_COMPONENTS)
        return np.hstack([_unit_spread(embedding), _unit_spread(standard)])

    def features(self, results: NDArray[Any] | None = None) -> Vectors:
        """What `spread` balances. `results` has a column for each model, with NaN for a gap."""
        if results is None:
            return self._own_features
        centred = np.nan_to_num(results - np.nanmean(results, axis=0))
        past = _unit_spread(principal_components(centred, _RESULT_COMPONENTS))
        return np.hstack([self._own_features, _RESULT_WEIGHT * past])


def _unit_spread(block: NDArray[Any]) -> Vectors:
    spread = math.sqrt(np.square(block, dtype=np.float64).sum() / len(block))
    return np.asarray(block / (spread or 1), np.float32)
