"""Break a small build that pays for votes, run it again, and compare it with an unbroken one.

The server is the tests' stand-in. Needs bubblewrap, for two small disks that can be filled.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from multiprocessing.connection import wait
from pathlib import Path
from random import Random

import psutil
from drill_faults import DISK_BYTES, STORED, Fault, damage, faults_of, fill
from drill_ground import CONCURRENCY, PATIENCE_SECONDS, DrillError, Ground, require
from drill_processes import FORKS, Watch, kill, release_state

from benchloom.core.hashing import folder_digests

_EVENT = {"event": "computed", "stage": "vote", "amount": 1}
# The exit codes that a fault may lead to. After any other, the build has to finish.
_ENDINGS = {"kill": (0, -9), "full cache": (0, 1), "full output": (0, 1)}


class Drill:
    def __init__(self, ground: Ground, seed: int) -> None:
        self.ground, self.random = ground, Random(seed)
        self.with_old = self.random.random() < 0.6
        self.faults = faults_of(seed, self.random)
        self.story: list[str] = []
        # Calls that may be paid for twice.
        self.excused = self.repeated = 0

    def run(self) -> None:
        ground = self.ground
        ground.clear(self.with_old)
        states = {release_state(ground.out)}
        for fault in self.faults:
            self.story.append(str(fault))
            (self._damage if fault.kind in STORED else self._broken_run)(fault)
            states.add(release_state(ground.out))
        ground.ended(build := ground.build(ground.watch()), (0, 1))
        if build.exitcode and Fault("account") in self.faults and "move it away" in ground.said():
            next(ground.cache().glob(STORED["account"])).unlink()
            ground.ended(build := ground.build(ground.watch()))
        require(not build.exitcode, f"the last build failed:\n{ground.said()[-3000:]}")
        require("Traceback" not in ground.said(), f"a traceback:\n{ground.said()[-3000:]}")
        files = folder_digests(ground.out)
        differing = sorted({name for name, _ in files.items() ^ ground.files.items()})
        require(not differing, f"these files differ: {', '.join(differing)}")
        for path in ground.logs.glob("*/states"):
            states |= set(map(json.loads, path.read_text().splitlines()))
        require(states <= {"absent", ground.old, ground.new}, "a release was seen half made")
        self.repeated = (ground.asked() - ground.needed).total()
        require(
            self.repeated <= self.excused,
            f"{self.repeated} calls were paid for again, and {self.excused} may be",
        )

    def _damage(self, fault: Fault) -> None:
        if not (files := sorted(self.ground.cache().glob(STORED[fault.kind]))):
            self.story[-1] += " (none yet)"
            return
        self.story[-1] += f" {damage(self.random.choice(files), self.random)}"
        self.excused += fault.kind == "reply"

    def _broken_run(self, fault: Fault) -> None:
        ground, (pipe, theirs) = self.ground, FORKS.Pipe()
        changes = ground.changes[ground.out.exists()][fault.part]
        watch = ground.watch((fault.part, 1 + int(fault.share * changes)), theirs)
        others, options = ground.cluster(watch) if fault.runner == "Dask" else ([], [])
        options = ["--workers", "2"] if fault.runner == "two processes" else options
        build, ballast = ground.build(watch, *options), None
        try:
            if fault.kind == "twin":
                ground.ended(ground.build(ground.watch()))
            elif fault.kind == "rival":
                self._meet_rival(build, pipe, watch)
            elif fault.runner == "two processes":
                self._kill_while_voting(build, fault)
            else:
                ballast = self._strike(fault, [build, *others], pipe)
            ground.ended(build, _ENDINGS.get(fault.kind, (0,)))
            self.story[-1] += f" (exit {build.exitcode})"
        finally:
            for process in (build, *others):
                kill(process)
            if ballast:
                ballast.unlink()

    def _held(self, build, pipe) -> int:
        """The group of the process that has reached the moment, and waits there."""
        ready = wait([pipe, build.sentinel], PATIENCE_SECONDS)
        require(pipe in ready, f"the moment never came:\n{self.ground.said()[-3000:]}")
        return pipe.recv()

    def _strike(self, fault: Fault, processes: list, pipe) -> Path | None:
        ground, group, ballast = self.ground, self._held(processes[0], pipe), None
        if (fault.kind, fault.part) == ("full cache", "replies"):
            return self._fill_under_calls(pipe)
        if fault.kind.startswith("full"):
            disk = ground.out if fault.kind == "full output" else ground.cache()
            ballast = fill(disk.parent, self.random.choice((0, 0, 1, 3)))
        elif fault.kind == "journal":
            # Its files are read and removed within moments, so a damaged one is put among them.
            (journal,) = ground.cache().glob("scratch/*/journal")
            (note := ground.logs / "note").write_text(json.dumps([_EVENT]))
            self.story[-1] += f", {damage(note, self.random)}"
            shutil.copy(note, journal / "0.json")
        if fault.kind == "kill a worker":
            processes = [next((own for own in processes[2:] if own.pid == group), processes[2])]
        # But for the swap, a kill lands a little later, perhaps in the middle of a write.
        if fault.part != "swap" or not fault.kind.startswith("kill"):
            pipe.send(None)
            time.sleep(self.random.uniform(0, 0.003))
        if fault.kind.startswith("kill"):
            self._kill(processes)
        return ballast

    def _fill_under_calls(self, pipe) -> Path:
        """The server holds its answers back until no page is free."""
        ground, deadline = self.ground, time.monotonic() + 5
        ground.answering.clear()
        pipe.send(None)
        while ground.server.in_flight < CONCURRENCY and time.monotonic() < deadline:
            time.sleep(0.01)
        ballast = fill(ground.cache().parent, 0)
        self.story[-1] += f", with {ground.server.in_flight} calls in flight"
        ground.answering.set()
        return ballast

    def _kill(self, processes: list) -> None:
        for process in processes:
            kill(process)
        # What was sent just before may not have been counted yet.
        time.sleep(0.2)
        stored = len(list(self.ground.cache().glob(STORED["reply"])))
        unanswered = len(self.ground.server.asked) - stored - self.excused
        self.excused += max(0, min(unanswered, CONCURRENCY))

    def _kill_while_voting(self, build, fault: Fault) -> None:
        """Beam starts these workers afresh, so only the server can tell how far they are."""
        while len(self.ground.server.asked) <= fault.share * self.ground.needed.total():
            require(build.is_alive(), f"the moment never came:\n{self.ground.said()[-3000:]}")
            time.sleep(0.005)
        self._kill([build])

    def _meet_rival(self, build, pipe, watch: Watch) -> None:
        """A build with a cache of its own. Both are let go together, just before they write."""
        ground, (its_pipe, theirs) = self.ground, FORKS.Pipe()
        shutil.copytree(ground.work / "replies", ground.cache("rival") / "replies")
        rival = ground.build(ground.watch(watch.moment, theirs, "rival"))
        try:
            self._held(build, pipe)
            self._held(rival, its_pipe)
            pipe.send(None)
            its_pipe.send(None)
            ground.ended(rival)
        finally:
            kill(rival)


def run_drills(work: Path, seeds: range) -> bool:
    ground, passed, repeated = Ground(work), 0, 0
    for seed in seeds:
        drill = Drill(ground, seed)
        try:
            drill.run()
            verdict, passed = f"same release, {drill.repeated} calls repeated", passed + 1
        except DrillError as error:
            verdict = f"FAILED: {error}"
        repeated += drill.repeated
        print(f"{seed}: {'; '.join(drill.story)}: {verdict}", flush=True)
    print(
        f"{passed} of {len(seeds)} drills passed; {repeated} of "
        f"{len(seeds) * ground.needed.total()} calls were repeated; "
        f"{_cpu_seconds() / 60:.1f} CPU minutes"
    )
    return passed == len(seeds)


def _cpu_seconds() -> float:
    """With the builds, which are not this process's children."""
    own = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in (own, *own.children()))


def on_small_disks(first: int, count: int) -> int:
    if not shutil.which("bwrap"):
        sys.exit("The drill needs bubblewrap. On Debian: apt-get install bubblewrap")
    with tempfile.TemporaryDirectory() as work:
        command = ["bwrap", "--dev-bind", "/", "/", "--die-with-parent"]
        # So that no build outlives the drill, however that ends.
        command += ["--unshare-pid", "--proc", "/proc"]
        for disk in ("caches", "output"):
            command += ["--size", str(DISK_BYTES), "--tmpfs", f"{work}/{disk}"]
        command += [sys.executable, __file__, f"--first={first}", f"--count={count}"]
        # Libraries must not have started threads in the process that the builds are forked from.
        quiet = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        quiet["PYTHONWARNINGS"] = "ignore:resource_tracker"
        return subprocess.call([*command, f"--work={work}"], env=os.environ | quiet)


def measure(shared: Path, work: Path) -> None:
    if on_small_disks(0, 50):
        sys.exit(1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=50, help="the number of drills")
    parser.add_argument("--work", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.work is None:
        sys.exit(on_small_disks(given.first, given.count))
    sys.exit(not run_drills(given.work.resolve(), range(given.first, given.first + given.count)))
