"""The last step of a dry run: what the sources hold, and what the models would cost."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from ...schemas.item import Item
from ...stages.dimensions.estimate import estimate_calls
from ...stages.release.contents import reason_counts
from ..runtime.context import Context
from . import versions
from .ingest import Ingested
from .language import asking

_REJECTIONS_SHOWN = 3
Estimate = Callable[[Context, Ingested], list[dict[str, Any]]]


def preview(estimates: Iterable[Estimate], context: Context, ingested: Ingested) -> Iterator[None]:
    sources = items_by_source(context, ingested)
    everything = [item for items in sources.values() for item in items]
    estimate = _estimate(context, ingested, everything) if context.models else []
    estimate += (row for own in estimates for row in own(context, ingested))
    warnings = ingested.notes(context.recipe.free_sources)
    extends = versions.outlook(context, ingested, warnings)
    report(context, sources, estimate=estimate, warnings=warnings, extends=extends)
    yield None


def items_by_source(context: Context, ingested: Ingested) -> dict[str, list[Item]]:
    sources = enumerate(context.recipe.free_sources)
    return {source.name: ingested.source_items(index) for index, source in sources}


def report(
    context: Context, sources: dict[str, list[Item]], unshown: str = "", **details: object
) -> None:
    """The items of the source `unshown` only stand in for those to come."""
    everything = [item for items in sources.values() for item in items]
    context.journal.write(
        "result",
        counts=_counts(everything),
        sources={name: _counts(items) for name, items in sources.items()},
        reasons=reason_counts(everything),
        examples={name: _example(items) for name, items in sources.items() if name != unshown},
        **details,
    )


def _estimate(context: Context, ingested: Ingested, everything: list[Item]) -> list[dict[str, Any]]:
    from ...stages.duplicates.find import find_duplicates

    carried_over = versions.carried_over(context, ingested)
    items = carried_over.by_seniority([item for item in everything if item.fate is None])
    # With no vectors, this finds all duplicates but the reworded and the mistyped.
    blank = np.zeros((len(items), 1), np.float32)
    duplicates, _ = find_duplicates(items, blank, ingested.thumbnails(), context.recipe.duplicates)
    due = carried_over.due([item for item in items if item.id not in duplicates])
    settled = versions.carried_dimensions(context)
    with asking(context, offline=True) as client:
        recipe, catalogue = context.recipe, context.catalogue
        return estimate_calls(client, context.models, recipe, catalogue, items, due, settled)


def _counts(items: list[Item]) -> dict[str, int]:
    return {"read": len(items), "rejected": sum(item.fate is not None for item in items)}


def _example(items: list[Item]) -> dict[str, object]:
    item = next(item for item in items if item.fate is None)
    shown = ("origin", "question", "choices", "answer", "answer_type", "category")
    return {name: getattr(item, name) for name in shown} | {
        "media": [
            (medium.reference or "embedded") + ("" if medium.present else " (absent)")
            for medium in item.media
        ],
        "rejected": [other.reason for other in items if other.fate][:_REJECTIONS_SHOWN],
    }
