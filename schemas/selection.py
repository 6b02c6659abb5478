"""The ways of choosing a dimension's items."""

from typing import Any

from ..core.registry import Registry

# Each is a `SelectionMethod`.
METHODS: Registry[Any] = Registry(
    "selection method",
    {
        "kmeans": "stages.selection.methods:KMeans",
        "spread": "stages.selection.methods:Spread",
        "random": "stages.selection.methods:Random",
    },
    is_open=True,
)
