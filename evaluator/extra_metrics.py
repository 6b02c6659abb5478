"""Figures that plug-ins add beside the score."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from ..core.errors import BenchloomError, excerpt
from ..core.registry import Registry
from ..schemas.release_reader import Entry
from .intervals import no_figure, weighted_mean
from .outcomes import Outcome, SavedReply


class Metric:
    """Its figure is the mean over the replies that count in the score."""

    name: ClassVar[str]

    def value(self, entry: Entry, reply: SavedReply, outcome: Outcome) -> float | None:
        """None leaves the item out."""
        raise NotImplementedError


METRICS: Registry[Metric] = Registry("metric", {}, is_open=True)


def metric_figures(
    entries: Sequence[Entry], outcomes: Sequence[Outcome], replies: dict[str, SavedReply]
) -> dict[str, dict[str, Any]]:
    figures = {}
    for name, metric in METRICS.items():
        values, groups = list[float](), list[str]()
        for entry, outcome in zip(entries, outcomes, strict=True):
            if outcome.score is None or outcome.status in ("missing", "error"):
                continue
            value = metric.value(entry, replies[entry.item.id], outcome)
            if isinstance(value, Real | np.bool_) and math.isfinite(value):
                values.append(float(value))
                groups.append(entry.group)
            elif value is not None:
                raise BenchloomError(
                    f"the metric {name} gave {excerpt(value)} for {entry.item.id}. "
                    "Have it return a number, or None."
                )
        figure = no_figure() | {"value": float(np.mean(values)) if values else None}
        # The intervals hold only for shares.
        if all(0 <= value <= 1 for value in values):
            figure = weighted_mean(np.array(values), np.ones(len(values)), np.array(groups))
        figures[name] = figure | {"denominator": len(values)}
    return figures
