"""The last step of a dry run: what the sources hold, before anything is embedded."""

from collections.abc import Iterator

from ..schemas.item import Item
from ..stages.release.contents import reason_counts
from .context import Context
from .ingest import Ingested

_REJECTIONS_SHOWN = 3


def preview(context: Context, ingested: Ingested) -> Iterator[None]:
    sources = {
        source.name: ingested.source_items(index)
        for index, source in enumerate(context.recipe.sources)
    }
    everything = [item for items in sources.values() for item in items]
    context.journal.write(
        "result",
        counts=_counts(everything),
        sources={name: _counts(items) for name, items in sources.items()},
        reasons=reason_counts(everything),
        warnings=ingested.notes(context.recipe.sources),
        examples={name: _example(items) for name, items in sources.items()},
    )
    yield None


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
