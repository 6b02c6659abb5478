"""The pool as selection sees it, and how many items each dimension contributes."""

import heapq
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...schemas.item import Item
from ...schemas.kinds import kind_of
from ...schemas.recipe import Select
from ..vectors import Indices, Vectors, principal_components

_EMBEDDING_COMPONENTS = 32
_RESULT_COMPONENTS = 8
TRAITS = 4
# Results then count as much as the embedding and the traits together.
_RESULT_WEIGHT = math.sqrt(2)


def allocate(
    sizes: Mapping[str, int],
    settings: Select,
    other: str | None,
    spreads: Mapping[str, float] | None = None,
) -> dict[str, int]:
    """Quotas that never exceed `sizes`. Unless proportional, `other` only fills what is left."""
    if settings.per_dimension is not None:
        cap = settings.per_dimension
        return {name: 0 if name == other else min(size, cap) for name, size in sizes.items()}
    if not isinstance(settings.size, int) or settings.size >= sum(sizes.values()):
        return dict(sizes)
    if settings.allocation == "proportional":
        return _proportional(sizes, settings.size)
    real = {name: size for name, size in sizes.items() if name != other}
    if settings.allocation == "adaptive":
        quotas = _adaptive(real, spreads or {}, settings.size)
    else:
        quotas = _equal(real, settings.size)
    if other is not None and other in sizes:
        quotas[other] = settings.size - sum(quotas.values())
    return quotas


def _equal(sizes: Mapping[str, int], total: int) -> dict[str, int]:
    """Smallest first, so that what one cannot fill is shared among the larger ones."""
    quotas: dict[str, int] = {}
    for name in sorted(sizes, key=lambda name: (sizes[name], name)):
        quotas[name] = min(sizes[name], total // (len(sizes) - len(quotas)))
        total -= quotas[name]
    return quotas


def _adaptive(sizes: Mapping[str, int], spreads: Mapping[str, float], total: int) -> dict[str, int]:
    """One each, then by spread times the root of the size: between equal and proportional."""
    quotas = dict.fromkeys(sizes, 0)
    claims = {
        name: math.sqrt(size) * max(spreads.get(name, 1), 1e-6) for name, size in sizes.items()
    }
    # Place by place, to the dimension with the highest claim for each place that it holds.
    queue = [(0.0, -claims[name], name) for name, size in sizes.items() if size]
    heapq.heapify(queue)
    for _ in range(min(total, sum(sizes.values()))):
        name = heapq.heappop(queue)[2]
        quotas[name] += 1
        if quotas[name] < sizes[name]:
            heapq.heappush(queue, ((quotas[name] + 0.5) / claims[name], -claims[name], name))
    return quotas


def _proportional(sizes: Mapping[str, int], total: int) -> dict[str, int]:
    pool = sum(sizes.values())
    quotas = {name: size * total // pool for name, size in sizes.items()}
    by_remainder = sorted(sizes, key=lambda name: (-(sizes[name] * total % pool), name))
    for name in by_remainder[: total - sum(quotas.values())]:
        quotas[name] += 1
    return quotas


def shortfalls(
    sizes: Mapping[str, int], quotas: Mapping[str, int], settings: Select, other: str | None
) -> list[str]:
    """Every way in which the selection falls short of what the recipe asked for."""
    notes = []
    real = [name for name in sizes if name != other]
    kept = sum(quotas.values())
    if isinstance(settings.size, int) and kept < settings.size:
        notes.append(
            f"shortfall: {settings.size} items were asked for, but the pool has only {kept}"
        )
    share = settings.per_dimension or 0
    if (
        isinstance(settings.size, int)
        and settings.allocation == "balanced"
        and kept < sum(sizes.values())
    ):
        share = settings.size // len(real)
    if small := [f"{name} ({sizes[name]})" for name in real if 0 < sizes[name] < share]:
        rest = "" if settings.per_dimension else "; the others made up the difference"
        notes.append(f"shortfall: fewer than the quota of {share} in {_listing(small)}{rest}")
    if empty := [name for name in real if not sizes[name]]:
        notes.append(f"no item belongs to {_listing(empty)}")
    if unfilled := [name for name in real if sizes[name] and not quotas[name]]:
        notes.append(f"`select.size` is too small to keep any item of {_listing(unfilled)}")
    return notes


def _listing(names: list[str]) -> str:
    return "; ".join(names[:20]) + (f" and {len(names) - 20} more" if len(names) > 20 else "")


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
            math.sqrt(sum(map(str.isdigit, text)) / max(len(text), 1)),
            1 / (len(options) or kind_of(item).possible_answers or np.inf),
        ]

    return np.array([traits(item) for item in items], np.float32)


@dataclass(frozen=True)
class Pool:
    ids: Sequence[str]
    labels: Sequence[str]
    vectors: Vectors
    traits: Vectors
    # With those that no item belongs to.
    dimensions: Iterable[str]
    other: str | None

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
        return Pool(ids, labels, self.vectors[rows], self.traits[rows], self.dimensions, self.other)

    def quotas(self, settings: Select) -> dict[str, int]:
        # The root mean square distance from the dimension's centre.
        spreads = {
            name: float(np.sqrt(self.vectors[rows].var(axis=0).sum()))
            for name, rows in self.members.items()
            if len(rows) and settings.allocation == "adaptive"
        }
        return allocate(self.sizes, settings, self.other, spreads)

    @cached_property
    def _own_features(self) -> Vectors:
        traits = self.traits.astype(np.float64)
        deviations = traits.std(axis=0)
        standard = (traits - traits.mean(axis=0)) / np.where(deviations > 1e-6, deviations, np.inf)
        embedding = principal_components(self.vectors, _EMBEDDING_COMPONENTS)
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
