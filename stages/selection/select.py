"""Choose each dimension's items."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from ...core.errors import BenchloomError
from ...schemas.recipe import Select
from ...schemas.selection import METHODS
from ..vectors import Indices
from .methods import SelectionMethod
from .pool import Pool, shortfalls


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
    method: type[SelectionMethod] = METHODS[settings.method]
    selection = Selection({}, {}, notes, kept if method.is_ordered else {})
    for name, rows in pool.members.items():
        quota = quotas[name]
        reason = f"over_quota: {method.cause if quota else 'not drawn'}; "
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
    own: SelectionMethod = METHODS[method]()
    return own.draw(pool, quotas, seed, count, results)
