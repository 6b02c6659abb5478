"""How many items each dimension contributes."""

import heapq
import math
from collections.abc import Mapping

from ...schemas.recipe import Select


def allocate(
    sizes: Mapping[str, int],
    settings: Select,
    other: str | None,
    spreads: Mapping[str, float] | None = None,
) -> dict[str, int]:
    """Quotas that never exceed `sizes`. Unless proportional, `other` only fills what is left."""
    if settings.per_dimension is not None:
        cap = settings.per_dimension
        return {name: 0 if name == other else min(size, cap) for name, size in sizes.items()}
    if not isinstance(settings.size, int) or settings.size >= sum(sizes.values()):
        return dict(sizes)
    if settings.allocation == "proportional":
        return _proportional(sizes, settings.size)
    real = {name: size for name, size in sizes.items() if name != other}
    if settings.allocation == "adaptive":
        quotas = _adaptive(real, spreads or {}, settings.size)
    else:
        quotas = _equal(real, settings.size)
    if other is not None and other in sizes:
        quotas[other] = settings.size - sum(quotas.values())
    return quotas


def _equal(sizes: Mapping[str, int], total: int) -> dict[str, int]:
    """Smallest first, so that what one cannot fill is shared among the larger ones."""
    quotas: dict[str, int] = {}
    for name in sorted(sizes, key=lambda name: (sizes[name], name)):
        quotas[name] = min(sizes[name], total // (len(sizes) - len(quotas)))
        total -= quotas[name]
    return quotas


def _adaptive(sizes: Mapping[str, int], spreads: Mapping[str, float], total: int) -> dict[str, int]:
    """One each, then by spread times the root of the size: between equal and proportional."""
    quotas = dict.fromkeys(sizes, 0)
    claims = {
        name: math.sqrt(size) * max(spreads.get(name, 1), 1e-6) for name, size in sizes.items()
    }
    # Place by place, to the dimension with the highest claim for each place that it holds.
    queue = [(0.0, -claims[name], name) for name, size in sizes.items() if size]
    heapq.heapify(queue)
    for _ in range(min(total, sum(sizes.values()))):
        name = heapq.heappop(queue)[2]
        quotas[name] += 1
        if quotas[name] < sizes[name]:
            heapq.heappush(queue, ((quotas[name] + 0.5) / claims[name], -claims[name], name))
    return quotas


def _proportional(sizes: Mapping[str, int], total: int) -> dict[str, int]:
    pool = sum(sizes.values())
    quotas = {name: size * total // pool for name, size in sizes.items()}
    by_remainder = sorted(sizes, key=lambda name: (-(sizes[name] * total % pool), name))
    for name in by_remainder[: total - sum(quotas.values())]:
        quotas[name] += 1
    return quotas


def shortfalls(
    sizes: Mapping[str, int], quotas: Mapping[str, int], settings: Select, other: str | None
) -> list[str]:
    """Every way in which the selection falls short of what the recipe asked for."""
    notes = []
    real = [name for name in sizes if name != other]
    kept = sum(quotas.values())
    if isinstance(settings.size, int) and kept < settings.size:
        notes.append(
            f"shortfall: {settings.size} items were asked for, but the pool has only {kept}"
        )
    share = settings.per_dimension or 0
    if (
        isinstance(settings.size, int)
        and settings.allocation == "balanced"
        and kept < sum(sizes.values())
    ):
        share = settings.size // len(real)
    if small := [f"{name} ({sizes[name]})" for name in real if 0 < sizes[name] < share]:
        rest = "" if settings.per_dimension else "; the others made up the difference"
        notes.append(f"shortfall: fewer than the quota of {share} in {_listing(small)}{rest}")
    if empty := [name for name in real if not sizes[name]]:
        notes.append(f"no item belongs to {_listing(empty)}")
    if unfilled := [name for name in real if sizes[name] and not quotas[name]]:
        notes.append(f"`select.size` is too small to keep any item of {_listing(unfilled)}")
    return notes


def _listing(names: list[str]) -> str:
    return "; ".join(names[:20]) + (f" and {len(names) - 20} more" if len(names) > 20 else "")
