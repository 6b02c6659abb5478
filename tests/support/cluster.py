"""A Dask scheduler and two workers on loopback, started with Dask's own commands."""

import os
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import cloudpickle
import distributed
import pytest

from benchloom import api

DASK = str(Path(sys.executable).with_name("dask"))
CONFINABLE = bool(shutil.which("bwrap"))
CONFINED = ["bwrap", "--die-with-parent", "--dev-bind", "/", "/"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
# An idle cluster would otherwise spend seconds on watching itself.
QUIET = {
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "1s",
    "DASK_DISTRIBUTED__ADMIN__SYSTEM_MONITOR__INTERVAL": "60s",
}

# The workers cannot import this file.
cloudpickle.register_pickle_by_value(sys.modules[__name__])


def shrink_shares(patch):
    """So that two items make two shares."""
    patch.setattr("benchloom.pipelines.simulated.tabletop.TabletopGenerator.share_size", 1)
    patch.setattr("benchloom.pipelines.agent_tasks.generator._SHARE_TASKS", 1)


def _note_work(dask_worker):
    from benchloom.pipelines.runtime.context import Context
    from benchloom.pipelines.runtime.journal import Journal

    shrink_shares(pytest.MonkeyPatch())
    write, threads, dask_worker.noted = Journal.write, Context.threads.fget, []

    def noting(journal, event, **details):
        if event == "computed":
            dask_worker.noted.append(details["stage"])
        write(journal, event, **details)

    def noting_threads(context):
        dask_worker.threads_given = threads(context)
        return dask_worker.threads_given

    Journal.write, Context.threads = noting, property(noting_threads)


def _noted_work(dask_worker):
    noted, dask_worker.noted = dask_worker.noted, []
    return noted


def _patch(change, dask_worker):
    if change:
        cloudpickle.loads(change)(patch := pytest.MonkeyPatch())
        dask_worker.patch = patch
    else:
        dask_worker.patch.undo()


class Cluster:
    """With bubblewrap, each worker finds a disk of its own at `private`, and shares the rest."""

    def __init__(self, folder):
        self.folder, self.private, self.processes = folder, folder / "private", {}
        self.file = str(folder / "scheduler.json")
        self._start("scheduler", DASK, "scheduler", "--port", "0")
        for name in ("one", "two"):
            (folder / name).mkdir()
            own = [*CONFINED, "--bind", folder / name, self.private]
            worker = [DASK, "worker", "--name", name, "--nthreads", "1", "--no-nanny"]
            self._start(name, *own * CONFINABLE, *worker, "--memory-limit", "0")
        self.client = distributed.Client(scheduler_file=self.file, set_as_default=False)
        self.client.wait_for_workers(2, timeout=120)
        self.address = self.client.scheduler.address
        self.client.run(_note_work)

    def _start(self, name, *command):
        command = [*command, *LOOPBACK, "--scheduler-file", self.file]
        with (self.folder / f"{name}.log").open("w") as log:
            self.processes[name] = subprocess.Popen(
                command, stdout=log, stderr=log, cwd=self.folder, env=os.environ | QUIET
            )

    def build(self, recipe, out=None, **options):
        self.computed()
        address = [f"--dask_client_address={self.address}"]
        return api.build(recipe, out, runner="dask", beam_options=address, **options)

    @contextmanager
    def patched(self, change):
        """`change` is given a MonkeyPatch, here and on each worker."""
        cloudpickle.register_pickle_by_value(sys.modules[change.__module__])
        # Dask would try plain pickle first, which sends a function by its name.
        self.client.run(_patch, cloudpickle.dumps(change))
        try:
            with pytest.MonkeyPatch.context() as patch:
                change(patch)
                yield
        finally:
            self.client.run(_patch, None)

    def computed(self):
        """For each worker, the pieces of each stage that it has computed since the last look."""
        return list(map(Counter, self.client.run(_noted_work).values()))

    def threads_given(self):
        found = self.client.run(lambda dask_worker: getattr(dask_worker, "threads_given", None))
        return set(found.values()) - {None}

    def kill(self, name):
        self.processes[name].kill()
        self.processes[name].wait()

    def stop(self):
        self.client.close()
        for name in self.processes:
            self.kill(name)
