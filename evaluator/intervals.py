"""Means with 95% intervals. docs/evaluation.md gives the reasoning."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Figure = dict[str, Any]

Z = 1.959963984540054
_FEW = 20


def figure(value: Any, low: Any, high: Any) -> Figure:
    return {"value": float(value), "low": float(low), "high": float(high)}


def no_figure() -> Figure:
    return dict.fromkeys(("value", "low", "high"))


def _wilson(mean: Array, variance: Array, plain_size: float) -> tuple[Array, Array, Array]:
    """Wilson's interval at the size that gives this variance; with none seen, at `plain_size`."""
    mean = np.clip(mean, 0, 1).round(14)
    spread = mean * (1 - mean)
    seen = (variance > 1e-15) & (spread > 1e-15)
    pull = Z**2 * np.where(seen, variance / np.maximum(spread, 1e-15), 1 / plain_size)
    centre = (mean + pull / 2) / (1 + pull)
    half = np.sqrt(pull * spread + pull**2 / 4) / (1 + pull)
    return mean, np.clip(centre - half, 0, mean), np.clip(centre + half, mean, 1)


def equal_shares(strata: Array) -> tuple[Array, Array, Array]:
    """Each item's stratum from zero, that stratum's size, and its share of a mean of means."""
    _, codes, counts = np.unique(strata, return_inverse=True, return_counts=True)
    return codes, counts[codes], 1 / (len(counts) * counts[codes])


def _clustered(terms: Array, groups: Array) -> float:
    """The variance of a sum, taking a group's terms together; never below taking them apart."""
    sums = np.bincount(np.unique(groups, return_inverse=True)[1], terms)
    return float(max(terms @ terms, sums @ sums))


def mean_of_means(scores: Array, strata: Array, groups: Array) -> Figure:
    """The interval is for items like these, and so has a width even for a whole pool."""
    if not len(scores):
        return no_figure()
    codes, sizes, shares = equal_shares(strata)
    mean = shares @ scores
    own = np.bincount(codes, scores)[codes] / sizes
    gaps = np.where(
        sizes > 1, (scores - own) * np.sqrt(sizes / np.maximum(sizes - 1, 1)), scores - mean
    )
    variance = _clustered(shares * gaps, groups)
    # A small stratum's like scores must not pass for certainty.
    if sizes.min() < _FEW:
        variance = max(variance, float((shares @ shares) * (shares @ (scores - mean) ** 2)))
    return figure(*_wilson(mean, np.asarray(variance), 1 / (shares @ shares)))


def weighted_mean(scores: Array, weights: Array, groups: Array) -> Figure:
    """For right or wrong, with equal weights and no shared group, the textbook Wilson interval."""
    if not len(scores):
        return no_figure()
    shares = weights / weights.sum()
    mean = shares @ scores
    variance = _clustered(shares * (scores - mean), groups)
    # A few scores show little of their spread, so the widest that their mean allows is taken.
    if len(scores) < _FEW:
        variance = max(variance, float((shares @ shares) * mean * (1 - mean)))
    return figure(*_wilson(mean, np.asarray(variance), 1 / (shares @ shares)))


def unpaired_difference(first: Figure, second: Figure) -> Figure:
    """Newcombe's interval, which joins those of two independent means."""
    if first["value"] is None or second["value"] is None:
        return no_figure()
    gap = first["value"] - second["value"]
    below = math.hypot(first["value"] - first["low"], second["high"] - second["value"])
    above = math.hypot(first["high"] - first["value"], second["value"] - second["low"])
    return figure(gap, gap - below, gap + above)


def paired_difference(gaps: Array, strata: Array, groups: Array) -> Figure:
    """As in McNemar's test the variance is taken about zero, here with one more split item."""
    shares = equal_shares(strata)[2]
    mean = shares @ gaps
    error = math.sqrt(_clustered(shares * gaps, groups) + np.mean(shares**2))
    ends = np.clip([mean - Z * error, mean + Z * error], -1, 1)
    return figure(mean, *ends) | {"p": math.erfc(abs(mean) / error / math.sqrt(2))}


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(1.0, float(p)) for p in adjusted[np.argsort(order)]]


def pool_mean(
    scores: Array, drawn: Sequence[int], sizes: Sequence[int], lined_up: bool
) -> tuple[Array, Array, Array]:
    """The estimate of a finite pool's mean, with its low and high ends.

    The last axis of `scores` has `drawn[0]` of the first stratum's `sizes[0]` items, and so on.
    If they are `lined_up`, as `spread` draws them, neighbours' differences give the variance.
    """
    mean, variance, inverse_size = np.zeros(scores.shape[:-1]), np.zeros(scores.shape[:-1]), 0.0
    parts = np.split(scores, np.cumsum(drawn)[:-1], axis=-1)
    overall = scores.var(axis=-1)
    for part, count, size in zip(parts, drawn, sizes, strict=True):
        share = size / sum(sizes)
        if count == 1:
            scatter = overall
        elif lined_up:
            scatter = np.square(np.diff(part)).mean(axis=-1) / 2
        else:
            scatter = part.var(axis=-1, ddof=1)
        factor = share**2 * (1 / count - 1 / size)
        mean += share * part.mean(axis=-1)
        variance += factor * scatter
        inverse_size += factor
    return _wilson(mean, variance, 1 / inverse_size if inverse_size else math.inf)
