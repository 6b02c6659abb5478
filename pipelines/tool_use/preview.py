"""The dry run of the `tools` pipeline: the bank, the queries that are given, and the cost."""

from collections.abc import Iterator
from contextlib import suppress

from ...models.chat.client import NotStoredError, UnusableReplyError
from ...schemas.tool_use.recipe import SCENES
from ...stages.dimensions.estimate import estimate_calls
from ...stages.sources.rejections import require_usable
from ...stages.tool_use import rounds
from ...stages.tool_use.estimate import estimate_scenes, remaining, typical_scene
from ...stages.tool_use.metrics import bank_figures, picture_notes
from ...stages.tool_use.progress import Progress
from ...stages.tool_use.queries import settle_queries
from ...stages.tool_use.scene_context import SceneContext
from ..runtime.context import Context
from ..steps import versions
from ..steps.ingest import Ingested
from ..steps.language import has_replies
from ..steps.preview import items_by_source, report
from . import generation


def preview_scenes(context: Context, ingested: Ingested) -> Iterator[None]:
    settings, recipe = generation.settings_of(context), context.recipe
    progress, estimate = generation.first_progress(context), []
    with generation.scene_context(context, progress, offline=True) as work:
        if context.crew:
            bank_ready = has_replies(context) and _replay(work, progress)
            if not (bank_ready or settings.widen):
                rounds.require_enough_tools(work, progress)
            estimate = estimate_scenes(work, progress, bank_ready)
            due = range(sum(remaining(progress).values()))
            scenes = [scene for scene in progress.scenes if scene.passed]
            scenes += [typical_scene(work, number=number) for number in due]
        else:
            scenes = rounds.draft(work, progress, 1)
            settle_queries(work, scenes)
        made = [scene.item(work.bank, work.blobs, None) for scene in scenes]
        if not context.crew:
            require_usable(SCENES, made)
        sources = items_by_source(context, ingested) | {SCENES: made}
        if context.models:
            everything = [item for items in sources.values() for item in items]
            pool = [item for item in everything if item.fate is None]
            unvoted = versions.foreseen_heritage(context, everything, made).due(pool)
            settled = versions.carried_dimensions(context)
            client = work.models.client
            estimate += estimate_calls(client, context.models, recipe, pool, unvoted, settled)
        report(
            context,
            sources,
            SCENES if context.crew else "",
            estimate=estimate,
            warnings=ingested.notes(recipe.free_sources)
            + progress.notes
            + picture_notes(work, progress),
            generation={"bank": bank_figures(work, progress)},
        )
    yield None


def _replay(work: SceneContext, progress: Progress) -> bool:
    """Go through the rounds whose replies are all stored. Returns whether the bank's were."""
    bank_ready = False
    with suppress(NotStoredError, UnusableReplyError):
        rounds.prepare_bank(work, progress)
        bank_ready = True
        for number in work.settings.round_numbers:
            scenes = rounds.draft(work, progress, number)
            rounds.make(work, scenes)
            rounds.close(work, progress, scenes, number)
        progress.given_up = True
    return bank_ready
