"""The places that a build takes over, and what that does to the estimate of the pool."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from ..selection.pool import Pool
from ..selection.refill import CarriedPlaces
from ..selection.select import Selection
from ..vectors import Vectors
from .carried_over import CarriedOver
from .lock import Lock

# New items with no place are worth a word once they are this share of the pool.
_UNPLACED_SHARE = 0.02


def carried_places(
    pool: Pool,
    lock: Lock,
    carried_over: CarriedOver,
    rejected: Mapping[str, Vectors],
    splits: Mapping[str, str],
    reviewed: Collection[str],
    rebalance: bool,
) -> CarriedPlaces:
    """`rejected` has the vectors of released items, and `splits` those that items are tied to."""
    found = carried_over.forebears
    places = {item: lock.places[found[item]] for item in pool.ids if item in found}
    held = {item: place for item, place in places.items() if place.row}
    successors = {gone: own.successor for gone, own in lock.places.items() if own.successor}
    peers = defaultdict(list)
    for row, item in enumerate(pool.ids):
        peers[carried_over.strata.get(item)].append(row)
    for gone in sorted(rejected):
        # From its own stratum, so that no weight changes and no copy of it comes in.
        place, seen = lock.places[gone], lock.seen.get(gone)
        rows = peers[seen.stratum] if seen and seen.stratum is not None else []
        rows = [row for row in rows if pool.ids[row] not in held]
        own = place.history.split
        if rows := [row for row in rows if splits.get(pool.ids[row], own) == own] or rows:
            gaps = np.square(pool.embeddings[rows] - rejected[gone]).sum(axis=1)
            successors[gone] = pool.ids[rows[gaps.round(5).argmin()]]
            held[successors[gone]] = place
    return CarriedPlaces(
        held.keys(),
        carried_over.strata,
        {item: place.since for item, place in places.items()},
        reviewed,
        splits,
        {item: own.draw_order for item, own in held.items() if own.draw_order is not None},
        rebalance,
        successors,
    )


def with_remarks(selection: Selection, pool: Pool, carried: CarriedPlaces, lock: Lock) -> Selection:
    shown = {selection.strata[item] for item in selection.weights}
    labels = dict(zip(pool.ids, pool.labels, strict=True))
    drawn = {labels[item] for item in selection.weights}
    unplaced = sum(
        selection.strata[item] not in shown and labels[item] in drawn for item in pool.ids
    )
    notes = [
        f"{unplaced:,} newer items of the pool had no chance of a place, because released items "
        "fill their dimensions' quotas; raise `select.size` or `select.per_dimension`, or select "
        "anew with `--fresh` and no `extends`"
    ] * (unplaced >= _UNPLACED_SHARE * len(pool.ids))
    sampled = any(weight > 1 for weight in selection.weights.values())
    approximate = bool(carried.held) and sampled and not lock.header.is_sample
    # One that rules or a smaller size then kept out never had the place.
    had = selection.weights.keys() | lock.places.keys()
    successors = {gone: own for gone, own in carried.successors.items() if own in had}
    notes = selection.notes + notes
    return replace(selection, notes=notes, approximate=approximate, successors=successors)
