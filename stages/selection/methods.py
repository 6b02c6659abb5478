"""The ways of choosing a dimension's items."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ...core.errors import BenchloomError
from ...core.hashing import bytes_digest, derived_seed
from ...core.threads import in_parallel
from ..vectors import Indices, Vectors, kmeans_centres, nearest_neighbours, row_blocks
from .pool import Pool
from .spread import SpreadDesign

_ITERATIONS = 10


def nearest_to_centres(vectors: Vectors, count: int, seed: int) -> Indices:
    """Exactly `count` different rows, one for each K-Means cluster as far as there are clusters."""
    shuffled = np.random.default_rng(seed).permutation(len(vectors))
    copies: dict[str, list[int]] = defaultdict(list)
    for row in shuffled.tolist():
        copies[bytes_digest(vectors[row].tobytes())].append(row)
    if len(copies) <= count:
        # Every distinct vector once, then every one a second time, and so on.
        turns = sorted(
            (turn, at, row)
            for at, rows in enumerate(copies.values())
            for turn, row in enumerate(rows)
        )
        return np.array([row for _, _, row in turns[:count]], np.int64)
    distinct = np.array([rows[0] for rows in copies.values()], np.int64)
    vectors = vectors[distinct]
    return distinct[_nearest_of_each(vectors, kmeans_centres(vectors, count, seed))]


def _nearest_of_each(points: Vectors, centres: Vectors) -> Indices:
    clusters = nearest_neighbours(points, centres, 1)[:, 0]
    # Rounded, so that the seed and not rounding error chooses between two equally near points.
    gaps = (points[rows] - centres[clusters[rows]] for rows in row_blocks(len(points), 1024))
    distances = np.concatenate([np.linalg.norm(own, axis=1) for own in gaps]).round(4)
    nearest_first = np.argsort(distances, kind="stable")
    chosen = nearest_first[np.unique(clusters[nearest_first], return_index=True)[1]]
    # Each empty cluster's place goes to the point that the centres cover worst.
    spare = nearest_first[~np.isin(nearest_first, chosen)][::-1]
    return np.asarray(np.concatenate([chosen, spare[: len(centres) - len(chosen)]]), np.int64)


def nearest_to_free_centres(vectors: Vectors, fixed: Vectors, count: int, seed: int) -> Indices:
    """As `nearest_to_centres`, where the `fixed` points are further centres that cannot move."""
    random = np.random.default_rng(seed)
    covered = np.square(vectors - fixed[nearest_neighbours(vectors, fixed, 1)[:, 0]]).sum(axis=1)
    lengths, gaps, starts = np.square(vectors).sum(axis=1), covered, []
    # As K-Means++ starts: where the centres so far are far away.
    for _ in range(count):
        chances = np.maximum(gaps.astype(np.float64).round(4), 1e-9)
        starts.append(row := random.choice(len(vectors), p=chances / chances.sum()))
        gaps = np.minimum(gaps, lengths + lengths[row] - 2 * vectors @ vectors[row])
    centres = vectors[starts]
    for _ in range(_ITERATIONS):
        clusters = nearest_neighbours(vectors, centres, 1)[:, 0]
        won = np.square(vectors - centres[clusters]).sum(axis=1) < covered
        sums, sizes = np.zeros_like(centres), np.bincount(clusters[won], minlength=count)
        np.add.at(sums, clusters[won], vectors[won])
        centres[sizes > 0] = sums[sizes > 0] / sizes[sizes > 0, None]
    return _nearest_of_each(vectors, centres)


class SelectionMethod:
    """A new one needs only `choose`."""

    name: ClassVar[str]
    # Whether all items of a dimension have one chance, as an interval for the pool needs.
    is_sample: ClassVar[bool] = False
    # Whether neighbours in a draw are alike, which narrows that interval.
    is_ordered: ClassVar[bool] = False
    reads_results: ClassVar[bool] = False
    # For the ledger, why an item was left out.
    cause: ClassVar[str] = "not chosen"
    # How many dimensions `choose` may work on at once, each in a thread.
    _threads: ClassVar[int] = 1

    def choose(self, pool: Pool, rows: Indices, quota: int, seed: int) -> Sequence[int] | Indices:
        """`quota` of the pool's `rows`, which are those of one dimension."""
        raise NotImplementedError

    def choose_beside(
        self, pool: Pool, rows: Indices, kept: Indices, quota: int, seed: int
    ) -> Indices | None:
        """For a next version, where others are `kept` already. None leaves it to `draw`."""
        return None

    def draw(
        self,
        pool: Pool,
        quotas: Mapping[str, int],
        seed: int,
        count: int,
        results: NDArray[Any] | None = None,
    ) -> Indices:
        """`count` subsets of the pool's rows, each with its dimensions in the pool's order."""

        def chosen(task: tuple[int, str]) -> Indices:
            rows, quota = pool.members[name := task[1]], quotas[name]
            own_seed = derived_seed(seed + task[0], "select", name)
            method = Random() if quota in (0, len(rows)) else self
            found = np.asarray(method.choose(pool, rows, quota, own_seed), np.int64)
            if found.shape != (quota,) or len(np.intersect1d(found, rows)) != quota:
                raise BenchloomError(
                    f"the selection method {self.name} has to return {quota} different rows of "
                    f"those that it is given, and for {name} it did not. Correct its `choose`."
                )
            return found

        parts = in_parallel(chosen, product(range(count), pool.members), self._threads)
        return np.concatenate(list(parts)).reshape(count, -1)


class Random(SelectionMethod):
    name, is_sample, cause = "random", True, "not drawn"

    def choose(self, pool: Pool, rows: Indices, quota: int, seed: int) -> Indices:
        return rows[np.random.default_rng(seed).permutation(len(rows))[:quota]]


class KMeans(SelectionMethod):
    name, cause = "kmeans", "not the nearest to a K-Means centre"
    _threads = 64

    def choose(self, pool: Pool, rows: Indices, quota: int, seed: int) -> Indices:
        return rows[nearest_to_centres(pool.embeddings[rows], quota, seed)]

    def choose_beside(
        self, pool: Pool, rows: Indices, kept: Indices, quota: int, seed: int
    ) -> Indices:
        vectors = pool.embeddings
        return rows[nearest_to_free_centres(vectors[rows], vectors[kept], quota, seed)]


class Spread(SelectionMethod):
    name, cause = "spread", "not drawn"
    is_sample = is_ordered = reads_results = True

    def draw(
        self,
        pool: Pool,
        quotas: Mapping[str, int],
        seed: int,
        count: int,
        results: NDArray[Any] | None = None,
    ) -> Indices:
        design = SpreadDesign(pool.features(results), pool.members, quotas)
        return design.draw(count, np.random.default_rng(derived_seed(seed, "select")))
