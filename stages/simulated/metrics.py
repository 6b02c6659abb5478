"""What the manifest, the card and the report say of simulated items."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import mean
from typing import Any

from ...schemas.item import Item
from ...schemas.simulated.key import WorldKey, setting_name, world_key
from ...schemas.simulated.recipe import Gym
from ...worlds.catalogue import world_type

_SKIPS_NAMED = 10
Counts = Mapping[str, Mapping[str, int]]


def _keys(items: Sequence[Item]) -> list[WorldKey]:
    return [key for item in items if (key := world_key(item))]


def _versions(keys: Sequence[WorldKey]) -> dict[str, int]:
    return {task: world_type(task).version for task in sorted({key.task for key in keys})}


def _lengths(keys: Sequence[WorldKey]) -> dict[str, float] | None:
    if not (own := [key.fewest for key in keys if key.fewest]):
        return None
    return {"least": min(own), "mean": round(mean(own), 2), "most": max(own)}


def tabletop_figures(items: Sequence[Item]) -> dict[str, Any]:
    levels: dict[str, list[WorldKey]] = defaultdict(list)
    for key in (keys := _keys(items)):
        levels[str(key.level)].append(key)
    order = ("perception", "reasoning", "planning", "execution")
    return {
        "versions": _versions(keys),
        "levels": {
            level: {
                "items": len(levels[level]),
                "tiers": Counter(key.setting for key in levels[level]),
                "kinds": Counter(key.kind for key in levels[level] if key.kind),
                "fewest": _lengths(levels[level]),
            }
            for level in order
            if level in levels
        },
    }


def gym_figures(items: Sequence[Item], tested: Counts, taught: Counts) -> dict[str, Any]:
    """`tested` has the fates of the draws by setting, and `taught` by task."""
    settings: dict[str, list[WorldKey]] = defaultdict(list)
    for key in (keys := _keys(items)):
        settings[setting_name(key.task, key.setting)].append(key)

    def fates(counts: Mapping[str, int], *names: str) -> dict[str, int]:
        return {name: counts.get(name, 0) for name in ("drawn", *names, "kept")}

    return {
        "versions": _versions(keys),
        "episodes": {name: fates(own, "repeated") for name, own in tested.items()},
        "fewest": {name: _lengths(settings[name]) for name in tested},
        "demonstrations": {
            name: fates(own, "repeated", "in_test", "not_won") for name, own in taught.items()
        },
    }


def shortfalls(figures: Mapping[str, Any], settings: Gym, skipped: Sequence[str]) -> list[str]:
    notes = [
        f"{name} ran out of new starts after {own['kept']:,} of {wanted:,} {part}"
        for part in ("episodes", "demonstrations")
        for wanted in [getattr(settings, part)]
        for name, own in figures[part].items()
        if own["kept"] < wanted and name != "imported"
    ]
    notes += [f"skipped an asset: {note}" for note in skipped[:_SKIPS_NAMED]]
    if skipped[_SKIPS_NAMED:]:
        notes.append(f"skipped {len(skipped) - _SKIPS_NAMED:,} more assets")
    if imported := figures["demonstrations"].get("imported"):
        notes.append(
            f"{imported['kept']:,} imported episodes were kept on their recorded reward; they come "
            "from another simulator, so none was replayed or compared with the tests"
        )
    return notes
