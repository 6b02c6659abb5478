"""What the whole pool would have given, from the scores on the items that were drawn from it."""

from collections import Counter
from collections.abc import Hashable

import numpy as np

from ..schemas.release_reader import Release
from .intervals import Array, Figure, figure, no_figure, pool_mean, weighted_mean

# With less of the pool behind it, a figure would be taken for what it is not.
_LEAST_REPRESENTED = 0.9


class PoolDesign:
    def __init__(self, release: Release, groups: Array) -> None:
        self._manifest, self._groups = release.manifest, groups
        strata, sizes = _strata(release)
        codes = {stratum: code for code, stratum in enumerate(sizes)}
        self._strata = np.array([codes[stratum] for stratum in strata], np.int64)
        self._sizes = np.array(list(sizes.values()))
        places = [release.by_id("draw_order").get(entry.item.id, 0) for entry in release.entries]
        self._order = np.lexsort((np.array(places), self._strata))
        self._lined_up = bool(release.by_id("draw_order"))

    def estimate(self, scores: Array, offered: Array) -> Figure:
        """`offered` marks the drawn items that a model met; of those, NaN does not count."""
        drawn = np.bincount(self._strata[offered], minlength=len(self._sizes))
        weights = self._sizes[self._strata] / np.maximum(drawn[self._strata], 1)
        counted, pool = offered & ~np.isnan(scores), self._sizes.sum()
        represented = self._sizes[drawn > 0].sum() / pool
        whole = counted.sum() == self._manifest.counts["kept"]
        facts = {
            "approximate": not (self._manifest.is_sample and whole and represented == 1),
            "covers": round(float(weights[counted].sum() / pool), 12),
        }
        if not counted.any() or represented < _LEAST_REPRESENTED:
            return no_figure() | facts
        if whole:
            design = (drawn[drawn > 0].tolist(), self._sizes[drawn > 0].tolist(), self._lined_up)
            found = figure(*pool_mean(scores[self._order], *design))
        elif weights[counted].max() == 1:
            found = figure(*[scores[counted].mean()] * 3)
        else:
            # Splits are dealt by group, so a part of the release is a draw of groups.
            found = weighted_mean(scores[counted], weights[counted], self._groups[counted])
        if not self._manifest.is_sample:
            return no_figure() | {"value": found["value"]} | facts
        # Of a stratum with no item, anything may be true.
        low, high = represented * found["low"], 1 - represented * (1 - found["high"])
        return figure(found["value"], low, max(high, found["value"])) | facts


def _strata(release: Release) -> tuple[list[Hashable], Counter[Hashable]]:
    """That of each entry, and the size of each in the pool."""
    manifest = release.manifest
    if not manifest.extends:
        sizes = Counter[Hashable]({name: own["pool"] for name, own in manifest.dimensions.items()})
        return [entry.dimension for entry in release.entries], sizes
    # An older release has no strata, and its sources come nearest to them.
    part = "stratum" if "stratum" in release.ledger.column_names else "source"
    rows = zip(*release.ledger.select(["id", "dimension", part]).to_pydict().values(), strict=True)
    strata = {item: (dimension, own) for item, dimension, own in rows if dimension is not None}
    return [strata[entry.item.id] for entry in release.entries], Counter(strata.values())
