"""The last step of a dry run: what the sources hold, and what the models would cost."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from ..models.chat.client import NotStoredError, UnusableReplyError
from ..schemas.item import Item
from ..schemas.tools_recipe import SCENES
from ..stages.dimensions.estimate import estimate_calls
from ..stages.release.contents import reason_counts
from ..stages.tools import rounds
from ..stages.tools.estimate import estimate_scenes, remaining, typical_scene
from ..stages.tools.figures import bank_figures, picture_notes
from ..stages.tools.start import gather
from . import generation
from .context import Context
from .ingest import Ingested, Shard, check, read
from .item_files import load_items
from .language import asking

_REJECTIONS_SHOWN = 3


def preview(context: Context, ingested: Ingested) -> Iterator[None]:
    sources = {
        source.name: ingested.source_items(index)
        for index, source in enumerate(context.recipe.sources)
    }
    everything = [item for items in sources.values() for item in items]
    estimate = _estimate(context, ingested, everything) if context.models else []
    context.journal.write(
        "result",
        estimate=estimate,
        counts=_counts(everything),
        sources={name: _counts(items) for name, items in sources.items()},
        reasons=reason_counts(everything),
        warnings=ingested.notes(context.recipe.sources),
        examples={name: _example(items) for name, items in sources.items()},
    )
    yield None


def preview_scenes(context: Context, _: object) -> Iterator[None]:
    """Replay the rounds whose replies are all stored, and price the rest."""
    settings = generation.settings_of(context)
    progress, bank_ready = gather(settings, context.base), False
    with generation.workshop(context, progress, offline=True) as shop:
        with suppress(NotStoredError, UnusableReplyError):
            rounds.prepare_bank(shop, progress)
            bank_ready = True
            for number in range(1, settings.planned_rounds + settings.replacements + 1):
                # With no call to find stored, a replay would only draw every collage.
                if scenes := rounds.draft(shop, progress, number) if context.crew else []:
                    rounds.make(shop, scenes)
                    rounds.close(shop, progress, scenes, number)
            progress.given_up = bool(context.crew)
        if not (bank_ready or settings.widen):
            rounds.require_enough_tools(shop, progress)
        made = [
            scene.item(shop.bank, shop.blobs, None) for scene in progress.scenes if scene.passed
        ]
        due = range(sum(remaining(progress).values()))
        made += [typical_scene(shop, number=n).item(shop.bank, shop.blobs, None) for n in due]
        estimate = estimate_scenes(shop, progress, bank_ready) if context.crew else []
        sources = {
            source.name: [item for shard in read(context, index) for item in _items(context, shard)]
            for index, source in enumerate(context.recipe.sources)
        }
        everything = [*(item for items in sources.values() for item in items), *made]
        if context.models:
            pool = [item for item in everything if item.fate is None]
            estimate += estimate_calls(shop.crew.client, context.models, context.recipe, pool, pool)
        context.journal.write(
            "result",
            estimate=estimate,
            counts=_counts(everything),
            sources={name: _counts(items) for name, items in (sources | {SCENES: made}).items()},
            reasons=reason_counts(everything),
            warnings=progress.notes + picture_notes(shop, progress),
            examples={name: _example(items) for name, items in sources.items()},
            generation={"bank": bank_figures(shop, progress)},
        )
    yield None


def _items(context: Context, shard: Shard) -> list[Item]:
    return [
        i for _, entry in check(context, shard) for i in load_items(entry.folder / "items.parquet")
    ]


def _estimate(context: Context, ingested: Ingested, everything: list[Item]) -> list[dict[str, Any]]:
    from ..stages.duplicates.find import find_duplicates

    items = [item for item in everything if item.fate is None]
    # With no vectors, this finds all duplicates but the reworded and the mistyped.
    blank = np.zeros((len(items), 1), np.float32)
    duplicates, _ = find_duplicates(items, blank, ingested.thumbnails(), context.recipe.duplicates)
    pool = [item for item in items if item.id not in duplicates]
    with asking(context, offline=True) as client:
        return estimate_calls(client, context.models, context.recipe, items, pool)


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
