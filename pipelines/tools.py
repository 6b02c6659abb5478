"""The `tools` graph."""

from typing import Any

import apache_beam as beam

from . import generation, ingest
from .context import Context
from .curate import curate_items, read_sources
from .preview import preview_scenes
from .transforms import each, spread, together


def tools(pipeline: Any, context: Context, dry_run: bool) -> None:
    # Sources come first, so that a fault in one shows before any picture is paid for.
    if context.recipe.sources:
        read = together(read_sources(pipeline, context), "Gather sources", _require_usable, context)
    else:
        read = pipeline | "Start" >> beam.Create([0])
    if dry_run:
        each(read, "Preview", preview_scenes, context)
        return
    settings = generation.settings_of(context)
    standing = each(read, "Tool bank", generation.start, context)
    # A Beam graph has no loop. A round that finds the quotas met passes straight through.
    for number in range(1, settings.planned_rounds + settings.replacements + 1):
        shares = each(standing, f"Draft {number}", generation.draft, context)
        shares = spread(shares, f"Make {number}", generation.make, context)
        standing = together(shares, f"Close {number}", generation.close, context)
    shards = each(standing, "Scenes", _all_shards, context)
    checked = spread(shards, "Check scenes", ingest.check, context)
    curate_items(together(checked, "Collect scenes", ingest.collect, context), context, False)


def _require_usable(context: Context, checked: list[ingest.Checked]) -> list[int]:
    ingest.gathered(context, checked)
    return [0]


def _all_shards(context: Context, standing: generation.Standing) -> list[ingest.Shard]:
    """The sources' shards come from the cache this time."""
    indexes = range(len(context.recipe.sources))
    if indexes:
        context.plan("read", len(indexes))
    read = [shard for index in indexes for shard in ingest.read(context, index)]
    return [*read, *generation.finish(context, standing)]
