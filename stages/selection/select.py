"""Choose each dimension's items."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.errors import BenchloomError
from ...core.hashing import derived_seed
from ...schemas.recipe import Select
from ..vectors import Indices
from .centres import nearest_to_centres
from .pool import Pool
from .quotas import shortfalls
from .spread import SpreadDesign


@dataclass(frozen=True)
class Selection:
    # Of each kept item, by id.
    weights: dict[str, float]
    # For each other item.
    reasons: dict[str, str]
    notes: list[str]
    # For `spread`, whose intervals compare each kept item with the next.
    draw_order: dict[str, int]
    # In a next version: of each item in the pool, the part whose items all had one chance.
    strata: dict[str, int] = field(default_factory=dict)
    # Whether it keeps an earlier release's items whose chances are not known.
    approximate: bool = False


def select_items(
    pool: Pool, settings: Select, seed: int, results: NDArray[Any] | None = None
) -> Selection:
    quotas = required_quotas(pool, settings)
    (drawn,) = draw_subsets(pool, quotas, settings.method, seed, 1, results)
    return selection_of(pool, quotas, settings, drawn)


def required_quotas(pool: Pool, settings: Select) -> dict[str, int]:
    quotas = pool.quotas(settings)
    if not any(quotas.values()):
        raise BenchloomError(
            "every item was voted Other, so none can be kept. Give dimensions that fit the pool."
        )
    return quotas


def selection_of(
    pool: Pool, quotas: Mapping[str, int], settings: Select, drawn: Indices
) -> Selection:
    kept = {pool.ids[row]: place for place, row in enumerate(drawn)}
    notes = shortfalls(pool.sizes, quotas, settings, pool.other)
    selection = Selection({}, {}, notes, kept if settings.method == "spread" else {})
    cause = "not the nearest to a K-Means centre" if settings.method == "kmeans" else "not drawn"
    for name, rows in pool.members.items():
        quota = quotas[name]
        reason = f"over_quota: {cause if quota else 'not drawn'}; "
        reason += f"its dimension keeps {quota} of {len(rows)}"
        if name == pool.other and not quota:
            reason = "no_dimension: it fits none of the dimensions"
        for item in (pool.ids[row] for row in rows):
            if item in kept:
                selection.weights[item] = len(rows) / quota
            else:
                selection.reasons[item] = reason
    return selection


def draw_subsets(
    pool: Pool,
    quotas: Mapping[str, int],
    method: str,
    seed: int,
    count: int,
    results: NDArray[Any] | None = None,
) -> Indices:
    """`count` subsets of the pool's rows, each with its dimensions in the pool's order."""
    if method == "spread":
        design = SpreadDesign(pool.features(results), pool.members, quotas)
        return design.draw(count, np.random.default_rng(derived_seed(seed, "select")))

    def chosen(name: str, rows: Indices, seed: int) -> Indices:
        quota, own_seed = quotas[name], derived_seed(seed, "select", name)
        if quota in (0, len(rows)) or method == "random":
            return rows[np.random.default_rng(own_seed).permutation(len(rows))[:quota]]
        return rows[nearest_to_centres(pool.vectors[rows], quota, own_seed)]

    return np.array(
        [
            np.concatenate([chosen(name, rows, seed + at) for name, rows in pool.members.items()])
            for at in range(count)
        ]
    )
