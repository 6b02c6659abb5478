"""The `curate` graph."""

from typing import Any

import apache_beam as beam

from . import curation, embed, ingest
from .context import Context
from .preview import preview
from .transforms import each, spread, together


def curate(pipeline: Any, context: Context, dry_run: bool) -> None:
    context.plan("read", len(context.recipe.sources))
    sources = pipeline | "Sources" >> beam.Create(range(len(context.recipe.sources)))
    shards = each(sources, "Read", ingest.read, context)
    checked = spread(shards, "Check", ingest.check, context)
    ingested = together(checked, "Collect items", ingest.collect, context)
    if dry_run:
        each(ingested, "Preview", preview, context)
        return
    chunks = each(ingested, "Plan embedding", embed.plan, context)
    encoded = spread(chunks, "Embed", embed.encode, context)
    build = together(encoded, "Collect vectors", embed.collect, context)
    build = each(build, "De-duplicate", curation.deduplicate, context)
    build = each(build, "Induce dimensions", curation.settle_dimensions, context)
    build = each(build, "Vote", curation.vote, context)
    build = each(build, "Select", curation.select, context)
    build = each(build, "Split", curation.split, context)
    build = each(build, "Validate", curation.validate, context)
    each(build, "Write", curation.write, context)
