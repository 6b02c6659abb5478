"""The graph of every pipeline but `tools`."""

from dataclasses import replace
from typing import Any

import apache_beam as beam

from .agent_tasks import generation, rollouts
from .runtime.context import Context
from .runtime.transforms import each, spread, together
from .simulated import generation as simulation
from .steps import auditing, curation, embed, ingest, labelling, selection
from .steps.preview import preview


def curate(pipeline: Any, context: Context, dry_run: bool) -> None:
    if context.recipe.traces and context.recipe.traces.model:
        _drafted(pipeline, context, dry_run)
        return
    checked = read_sources(pipeline, context, dry_run)
    curate_items(together(checked, "Collect items", ingest.collect, context), context, dry_run)


def _drafted(pipeline: Any, context: Context, dry_run: bool) -> None:
    read, ready = free_sources_first(pipeline, context, dry_run)
    if dry_run:
        each(ready, "Preview", generation.preview_drafts, context)
        return
    shares = each(ready, "Share pictures", generation.share_pictures, context)
    shares = spread(shares, "Draft tasks", generation.draft, context)
    curate_made(together(shares, "Tasks", generation.finish, context), read, context)


def free_sources_first(pipeline: Any, context: Context, dry_run: bool) -> tuple[list[Any], Any]:
    """Their checked shards, and what to wait for, so that a fault shows before a model is paid."""
    if not context.recipe.free_sources:
        return [], each(pipeline | "Start" >> beam.Create([0]), "No sources", _nothing, context)
    read = read_sources(pipeline, context, dry_run)
    return [read], together(read, "Gather sources", _gather, context)


def _gather(context: Context, checked: list[ingest.Checked]) -> list[ingest.Ingested]:
    return [ingest.gathered(context, checked)]


def _nothing(context: Context, _: object) -> list[ingest.Ingested]:
    return [ingest.Ingested([], [])]


def curate_made(shards: Any, read: list[Any], context: Context) -> None:
    checked = spread(shards, "Check what was made", ingest.check, context)
    if read:
        checked = (*read, checked) | "With the sources" >> beam.Flatten()
    curate_items(together(checked, "Collect items", ingest.collect, context), context, False)


def read_sources(pipeline: Any, context: Context, dry_run: bool) -> Any:
    recipe, shards = context.recipe, []
    if recipe.sources:
        context.plan("read", len(recipe.sources))
        sources = pipeline | "Sources" >> beam.Create(range(len(recipe.sources)))
        shards.append(each(sources, "Read", ingest.read, context))
    if recipe.tabletop:
        shards.append(_tabletop(pipeline | "Tabletop" >> beam.Create([0]), context))
    if recipe.gym:
        # Demonstrations are no items, so a dry run has nothing to say of them.
        gym = recipe.gym.model_copy(update={"demonstrations": 0}) if dry_run else recipe.gym
        own = replace(context, recipe=recipe.model_copy(update={"gym": gym}))
        shards.append(_gym(pipeline | "Gym" >> beam.Create([0]), own))
    if recipe.traces and not recipe.traces.model:
        own = rollouts.without_rollouts(context)
        shares = each(
            pipeline | "Traces" >> beam.Create([0]), "Corpus", generation.write_corpus, own
        )
        shares = spread(shares, "Draw tasks", generation.draw, own)
        shards.append(together(shares, "Tasks", generation.finish, own))
    joined = shards | "All sources" >> beam.Flatten() if len(shards) > 1 else shards[0]
    return spread(joined, "Check", ingest.check, context)


def _tabletop(start: Any, context: Context) -> Any:
    pieces = each(start, "Share scenes", simulation.share_tabletop, context)
    pieces = spread(pieces, "Draw scenes", simulation.make_tabletop, context)
    return together(pieces, "Levels", simulation.finish_tabletop, context)


def _gym(start: Any, context: Context) -> Any:
    pieces = each(start, "Share tasks", simulation.share_gym, context)
    pieces = spread(pieces, "Draw tests", simulation.draw_tests, context)
    pieces = together(pieces, "Gather tests", simulation.gather_tests, context)
    pieces = spread(pieces, "Solve", simulation.solve_demonstrations, context)
    pieces = spread(pieces, "Render", simulation.render_demonstrations, context)
    return together(pieces, "Episodes", simulation.finish_gym, context)


def curate_items(ingested: Any, context: Context, dry_run: bool) -> None:
    """From checked items to a release, wherever the items came from."""
    rolls_out = rollouts.settings_of(context)
    ingested = each(ingested, "Screen", auditing.screen, context)
    if context.recipe.select.results:
        ingested = each(ingested, "Check results", selection.check_results, context)
    if dry_run:
        each(ingested, "Preview", preview, context)
        return
    if context.models:
        ingested = each(ingested, "Try the models", labelling.first_calls, context)
    chunks = each(ingested, "Plan embedding", embed.plan, context)
    encoded = spread(chunks, "Embed", embed.encode, context)
    build = together(encoded, "Collect vectors", embed.collect, context)
    build = each(build, "De-duplicate", curation.deduplicate, context)
    if context.models:
        build = each(build, "Induce dimensions", labelling.settle_dimensions, context)
        shares = each(build, "Share items", labelling.share_items, context)
        shares = spread(shares, "Vote", labelling.vote, context)
        build = together(shares, "Count votes", labelling.count_votes, context)
    else:
        build = each(build, "Induce dimensions", curation.settle_dimensions, context)
        build = each(build, "Vote", curation.vote, context)
    build = each(build, "Select", selection.select, context)
    build = each(build, "Split", curation.split, context)
    build = each(build, "Validate", curation.validate, context)
    build = each(build, "Audit", auditing.audit, context)
    if rolls_out:
        build = each(build, "Roll out", rollouts.roll_out, context)
    each(build, "Write", curation.write, context)
