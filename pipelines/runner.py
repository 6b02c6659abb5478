"""Run a graph on a Beam runner, and turn what happened into a result or an error."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners import create_runner

from ..core.errors import BenchloomError, InputError
from ..core.storage import store
from ..schemas.recipe import Recipe
from .graph import curate
from .runtime.cache import StageCache
from .runtime.context import Context
from .runtime.journal import Journal, Observed, OnProgress, following
from .runtime.worker_checks import expectations
from .steps import language, versions
from .steps.embed import pin
from .steps.engines import usable_hardware
from .tool_use.graph import tools


def _local_runner() -> Any:
    """Not DirectRunner, which would download Prism."""
    from apache_beam.portability.api import beam_provision_api_pb2
    from apache_beam.runners.portability.fn_api_runner import fn_runner

    # Otherwise each worker logs every HTTP request. Pipeline options do not reach these workers.
    provision = beam_provision_api_pb2.ProvisionInfo(retrieval_token="unused")
    provision.pipeline_options["beam:option:default_sdk_harness_log_level:v1"] = "WARNING"
    return fn_runner.FnApiRunner(provision_info=fn_runner.ExtendedProvisionInfo(provision))


@dataclass(frozen=True)
class Engine:
    pipeline: Any
    workers: int
    # Its workers are processes that this one starts, with all that this one has.
    is_local: bool = False
    # On Dask, the number of workers by host name.
    machines: dict[str, int] = field(default_factory=dict)


@contextmanager
def opened_engine(
    runner: str, workers: int, options: Sequence[str], on_progress: OnProgress | None = None
) -> Iterator[Engine]:
    if runner == "local":
        flags = [f"--direct_num_workers={workers}", "--direct_running_mode=multi_processing"]
        yield Engine(_pipeline(_local_runner(), [*flags * (workers > 1), *options]), workers, True)
    elif runner.lower() in ("dask", "daskrunner"):
        if find_spec("distributed") is None:
            raise InputError(
                "Dask is not installed. In Benchloom's folder, run: pip install '.[dask]'"
            )
        from .runtime.dask_runner import connected

        with connected(workers, options, on_progress) as cluster:
            machines = cluster.machines()
            yield Engine(_pipeline(cluster, options), sum(machines.values()), machines=machines)
    else:
        try:
            named = create_runner(runner)
        except (ValueError, ImportError, AttributeError) as error:
            raise InputError(
                f"--runner {runner}: use local, dask or a Beam runner. {error}"
            ) from None
        yield Engine(_pipeline(named, options), workers)


def _pipeline(runner: Any, options: Sequence[str]) -> Any:
    # Beam's own options would otherwise read this process's command line.
    try:
        return beam.Pipeline(runner, PipelineOptions([*options, "--no_pipeline_type_check"]))
    except ValueError as error:
        raise InputError(f"the options after -- were refused. {error}") from None


def _admit_workers(engine: Engine, context: Context) -> Context:
    if engine.is_local:
        return context
    context = replace(context, machines=engine.machines, expected=expectations(context))
    if engine.machines:
        engine.pipeline.runner.require_fit(context)
    return context


def _run(pipeline: Any) -> None:
    """A failure that a worker could not put in the journal arrives as the runner wraps it."""
    try:
        pipeline.run().wait_until_finish()
    except (BenchloomError, RuntimeError) as error:
        text = re.sub(r" \[while running .*", "", str(error))
        if isinstance(error, BenchloomError):
            raise type(error)(text) from None
        if not (found := re.findall(r"errors\.(Benchloom|Input)Error: (.*)", text)):
            raise
        kind, message = found[-1]
        raise (InputError if kind == "Input" else BenchloomError)(message) from None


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
    detector = recipe.tools and recipe.tools.detector
    try:
        context = replace(
            context,
            earlier=versions.set_aside(context),
            models=language.role_models(context, recipe.dimensions.roles()),
            crew=language.role_models(context, recipe.crew_roles()),
            detector=pin(context, "detector", detector) if detector else None,
        )
        if context.endpoints:
            language.require_ready(context, dry_run)
        pays = context.endpoints and not dry_run
        with language.taking_turn(context, on_progress) if pays else nullcontext():
            with following(context.journal, on_progress) as observed:
                context = _admit_workers(engine, context)
                (tools if recipe.tools else curate)(pipeline, context, dry_run)
                _run(pipeline)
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
