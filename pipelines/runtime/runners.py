"""Open a Beam runner, and run a graph on it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners import create_runner

from ...core.errors import BenchloomError, InputError
from ...core.extras import require
from .context import Context
from .journal import OnProgress
from .worker_checks import expectations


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
        require("distributed")
        from .dask_runner import connected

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


def admit_workers(engine: Engine, context: Context) -> Context:
    if (engine.workers > 1 or not engine.is_local) and not all(p.travels for p in context.plugins):
        raise InputError(
            "a plug-in that a notebook or a script defines cannot reach other workers. "
            "Move it to a file, and give that to `api.load_plugin`."
        )
    if engine.is_local:
        return context
    context = replace(context, machines=engine.machines, expected=expectations(context))
    if engine.machines:
        engine.pipeline.runner.require_fit(context)
    return context


def run_graph(pipeline: Any) -> None:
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
