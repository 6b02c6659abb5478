"""The ways of choosing a dimension's items."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ...core.errors import BenchloomError
from ...core.hashing import derived_seed
from ..vectors import Indices
from .centres import nearest_to_centres, nearest_to_free_centres
from .pool import Pool
from .spread import SpreadDesign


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

        def chosen(name: str, rows: Indices, seed: int) -> Indices:
            quota, own_seed = quotas[name], derived_seed(seed, "select", name)
            method = Random() if quota in (0, len(rows)) else self
            found = np.asarray(method.choose(pool, rows, quota, own_seed), np.int64)
            if found.shape != (quota,) or len(np.intersect1d(found, rows)) != quota:
                raise BenchloomError(
                    f"the selection method {self.name} has to return {quota} different rows of "
                    f"those that it is given, and for {name} it did not. Correct its `choose`."
                )
            return found

        members = pool.members.items()
        subsets = ([chosen(name, rows, seed + at) for name, rows in members] for at in range(count))
        return np.array(list(map(np.concatenate, subsets)))


class Random(SelectionMethod):
    name, is_sample, cause = "random", True, "not drawn"

    def choose(self, pool: Pool, rows: Indices, quota: int, seed: int) -> Indices:
        return rows[np.random.default_rng(seed).permutation(len(rows))[:quota]]


class KMeans(SelectionMethod):
    name, cause = "kmeans", "not the nearest to a K-Means centre"

    def choose(self, pool: Pool, rows: Indices, quota: int, seed: int) -> Indices:
        return rows[nearest_to_centres(pool.vectors[rows], quota, seed)]

    def choose_beside(
        self, pool: Pool, rows: Indices, kept: Indices, quota: int, seed: int
    ) -> Indices:
        return rows[nearest_to_free_centres(pool.vectors[rows], pool.vectors[kept], quota, seed)]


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
