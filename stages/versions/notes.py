"""What to tell about the dimensions of a next version."""

from collections.abc import Iterable, Mapping

from ...schemas.dimensions import Assignment, DimensionSet
from .carried_over import CarriedOver
from .earlier import Earlier

# New items that fit nowhere call for new dimensions when they are this many and this share.
_FEWEST_STRAYS, _STRAY_SHARE = 3, 0.2
_NAMES_SHOWN = 12


def dimension_changes(old: DimensionSet, new: DimensionSet) -> dict[str, list[str]]:
    before, after = ({d.name: d.definition for d in own.dimensions} for own in (old, new))
    # A column's definitions only name the sources.
    defined = "column" not in (old.method, new.method)
    return {
        "added": [name for name in after if name not in before],
        "removed": [name for name in before if name not in after],
        "redefined": [n for n in after if defined and before.get(n, after[n]) != after[n]],
    }


def labelling_notes(
    earlier: Earlier,
    carried_over: CarriedOver,
    dimensions: DimensionSet,
    voted: Mapping[str, Assignment],
    final: Mapping[str, Assignment],
) -> list[str]:
    old, column = earlier.dimensions, dimensions.method == "column"
    effects = {
        "added": "" if column else "; only new items can join them",
        "removed": "" if column else "; their items were voted on again",
        "redefined": "; earlier items keep their labels",
    }
    notes = [
        f"dimensions {change} since the earlier release: {_few(names)}{effects[change]}"
        for change, names in dimension_changes(old, dimensions).items()
        if names
    ]
    carried = {item: own for item, own in carried_over.assignments.items() if item in final}
    moved = sum(own.dimension != final[item].dimension for item, own in carried.items())
    if column and moved:
        notes.append(
            f"{moved:,} earlier items follow their category or review to another dimension"
        )
    if carried and old.voters and dimensions.voters and old.voters != dimensions.voters:
        notes.append(
            f"the votes on {len(carried):,} items are by earlier voters: {_few(old.voters)}"
        )
    strays = sum(final[item].dimension == dimensions.other for item in voted)
    if strays >= max(_FEWEST_STRAYS, _STRAY_SHARE * len(voted)):
        notes.append(
            f"{strays:,} of the {len(voted):,} new items fit no dimension; list the dimensions "
            "under `dimensions.given` with one more, or remove `extends` to induce them anew"
        )
    return notes


def _few(names: Iterable[str]) -> str:
    own = list(dict.fromkeys(names))
    more = f" and {len(own) - _NAMES_SHOWN:,} more" if len(own) > _NAMES_SHOWN else ""
    return ", ".join(own[:_NAMES_SHOWN]) + more
