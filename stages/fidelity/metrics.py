"""How far estimates lie from the truth, and how alike they rank the models."""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.stats import kendalltau, rankdata

from ...evaluator.intervals import Array, Figure, figure, no_figure, student
from .trials import Estimates

_MOST_RANKED = 1000
_FEWEST_MODELS = 3


def draw_errors(estimates: Array, truth: Array) -> Array:
    """For each draw, the mean absolute error over the models, in points."""
    return np.asarray(100 * np.abs(estimates - truth).mean(axis=1))


def _half_width(values: Array) -> float:
    return student(len(values) - 1) * float(values.std(ddof=1) / math.sqrt(len(values)))


def error_ratio(errors: Array, baseline: Array) -> Figure:
    if baseline.mean() < 1e-9:
        return no_figure()
    ratio = errors.mean() / baseline.mean()
    spread = math.hypot(_half_width(errors), ratio * _half_width(baseline))
    half = 0 if errors is baseline else spread / baseline.mean()
    return figure(ratio, ratio - half, ratio + half)


def rank_agreement(estimates: Array, truth: Array) -> dict[str, float | None]:
    """Means over draws. A draw that ties all models counts as no agreement."""
    rows, truth = estimates[:_MOST_RANKED].round(12), truth.round(12)
    if len(truth) < _FEWEST_MODELS or not np.ptp(truth):
        return {"spearman": None, "kendall": None}
    middle = (len(truth) + 1) / 2
    ranks, true_ranks = rankdata(rows, axis=1) - middle, rankdata(truth) - middle
    lengths = np.linalg.norm(ranks, axis=1) * np.linalg.norm(true_ranks)
    taus = [kendalltau(row, truth).statistic if np.ptp(row) else 0 for row in rows]
    return {
        "spearman": float((ranks @ true_ranks / np.maximum(lengths, 1e-12)).mean()),
        "kendall": float(np.mean(taus)),
    }


def method_figures(own: Estimates, whole: Estimates, baseline: Array | None) -> dict[str, Any]:
    """`baseline` has uniform sampling's errors, unless these are its own estimates."""
    errors = draw_errors(own.pool, whole.pool)
    half = _half_width(errors)
    covered = (own.low - 1e-12 <= whole.pool) & (whole.pool <= own.high + 1e-12)
    return {
        "error": float(errors.mean()),
        "error_low": float(errors.mean() - half),
        "error_high": float(errors.mean() + half),
        "ratio": error_ratio(errors, errors if baseline is None else baseline),
        **rank_agreement(own.pool, whole.pool[0]),
        "coverage": float(covered.mean()),
        "half_width": float(50 * (own.high - own.low).mean()),
        "score_error": float(draw_errors(own.balanced, whole.balanced).mean()),
        "subsets": len(errors),
    }


def size_needed(curve: Mapping[int, float], pool: int, wanted: float) -> int:
    """From which size on the error stays below `wanted`; the smallest size if all do.

    A sample's squared error is linear in one over its size, and so it is interpolated.
    """
    points = [*curve.items(), (pool, 0.0)]
    for (small, above), (large, below) in reversed(list(pairwise(points))):
        if above > wanted:
            share = (wanted**2 - below**2) / (above**2 - below**2)
            size = math.ceil(1 / (1 / large + share * (1 / small - 1 / large)))
            # The curve's noise leaves two digits.
            step: int = 10 ** max(0, len(str(size)) - 2)
            return min(large, step * math.ceil(size / step))
    return min(curve)
