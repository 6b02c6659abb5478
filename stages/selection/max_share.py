"""Share the places so that no value of a field has too many, as an integer programme.

In order of precedence: the caps and the size, each dimension's quota, the items that are released
already, and the same chance for all items of a dimension.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, repeat

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array

from ...core.errors import InputError
from ...schemas.selection import Select
from .quotas import Counts, listing, named_places

_HELD_GAIN = 100
_QUOTA_COST = 1000
# Costs rise in steps, each this much further from the best count than the one before.
_STEP = 1.1
_MOST_NODES = 1000
_SLACK = 1e-9


@dataclass(frozen=True, order=True)
class Cell:
    """The items of one dimension that the caps and pins treat alike."""

    dimension: str
    pinned: bool
    # The fields and values whose caps it counts towards.
    capped: tuple[tuple[str, str], ...]


class _Programme:
    """Its first variables are the cells' counts, and the next is their total."""

    def __init__(self, sizes: Mapping[Cell, int], settings: Select, quotas: Counts) -> None:
        self.cells, self.total = list(sizes), len(sizes)
        self.bounds = [(size * cell.pinned, size) for cell, size in sizes.items()]
        self.bounds.append((0, sum(quotas.values())))
        self.costs = [0.0] * len(self.bounds)
        self.rows: list[tuple[dict[int, float], float, float]] = []
        self.members: dict[str, dict[int, float]] = defaultdict(dict)
        capped: dict[tuple[str, str], dict[int, float]] = defaultdict(dict)
        for at, cell in enumerate(self.cells):
            self.members[cell.dimension][at] = 1
            for pair in cell.capped:
                capped[pair][at] = 1
        self.rows.append((dict.fromkeys(range(self.total), 1.0) | {self.total: -1}, 0, 0))
        for (field, _), own in capped.items():
            self.rows.append((own | {self.total: -settings.max_share[field]}, -np.inf, _SLACK))
        named = named_places(quotas, settings)
        for name, own in self.members.items():
            if name in named or not isinstance(settings.size, int):
                self.rows.append((own, quotas[name] * (name in named), quotas[name]))

    def add_steps(self, terms: dict[int, float], steps: Iterator[tuple[int, float]]) -> None:
        """A convex cost of the sum of `terms`: each step has a width, and a cost for each unit."""
        row = dict(terms)
        for width, cost in steps:
            row[len(self.costs)] = -1
            self.costs.append(cost)
            self.bounds.append((0, width))
        self.rows.append((row, 0, 0))

    def solve(self) -> list[int] | None:
        terms, lows, highs = zip(*self.rows, strict=True)
        triples = [(value, row, at) for row, own in enumerate(terms) for at, value in own.items()]
        values, *places = zip(*triples, strict=True)
        found = milp(
            self.costs,
            integrality=np.arange(len(self.costs)) <= self.total,
            bounds=Bounds(*zip(*self.bounds, strict=True)),
            constraints=LinearConstraint(coo_array((values, tuple(places))), lows, highs),
            options={"mip_rel_gap": 0, "node_limit": _MOST_NODES},
        )
        return None if found.x is None else [round(own) for own in found.x[: self.total + 1]]


def _spans(best: float, most: int, *further: int) -> Iterator[tuple[int, int]]:
    count = math.ceil(math.log(most + 1, _STEP)) + 1
    gaps = {0, *(round(_STEP**at) for at in range(count))}
    ends = {0, most, *further, *(int(best) + side * gap for gap in gaps for side in (1, -1))}
    return pairwise(sorted(end for end in ends if 0 <= end <= most))


def capped_counts(
    sizes: Mapping[Cell, int], held: Mapping[Cell, int], quotas: Counts, settings: Select
) -> dict[Cell, int]:
    largest = _Programme(sizes, settings, quotas)
    largest.costs[largest.total] = -1
    total = (largest.solve() or [0])[-1]
    # Where the whole pool would be taken, the caps leave as much of it as they can.
    exact = isinstance(settings.size, int) and settings.size <= sum(sizes.values())
    if not total or (exact and total < sum(quotas.values())):
        raise InputError(_clash(sizes, settings, total))
    own = _Programme(sizes, settings, quotas)
    own.bounds[own.total] = (total, total)
    weight = _QUOTA_COST * max(quotas.values())
    for name, terms in own.members.items():
        cells, quota = {at: own.cells[at] for at in terms}, max(quotas[name], 0.01)
        size = sum(sizes[cell] for cell in cells.values())
        spans = _spans(quota, size)
        own.add_steps(terms, ((b - a, weight * ((a + b) / 2 / quota - 1)) for a, b in spans))
        for at, cell in cells.items():
            due, kept = quota * sizes[cell] / size, held.get(cell, 0)
            # The first place is cheapest, since a cell with none is missing from the estimate.
            steps = (
                (b - a, math.log(((a + b - 1) / 2 + 1e-6) / due) - _HELD_GAIN * (b <= kept))
                for a, b in _spans(due, sizes[cell], 1, kept)
            )
            own.add_steps({at: 1}, steps)
    counts = own.solve() or largest.solve() or []
    return dict(zip(own.cells, counts, strict=False))


def _clash(sizes: Mapping[Cell, int], settings: Select, most: int) -> str:
    others = [f"a `select.size` of {settings.size:,}"] if isinstance(settings.size, int) else []
    others += ["`select.per_dimension`"] * bool(settings.per_dimension)
    others += ["`select.pin`"] * any(cell.pinned for cell in sizes)
    offered = Counter[tuple[str, str]]()
    for cell, size in sizes.items():
        offered.update(dict.fromkeys(cell.capped, size))
    crowded = listing([f"{field} '{value}' ({n:,})" for (field, value), n in offered.most_common()])
    caps = ", ".join(f"{field}: {share:g}" for field, share in settings.max_share.items())
    return (
        f"`select.max_share` {{{caps}}} cannot hold with {' and '.join(others) or 'this pool'}. "
        f"Of the pool's {sum(sizes.values()):,} items, too many have the {crowded}. "
        + (f"The largest suite that fits has {most:,} items. " if most else "")
        + "Raise the share, ask for fewer items, or add others."
    )


def cells_of(
    labels: Sequence[str],
    pinned: Sequence[bool],
    values: Mapping[str, Sequence[Sequence[str]]],
    settings: Select,
    total: int,
) -> list[Cell]:
    """`values` has each item's, by field. One too rare to reach its cap makes no cell."""
    # Unless the size is given, the total is not known yet.
    least = total if isinstance(settings.size, int) and settings.size <= len(labels) else 0
    crowded = {
        (field, value)
        for field, column in values.items()
        for value, count in Counter(value for own in column for value in own).items()
        if count > settings.max_share[field] * least
    }

    def capped(row: int) -> tuple[tuple[str, str], ...]:
        pairs = ((field, value) for field, column in values.items() for value in column[row])
        return tuple(pair for pair in pairs if pair in crowded)

    caps = map(capped, range(len(labels))) if crowded else repeat(())
    return list(map(cache(Cell), labels, pinned, caps))


def cut_by_caps(
    sizes: Mapping[Cell, int], counts: Mapping[Cell, int], quotas: Counts, settings: Select
) -> dict[Cell, tuple[str, str]]:
    """For each cell that has fewer places than its part of the quota, the cap that is reached."""
    taken, pool = Counter[tuple[str, str]](), Counter[str]()
    for cell, count in counts.items():
        taken.update(dict.fromkeys(cell.capped, count))
        pool[cell.dimension] += sizes[cell]
    total = sum(counts.values())
    return {
        cell: pair
        for cell, count in counts.items()
        for pair in cell.capped
        if taken[pair] + 1 > settings.max_share[pair[0]] * total + _SLACK
        and count + 1 <= quotas[cell.dimension] * sizes[cell] / pool[cell.dimension]
    }


def require_possible(
    values: Mapping[str, Sequence[Sequence[str]]], pinned: Sequence[bool], settings: Select
) -> int:
    """Before there are labels, a clash that no labels could avoid. Returns the size."""
    size = settings.size if isinstance(settings.size, int) else len(pinned)
    own = settings.model_copy(update={"per_dimension": None})
    cells = cells_of([""] * len(pinned), pinned, values, own, total := min(size, len(pinned)))
    if sum(pinned) > total:
        return total
    return sum(capped_counts(Counter(cells), {}, {"": total}, own).values())
