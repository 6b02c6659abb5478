"""Share whole groups among the splits so that each gets its part of every dimension."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.hashing import digest

_Array = NDArray[Any]

# Of a split's kinds of group, the smallest this many are tried in exchanges.
_KINDS_TRIED = 300
_MOST_EXCHANGES = 1000
# Small, so that split sizes only choose among roundings that suit the dimensions.
_SIZE_WEIGHT = 0.7
_UNPLACED = -1


def split_groups(
    groups: Sequence[str],
    dimensions: Sequence[str],
    shares: Mapping[str, float],
    seed: int,
    fixed: Mapping[str, str] | None = None,
) -> dict[str, str]:
    """The split of each group, given each item's group and dimension, and the `fixed` groups."""
    splits = sorted(shares)
    if len(splits) == 1:
        return dict.fromkeys(groups, splits[0])
    names = sorted(set(groups), key=lambda group: digest(seed, group))
    row_of = {group: row for row, group in enumerate(names)}
    columns = np.unique(dimensions, return_inverse=True)[1]
    counts = np.zeros((len(names), columns.max() + 1))
    np.add.at(counts, (np.array([row_of[group] for group in groups]), columns), 1)
    fractions = np.array([shares[split] for split in splits]) / sum(shares.values())
    known = fixed or {}
    placed = np.array([splits.index(known[g]) if g in known else _UNPLACED for g in names])
    free = placed == _UNPLACED
    _deal(counts, fractions, placed)
    _exchange(np.column_stack([counts, _SIZE_WEIGHT * counts.sum(axis=1)]), fractions, placed, free)
    return {group: splits[split] for group, split in zip(names, placed, strict=True)}


def _deal(counts: _Array, fractions: _Array, placed: _Array) -> None:
    """Largest group first, each to the split that is least full of that group's dimensions."""
    targets = np.outer(fractions, counts.sum(axis=0))
    filled = np.array([counts[placed == split].sum(axis=0) for split in range(len(fractions))])
    order = np.argsort(-counts.sum(axis=1), kind="stable")
    for row in order[placed[order] == _UNPLACED]:
        placed[row] = (((filled + counts[row] / 2) / targets) @ counts[row]).argmin()
        filled[placed[row]] += counts[row]


def _exchange(counts: _Array, fractions: _Array, placed: _Array, free: _Array) -> None:
    """Move or swap free groups while that lessens the squared distance from the targets."""
    targets = np.outer(fractions, counts.sum(axis=0))
    kinds = np.unique(counts[:, ::-1], axis=0, return_inverse=True)[1].ravel()
    # The extra row of zeros makes a move a swap with nothing.
    padded, nothing = np.vstack([counts, np.zeros(counts.shape[1])]), len(counts)
    for _ in range(_MOST_EXCHANGES):
        members = [np.flatnonzero(placed == split) for split in range(len(fractions))]
        excess = np.array([counts[rows].sum(axis=0) for rows in members]) - targets
        tried = [
            np.append(rows[np.unique(kinds[rows], return_index=True)[1][:_KINDS_TRIED]], nothing)
            for rows in (own[free[own]] for own in members)
        ]
        exchanges = []
        for a, b in combinations(range(len(fractions)), 2):
            give, take, gap = padded[tried[a]], padded[tried[b]], excess[b] - excess[a]
            change = ((give + gap) * give).sum(1)[:, None] + ((take - gap) * take).sum(1)
            change -= 2 * give @ take.T
            i, j = np.unravel_index(change.round(6).argmin(), change.shape)
            exchanges.append((change[i, j].round(6), tried[a][i], b, tried[b][j], a))
        change, given, receiver, taken, giver = min(exchanges)
        if change >= 0:
            return
        for row, split in ((given, receiver), (taken, giver)):
            if row != nothing:
                placed[row] = split
