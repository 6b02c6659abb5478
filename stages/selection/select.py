"""Choose each dimension's items."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...schemas.dimensions import DimensionSet
from ...schemas.errors import BenchloomError
from ...schemas.hashing import derived_seed
from ...schemas.recipe import Select
from ..vectors import Indices, Vectors, kmeans_centres, nearest_neighbours
from .quotas import allocate, shortfalls


@dataclass(frozen=True)
class Selection:
    # Of each kept item, by id.
    weights: dict[str, float]
    # For each other item.
    reasons: dict[str, str]
    notes: list[str]


def select_items(
    ids: Sequence[str],
    labels: Sequence[str],
    vectors: Vectors,
    dimensions: DimensionSet,
    settings: Select,
    seed: int,
) -> Selection:
    members: dict[str, list[int]] = defaultdict(list, {d.name: [] for d in dimensions.dimensions})
    for row in sorted(range(len(ids)), key=ids.__getitem__):
        members[labels[row]].append(row)
    sizes = {name: len(rows) for name, rows in members.items()}
    # The root mean square distance from the dimension's centre.
    spreads = {
        name: float(np.sqrt(vectors[rows].var(axis=0).sum()))
        for name, rows in members.items()
        if rows and settings.allocation == "adaptive"
    }
    quotas = allocate(sizes, settings, dimensions.other, spreads)
    if not any(quotas.values()):
        raise BenchloomError(
            "every item was voted Other, so none can be kept. Give dimensions that fit the pool."
        )
    selection = Selection({}, {}, shortfalls(sizes, quotas, settings, dimensions.other))
    for name, rows in members.items():
        quota, own_seed = quotas[name], derived_seed(seed, "select", name)
        if quota in (0, len(rows)) or settings.method == "random":
            chosen = np.random.default_rng(own_seed).permutation(len(rows))[:quota]
            reason = "not drawn"
        else:
            chosen = nearest_to_centres(vectors[rows], quota, own_seed)
            reason = "not the nearest to a K-Means centre"
        reason = f"over_quota: {reason}; its dimension keeps {quota} of {len(rows)}"
        if name == dimensions.other and not quota:
            reason = "no_dimension: it fits none of the dimensions"
        kept = {ids[rows[at]] for at in chosen}
        selection.weights.update({item: len(rows) / quota for item in sorted(kept)})
        selection.reasons.update({ids[row]: reason for row in rows if ids[row] not in kept})
    return selection


def nearest_to_centres(vectors: Vectors, count: int, seed: int) -> Indices:
    """Exactly `count` different rows, one for each K-Means cluster as far as there are clusters."""
    shuffled = np.random.default_rng(seed).permutation(len(vectors))
    copies: dict[bytes, list[int]] = defaultdict(list)
    for row in shuffled.tolist():
        copies[vectors[row].tobytes()].append(row)
    if len(copies) <= count:
        # Every distinct vector once, then every one a second time, and so on.
        turns = sorted(
            (turn, at, row)
            for at, rows in enumerate(copies.values())
            for turn, row in enumerate(rows)
        )
        return np.array([row for _, _, row in turns[:count]], np.int64)
    distinct = np.array([rows[0] for rows in copies.values()], np.int64)
    points = vectors[distinct]
    centres = kmeans_centres(points, count, seed)
    clusters = nearest_neighbours(points, centres, 1)[:, 0]
    # Rounded, so that the seed and not rounding error chooses between two equally near points.
    distances = np.linalg.norm(points - centres[clusters], axis=1).round(4)
    nearest_first = np.argsort(distances, kind="stable")
    chosen = nearest_first[np.unique(clusters[nearest_first], return_index=True)[1]]
    # Each empty cluster's place goes to the point that the centres cover worst.
    spare = nearest_first[~np.isin(nearest_first, chosen)][::-1]
    return np.asarray(distinct[np.concatenate([chosen, spare[: count - len(chosen)]])], np.int64)
