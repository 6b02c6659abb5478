"""Select for a next version, and say what that does to the estimate of the pool."""

from dataclasses import replace
from typing import Any

from numpy.typing import NDArray

from ...schemas.recipe import Select
from ..selection.pool import Pool
from ..selection.refill import CarriedPlaces, select_around
from ..selection.select import Selection, select_items
from .carried_over import CarriedOver
from .earlier import Earlier


def select_again(
    pool: Pool,
    earlier: Earlier,
    carried_over: CarriedOver,
    settings: Select,
    seed: int,
    results: NDArray[Any] | None,
) -> Selection:
    released = set(carried_over.released) & set(pool.ids)
    if not released:
        return select_items(pool, settings, seed, results)
    entries = {
        item: earlier.ledger.get(
            carried_over.forebears.get(item) or carried_over.same.get(item, item)
        )
        for item in pool.ids
    }
    pooled = {item: entry for item, entry in entries.items() if entry and entry["dimension"]}
    strata = {item: repr((own["dimension"], own["stratum"])) for item, own in pooled.items()}
    selection = select_around(pool, CarriedPlaces(released, strata), settings, seed, results)
    kept, old = selection.weights, earlier.manifest
    if (new := len(pool.ids) - len(pooled)) and kept.keys() <= released:
        selection.notes.append(
            f"none of the {new:,} new items got a place, because released items fill every "
            "quota; raise `select.size` or `select.per_dimension`"
        )
    labels = zip(pool.ids, pool.labels, strict=True)
    unmoved = sum(item in pooled and pooled[item]["dimension"] == label for item, label in labels)
    same_pool = unmoved == len(pool.ids) == sum(own["pool"] for own in old.dimensions.values())
    if same_pool and kept.keys() == released and len(released) == len(earlier.rows):
        # Still the earlier draw, with all that held for it.
        order = {i: pooled[i]["draw_order"] for i in kept if pooled[i]["draw_order"] is not None}
        selection = replace(selection, draw_order=order)
    sampled = any(weight > 1 for weight in kept.values())
    return replace(selection, approximate=sampled and not old.is_sample)
