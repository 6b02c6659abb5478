"""The items nearest to K-Means centres."""

from collections import defaultdict

import numpy as np

from ..vectors import Indices, Vectors, kmeans_centres, nearest_neighbours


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
