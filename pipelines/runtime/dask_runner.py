"""Beam's Dask runner, on a cluster that is checked first, and with a task for each share."""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import dask
import dask.bag
import distributed
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.pipeline import PipelineVisitor
from apache_beam.runners.dask.dask_runner import DaskOptions, DaskRunner, DaskRunnerResult
from apache_beam.runners.dask.overrides import dask_overrides
from apache_beam.runners.dask.transform_evaluator import TRANSLATIONS, GroupByKey, defenestrate

from ...core.errors import BenchloomError, InputError
from .context import Context
from .journal import OnProgress
from .worker_checks import SAME_VERSION, installation_digest, machine, shortcoming

_POLL_SECONDS = 0.2
_CONNECTING_SECONDS = 30
_PATIENCE_SECONDS = 600
_LOST = (CancelledError, distributed.comm.CommClosedError)
_RESUME = "Run the build again to resume."


class ClusterRunner(DaskRunner):  # type: ignore[misc]
    """Beam's own GroupByKey keeps the number of partitions, so one worker would get every share."""

    def __init__(self, client: Any, on_progress: OnProgress | None) -> None:
        super().__init__()
        self._client, self._on_progress = client, on_progress

    def await_workers(self, wanted: int, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while (count := len(self._client.nthreads())) < wanted:
            if time.monotonic() > deadline:
                address = self._client.scheduler.address
                raise BenchloomError(
                    f"after {seconds:g} s, {count} of {wanted} workers have joined {address}. "
                    f"Start them with: dask worker {address} --nthreads 1"
                )
            if self._on_progress:
                self._on_progress("wait for workers", count, wanted)
            time.sleep(_POLL_SECONDS)

    def machines(self) -> dict[str, int]:
        """The number of workers on each. Also the first code of ours that the cluster runs."""
        try:
            digests = {"the scheduler": self._client.run_on_scheduler(installation_digest)}
        except Exception as error:
            digests = {"the scheduler": error}
        found = self._client.run(installation_digest, on_error="return")
        for name, own in (digests | {f"worker {k}": v for k, v in found.items()}).items():
            if own != installation_digest():
                cause = f" ({type(own).__name__}: {own})" if isinstance(own, Exception) else ""
                raise InputError(f"{name} {SAME_VERSION}{cause}")
        return dict(Counter(self._client.run(machine).values()))

    def require_fit(self, context: Context) -> None:
        for address, found in sorted(self._client.run(shortcoming, context).items()):
            if found:
                raise InputError(f"worker {address} {found}")

    def run_pipeline(self, pipeline: Any, options: Any) -> Any:
        pipeline.replace_all(dask_overrides())
        bags = self.to_dask_bag_visitor({"partition_size": 1})
        pipeline.visit(readers := _Readers())
        pipeline.visit(_Dealer(bags, readers.counts, self._dealt))
        return DaskRunnerResult(self._client, self._finished(list(bags.bags.values())[-1]))

    def _dealt(self, pairs: Any) -> Any:
        """A partition for each key. The elements are references, so they can pass through here."""
        futures = self._finished(pairs)
        groups = defaultdict(list)
        for key, value in (pair for part in self._client.gather(futures) for pair in part):
            groups[key].append(defenestrate(value))
        return dask.bag.from_sequence(list(groups.items()), partition_size=1)

    def _finished(self, bag: Any) -> list[Any]:
        futures: list[Any] = self._client.compute(bag.to_delayed())
        for future in futures:
            while not future.done():
                with suppress(TimeoutError):
                    distributed.wait([future], timeout=5)
                    break
                # Dask would wait for ever.
                self.await_workers(1, _PATIENCE_SECONDS)
        return futures


class _Readers(PipelineVisitor):  # type: ignore[misc]
    def __init__(self) -> None:
        self.counts = Counter[Any]()

    def visit_transform(self, node: Any) -> None:
        self.counts.update(value.producer for value in node.inputs)


@dataclass
class _Dealer(PipelineVisitor):  # type: ignore[misc]
    """Runs the graph from one GroupByKey to the next. Beam translates everything else."""

    translator: Any
    readers: Counter[Any]
    dealt: Callable[[Any], Any]

    def visit_transform(self, node: Any) -> None:
        bags = self.translator.bags
        if TRANSLATIONS.get(type(node.transform)) is GroupByKey:
            bags[node] = self.dealt(bags[node.inputs[0].producer])
        else:
            self.translator.visit_transform(node)
        # Otherwise each branch would compute it again.
        if self.readers[node] > 1:
            bags[node] = bags[node].persist()


@contextmanager
def connected(
    workers: int, options: Sequence[str], on_progress: OnProgress | None
) -> Iterator[ClusterRunner]:
    """To the scheduler that the options or Dask's settings name, or else to a new one here."""
    settings = PipelineOptions(list(options)).view_as(DaskOptions)
    named = {"address": settings.address, "scheduler_file": settings.scheduler_file}
    where = settings.address or settings.scheduler_file or dask.config.get("scheduler-address", "")
    seconds = settings.timeout if isinstance(settings.timeout, int) else _CONNECTING_SECONDS
    # Dask would wait for the file for ever.
    if settings.scheduler_file and not os.path.isfile(settings.scheduler_file):
        raise InputError(f"{where}: no such file. Start `dask scheduler --scheduler-file` first.")
    with ExitStack() as stack:
        if not where:
            named["address"] = stack.enter_context(
                distributed.LocalCluster(
                    n_workers=workers, threads_per_worker=1, memory_limit=0, dashboard_address=None
                )
            )
        try:
            client = distributed.Client(
                **named,
                timeout=seconds,
                name=settings.name,
                connection_limit=settings.connection_limit,
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"no Dask scheduler answers at {where}: {error}. Start `dask scheduler`, and give "
                "the address that it prints."
            ) from None
        runner = ClusterRunner(stack.enter_context(client), on_progress)
        try:
            runner.await_workers(workers, seconds)
            yield runner
        except distributed.KilledWorker:
            raise BenchloomError(
                "one piece of work ended every worker that tried it, as a lack of memory does. "
                f"Give the workers more, and `--memory-limit 0`. {_RESUME}"
            ) from None
        except (CancelledError, OSError, RuntimeError) as error:
            if client.status == "running" and not isinstance(error, _LOST):
                raise
            raise BenchloomError(f"the Dask scheduler was lost. {_RESUME}") from None
