"""Choose each dimension's items around those that an earlier release has.

Released items make the chances within a dimension unequal. So it falls into strata, each of
items that have had the same chances in every version, and an item stands for its stratum alone.
"""

import heapq
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.hashing import derived_seed
from ...schemas.recipe import Select
from ...schemas.selection import METHODS
from ..vectors import Indices
from .pool import Pool
from .select import Selection, draw_subsets, required_quotas, selection_of


@dataclass(frozen=True)
class CarriedPlaces:
    released: Collection[str]
    # For each item that was in the earlier pool, a name for its stratum there.
    strata: Mapping[str, str]


def select_around(
    pool: Pool, carried: CarriedPlaces, settings: Select, seed: int, results: NDArray[Any] | None
) -> Selection:
    """The selection has no draw order: its items no longer lie at even steps along a line."""
    quotas, strata = required_quotas(pool, settings), _strata(pool, carried)
    released = np.array([item in carried.released for item in pool.ids])
    # What is yet to be drawn: a label for each row that may be, and how many of each label.
    chosen, labels, due = [], [""] * len(pool.ids), {"": 0}
    for name, rows in pool.members.items():
        stay, rest = rows[released[rows]], rows[~released[rows]]
        free = quotas[name] - len(stay)
        if free >= 0:
            chosen.append(stay)
        found, own_seed = None, derived_seed(seed, "select", name)
        if 0 < free < len(rest) and len(stay):
            found = METHODS[settings.method]().choose_beside(pool, rest, stay, free, own_seed)
        if found is not None:
            chosen.append(found)
        elif free:
            held, offered = (stay, rest) if free > 0 else (stay[:0], stay)
            places = _places(quotas[name] - len(held), strata[rows], strata[held], strata[offered])
            due |= {str(stratum): count for stratum, count in places.items()}
            for row in offered:
                labels[row] = str(strata[row])
    if any(due.values()):
        parts = replace(pool, labels=labels, dimensions=due)
        chosen += list(draw_subsets(parts, due, settings.method, seed, 1, results))
    return _weighed(pool, quotas, settings, np.concatenate(chosen), strata, carried)


def _strata(pool: Pool, carried: CarriedPlaces) -> Indices:
    """An earlier stratum of which nothing is released is on a par with the new items."""
    pairs = zip(pool.ids, pool.labels, strict=True)
    keys = {item: (label, carried.strata.get(item, "")) for item, label in pairs}
    shown = {keys[item] for item in carried.released}
    merged = [key if key in shown else (key[0], "") for key in keys.values()]
    numbers = {key: number for number, key in enumerate(sorted(set(merged)))}
    return np.array([numbers[key] for key in merged], np.int64)


def _places(count: int, *strata: Indices) -> dict[int, int]:
    """Given the strata of a dimension's items, of those that stay, and of those on offer.

    Place by place, to the stratum that has the fewest for its size.
    """
    sizes, held, offered = (Counter(own.tolist()) for own in strata)
    places = dict.fromkeys(offered, 0)
    queue = [((held[own] + 0.5) / sizes[own], own) for own in offered]
    heapq.heapify(queue)
    for _ in range(count):
        own = heapq.heappop(queue)[1]
        places[own] += 1
        if places[own] < offered[own]:
            heapq.heappush(queue, ((held[own] + places[own] + 0.5) / sizes[own], own))
    return places


def _weighed(
    pool: Pool,
    quotas: Mapping[str, int],
    settings: Select,
    chosen: Indices,
    strata: Indices,
    carried: CarriedPlaces,
) -> Selection:
    selection = selection_of(pool, quotas, settings, chosen)
    for item, label in zip(pool.ids, pool.labels, strict=True):
        if item in selection.reasons and item in carried.released:
            selection.reasons[item] = (
                f"over_quota: it was released, but its dimension now keeps {quotas[label]}"
            )
    sizes, kept = np.bincount(strata), np.bincount(strata[chosen])
    weights = {pool.ids[row]: float(sizes[strata[row]] / kept[strata[row]]) for row in chosen}
    numbers = dict(zip(pool.ids, strata.tolist(), strict=True))
    return replace(selection, weights=weights, strata=numbers, draw_order={})
