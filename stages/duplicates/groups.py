"""Items that share a picture or a row form a group, which stays in one split."""

from array import array
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ...core.hashing import digest
from ...schemas.item import Item
from ...schemas.kinds import kind_of
from .pictures import copied_pictures


def _leaders(chains: Iterable[Sequence[str]], keys: Iterable[str]) -> dict[str, str]:
    """For each of `keys`, the smallest of them that the chains link it to."""
    number: dict[str, int] = {}
    ends = array("q")
    for chain in chains:
        first = number.setdefault(chain[0], len(number))
        for key in chain[1:]:
            ends.extend((first, number.setdefault(key, len(number))))
    links = np.frombuffer(ends, np.int64).reshape(-1, 2).T
    graph = coo_array((np.ones(len(ends) // 2, bool), tuple(links)), (len(number) + 1,) * 2)
    part = connected_components(graph, directed=False)[1].tolist()
    smallest: dict[int, str] = {}
    return {key: smallest.setdefault(part[number[key]], key) for key in sorted(set(keys))}


def media_identities(items: Sequence[Item], copies: Mapping[str, str]) -> dict[str, str]:
    """One key for each real picture or video, by `Medium.key`.

    Present media are known by their bytes, absent ones by their resolved path.
    """
    media = [medium for item in items for medium in item.media]
    chains = [[m.key, m.location] if m.location and not m.present else [m.key] for m in media]
    return _leaders([*chains, *copies.items()], (medium.key for medium in media))


def picture_identities(
    items: Sequence[Item], thumbnails: Mapping[str, bytes], near: bool = True
) -> dict[str, str]:
    """As `media_identities`; with `near`, a rescaled or re-encoded copy is its original."""
    compared = (item for item in items if not kind_of(item).identity(item))
    pictures = {m.key: m for item in compared for m in item.pictures if m.kind == "image"}
    return media_identities(items, copied_pictures(pictures, thumbnails) if near else {})


def shown(item: Item, identity: Mapping[str, str]) -> tuple[str, ...]:
    """What an item is about."""
    if own := kind_of(item).identity(item):
        return (own,)
    if not item.media:
        return ()
    # Unrelated videos have black frames in common.
    return tuple(identity[medium.key] for medium in item.media if medium.kind != "frame")


def assign_groups(links: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Item id to group, given the keys of each item. One key in common joins two items."""
    leaders = _leaders(links.values(), (key for keys in links.values() for key in keys))
    return {item: digest(leaders[keys[0]])[:16] for item, keys in links.items()}
