"""De-duplicate and group so that what was released stays, and no group joins two splits."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from scipy.cluster.hierarchy import DisjointSet

from ...core.hashing import digest
from ...core.spelling import loose
from ...schemas.item import Item
from ...schemas.recipe import Duplicates
from ..duplicates.find import Match, Search, find_duplicates
from ..duplicates.groups import picture_identities, shown
from ..vectors import VectorRows, own_neighbours
from .carried_over import CarriedOver
from .history import wording


@dataclass(frozen=True)
class Separated:
    matches: dict[str, Match]
    groups: dict[str, str]
    # The split of each group that is tied to one.
    fixed: dict[str, str]
    # Why each of these items can be in no split.
    left_out: dict[str, str]


def separate(
    items: Sequence[Item],
    vectors: Callable[[Sequence[Item]], VectorRows],
    thumbnails: Mapping[str, bytes],
    settings: Duplicates,
    carried_over: CarriedOver,
    splits: Collection[str],
    pinned: Collection[str],
    search: Search = own_neighbours,
) -> Separated:
    pooled = set(carried_over.intact)
    left_out = {
        item: f"it is tied to an earlier version's split '{own[0]}', which the recipe lacks"
        for item, own in carried_over.splits.items()
        if own[0] not in splits and len(own) == 1
    }
    left_out |= {item: _joins(own) for item, own in carried_over.splits.items() if len(own) > 1}
    while True:
        rest = [
            item for item in carried_over.by_seniority(items, pinned) if item.id not in left_out
        ]
        if not rest:
            return Separated({}, {}, {}, left_out)
        matches, groups = find_duplicates(rest, vectors(rest), thumbnails, settings, search)
        if carried_over.duplicates == settings.model_dump():
            # The rules weigh an item's words against the whole pool, which has changed.
            matches = {k: m for k, m in matches.items() if not pooled.issuperset([k, m.twin])}
        if not carried_over.splits:
            return Separated(matches, groups, {}, left_out)
        ties: dict[str, set[str]] = defaultdict(set)
        members = defaultdict(list)
        for item in rest:
            ties[groups[item.id]].update(carried_over.splits.get(item.id, ()))
            members[groups[item.id]].append(item)
        torn = [group for group, own in ties.items() if len(own) > 1]
        if not torn:
            fixed = {group: min(own) for group, own in ties.items() if own}
            return Separated(matches, groups, fixed, left_out)
        for group in torn:
            joints = _joints(members[group], matches, thumbnails, settings)
            # Should the joints not explain the group, its most senior split keeps it.
            whole = {item.id: [group] for item in members[group]}
            left_out |= dict(_bridges(joints, carried_over)) or dict(_bridges(whole, carried_over))


def like_rejected(items: Sequence[Item], rejected: Sequence[Item]) -> list[Item]:
    """Those that could be duplicates of the `rejected`, and that nobody has decided on."""
    answers = {loose(item.answer_text or "") for item in rejected}
    return [i for i in items if not i.review and loose(i.answer_text or "") in answers]


def _joins(splits: Collection[str]) -> str:
    names = " and ".join(f"'{split}'" for split in sorted(splits))
    return f"a picture, group or question in common would join released items of {names}"


def _joints(
    items: Sequence[Item],
    matches: Mapping[str, Match],
    thumbnails: Mapping[str, bytes],
    settings: Duplicates,
) -> dict[str, list[str]]:
    """The keys by which the items of one group hang together."""
    identity = picture_identities(items, thumbnails, settings.near)
    joints = {}
    for item in items:
        media = list(shown(item, identity))
        twin = matches[item.id].twin if item.id in matches else item.id
        joints[item.id] = [twin, *media, *item.group_keys, digest(media, *wording(item))]
    return joints


def _bridges(
    joints: Mapping[str, Sequence[str]], carried_over: CarriedOver
) -> Iterator[tuple[str, str]]:
    """Add the items in order, but for each that would tie its part of the group to two splits."""
    parts = DisjointSet(key for keys in joints.values() for key in keys)
    split_of: dict[str, str] = {}
    for item, keys in joints.items():
        splits = {split_of[parts[key]] for key in keys if parts[key] in split_of}
        splits.update(carried_over.splits.get(item, ()))
        if len(splits) > 1:
            yield item, _joins(splits)
            continue
        for key in keys:
            parts.merge(keys[0], key)
        if splits:
            split_of[parts[keys[0]]] = min(splits)
