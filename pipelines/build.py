"""Run a build's graph, and turn what happened into a result or an error."""

from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from ..core.errors import BenchloomError, InputError
from ..core.storage import store
from ..schemas.recipe import Recipe
from .graph import build_graph
from .runtime.cache import StageCache
from .runtime.context import Context
from .runtime.journal import Journal, Observed, OnProgress, following
from .runtime.runners import Engine, admit_workers, run_graph
from .steps import language, versions
from .steps.embed import pin
from .steps.engines import usable_hardware


def run_build(
    recipe: Recipe,
    base: Path,
    out: Path,
    cache: StageCache,
    engine: Engine,
    dry_run: bool,
    on_progress: OnProgress | None,
) -> Observed:
    hardware = usable_hardware(recipe)
    cache.sweep()
    scratch = cache.scratch()
    journal, pipeline = Journal(scratch / "journal"), engine.pipeline
    context = Context(recipe, base, out, cache, journal, engine.workers, hardware=hardware)
    detectors = {role: name for own in recipe.generators for role, name in own.detectors().items()}
    try:
        context = replace(
            context,
            earlier=versions.set_aside(context),
            models=language.role_models(context, recipe.dimensions.roles()),
            generator_models=language.role_models(context, recipe.generator_roles()),
            detectors={role: pin(context, "detector", name) for role, name in detectors.items()},
        )
        if context.endpoints:
            language.require_ready(context, dry_run)
        pays = context.endpoints and not dry_run
        with language.taking_turn(context, on_progress) if pays else nullcontext():
            with following(context.journal, on_progress) as observed:
                context = admit_workers(engine, context)
                build_graph(pipeline, context, dry_run)
                run_graph(pipeline)
            if context.endpoints:
                observed.spend = language.close_run(context, dry_run)
    finally:
        with suppress(BenchloomError):
            store.delete_folder(scratch)
    if observed.failure:
        kind = (
            InputError if observed.failure["exit_code"] == InputError.exit_code else BenchloomError
        )
        raise kind(observed.failure["message"])
    if observed.result is None:
        raise BenchloomError(
            "the runner stopped before the last stage. Run the build again to resume."
        )
    return observed
