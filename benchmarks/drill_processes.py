"""The processes of a drill. Each is forked from one that has done the slow imports."""

import json
import multiprocessing
import os
import signal
import sys
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path

from benchloom.core.hashing import digest, folder_digests

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [
        "__main__",
        "benchloom.cli.main",
        "benchloom.models.chat.openai_backend",
        "benchloom.pipelines.build",
        "apache_beam.runners.portability.fn_api_runner.fn_runner",
        "openai.resources.chat",
        "great_expectations",
        "sklearn.cluster",
        "faiss",
        "benchloom.pipelines.runtime.dask_runner",
        "distributed.cli.dask_scheduler",
        "distributed.cli.dask_worker",
    ]
)
BENCHLOOM = "benchloom.cli.main"
SCHEDULER = "distributed.cli.dask_scheduler"
WORKER = "distributed.cli.dask_worker"
_CHANGES = ("open", "os.mkdir", "os.rename", "os.remove", "os.rmdir")


def release_state(out: Path) -> str:
    """`absent`, or a hash of all its files. One that is swapped meanwhile is read again."""
    while True:
        try:
            before = out.stat().st_ino
        except FileNotFoundError:
            return "absent"
        with suppress(FileNotFoundError):
            files = folder_digests(out)
            if out.stat().st_ino == before:
                return digest(files)


@dataclass(frozen=True)
class Watch:
    """Sees each change to a file before it is made, and holds the build at one of them."""

    # Gets a file for each part of the build, with a byte for each change, and the states seen.
    notes: Path
    out: Path
    cache: Path
    # The part, and the number of the change in it.
    moment: tuple[str, int] | None = None
    pipe: Connection | None = None

    def __call__(self, event: str, arguments: tuple) -> None:
        if event not in _CHANGES or isinstance(arguments[0], int):
            return
        if event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
            return
        paths = [Path(os.fsdecode(path)) for path in arguments[: 1 + (event == "os.rename")]]
        if event in ("os.remove", "os.rmdir") and arguments[1] not in (None, -1):
            paths = [Path(os.readlink(f"/proc/self/fd/{arguments[1]}"), paths[0])]
        if not (part := self._part(event, paths)):
            return
        if part in ("release", "swap"):
            self._append("states", json.dumps(release_state(self.out)) + "\n")
        if (part, self._append(part, ".")) == self.moment and self.pipe:
            self.pipe.send(os.getpgid(0))
            self.pipe.recv()

    def _part(self, event: str, paths: list[Path]) -> str | None:
        if paths[0].is_relative_to(self.out.parent):
            discards = event == "os.rmdir" and ".previous" in str(paths[0])
            return "swap" if discards or self.out in paths else "release"
        if not paths[0].is_relative_to(self.cache) or "/journal" in str(paths[0]):
            return None
        if paths[-1].is_relative_to(self.cache / "stages/audit") and event == "os.rename":
            return "last stage"
        return "replies" if paths[0].is_relative_to(self.cache / "replies") else "stages"

    def _append(self, name: str, text: str) -> int:
        """The file's length after this very write, whichever processes share it."""
        with (self.notes / name).open("ab", buffering=0) as file:
            file.write(text.encode())
            return file.tell()


def start(program: str, arguments: list[str], folder: Path, log: Path, watch: Watch):
    process = FORKS.Process(target=_run, args=(program, arguments, folder, log, watch))
    process.start()
    return process


def _run(program: str, arguments: list[str], folder: Path, log: Path, watch: Watch) -> None:
    os.setsid()
    os.chdir(folder)
    with log.open("ab") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    sys.addaudithook(watch)
    sys.argv = [program, *arguments]
    import_module(program).main()


def kill(process) -> None:
    """With the workers that it started, which are in its group."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.join()
