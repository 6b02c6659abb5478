"""From each item's outcome to each model's figures, and comparisons between models."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, get_args

import numpy as np

from ..schemas.item import reason_code
from .intervals import (
    Array,
    Figure,
    figure,
    holm,
    mean_of_means,
    no_figure,
    paired_difference,
    pool_mean,
)
from .outcomes import Outcome, Status
from .suite import Suite

_SIGNIFICANCE = 0.05


class Summary:
    def __init__(self, suite: Suite, outcomes: Mapping[str, Sequence[Outcome]]) -> None:
        self._suite, self._outcomes = suite, outcomes
        entries = suite.entries
        self._names = list(suite.manifest.dimensions)
        code = {name: at for at, name in enumerate(self._names)}
        self._dimensions = np.array([code[entry.dimension] for entry in entries])
        self._sources = np.array([entry.item.source for entry in entries])
        self._groups = np.unique([entry.group for entry in entries], return_inverse=True)[1]
        places = [suite.draw_order.get(entry.item.id, 0) for entry in entries]
        self._lined_up = np.lexsort((np.array(places), self._dimensions))
        # NaN where the item is not in the model's denominator.
        self._scores = {
            model: np.array([outcome.score for outcome in own], np.float64)
            for model, own in outcomes.items()
        }

    def models(self) -> dict[str, dict[str, Any]]:
        """The best first."""
        figures = {model: self._model(model) for model in sorted(self._scores)}
        return dict(sorted(figures.items(), key=lambda pair: -_or_last(pair[1]["score"]["value"])))

    def comparisons(self, ranked: Sequence[str]) -> list[dict[str, Any]]:
        pairs: list[dict[str, Any]] = []
        for first, second in combinations(ranked, 2):
            gaps = self._scores[first] - self._scores[second]
            if (both := ~np.isnan(gaps)).any():
                gap = paired_difference(gaps[both], self._dimensions[both], self._groups[both])
                pair = {"first": first, "second": second, "items": int(both.sum())}
                pairs.append(pair | {"p": gap.pop("p"), "difference": gap})
        return [
            pair | {"p_holm": p, "significant": p < _SIGNIFICANCE}
            for pair, p in zip(pairs, holm([pair["p"] for pair in pairs]), strict=True)
        ]

    def _model(self, model: str) -> dict[str, Any]:
        scores, outcomes = self._scores[model], self._outcomes[model]
        counted = ~np.isnan(scores)
        scorable = np.array([outcome.status != "unscorable" for outcome in outcomes])
        statuses = Counter(outcome.status for outcome in outcomes)

        def part(rows: Array) -> Figure:
            rows = rows & counted
            plain = mean_of_means(scores[rows], np.zeros(rows.sum()), self._groups[rows])
            return plain | {"denominator": int(rows.sum())}

        return {
            "score": self._balanced(scores, counted),
            "pool_estimate": self._pool_estimate(scores, counted),
            "floor": self._balanced(np.nan_to_num(scores), scorable)["value"],
            "dimensions": {
                self._names[code]: part(self._dimensions == code)
                for code in np.unique(self._dimensions)
            },
            "sources": {
                str(name): part(self._sources == name) for name in np.unique(self._sources)
            },
            "counts": {"items": len(scores), "denominator": int(counted.sum())}
            | {status: statuses[status] for status in get_args(Status)},
            "details": dict(Counter(reason_code(o.detail) for o in outcomes if o.detail)),
        }

    def _balanced(self, scores: Array, rows: Array) -> Figure:
        return mean_of_means(scores[rows], self._dimensions[rows], self._groups[rows])

    def _pool_estimate(self, scores: Array, counted: Array) -> Figure:
        if not counted.any():
            return no_figure() | {"approximate": True, "covers": 0.0}
        manifest, rows = self._suite.manifest, self._lined_up[counted[self._lined_up]]
        pool = np.array([counts["pool"] for counts in manifest.dimensions.values()])
        codes, drawn = np.unique(self._dimensions[rows], return_counts=True)
        lined_up = bool(self._suite.draw_order)
        estimate = pool_mean(scores[rows], drawn.tolist(), pool[codes].tolist(), lined_up)
        covers = float(pool[codes].sum() / pool.sum())
        picked = manifest.recipe["select"]["method"] == "kmeans" and any(
            0 < counts["kept"] < counts["pool"] for counts in manifest.dimensions.values()
        )
        approximate = picked or covers < 1 or len(rows) < manifest.counts["kept"]
        return figure(*estimate) | {"approximate": approximate, "covers": covers}


def _or_last(value: float | None) -> float:
    return -1 if value is None else value
