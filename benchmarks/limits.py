"""Each limit of docs/faults.md, tried just below and just above it under a cap on memory.

Usage: limits.py [CASE]...
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from support.limit_cases import CASES, tried

MEMORY_CAP = 6 * 2**30


def _capped(folder: Path, name: str) -> tuple[str, float, float]:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    started = time.process_time()
    try:
        said = tried(folder, name)
    except MemoryError:
        said = "out of memory"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return said, time.process_time() - started, peak


def _apart(work, *arguments):
    """In a process of its own, so that its memory is counted from nothing."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(work, *arguments).result()


def try_limits(names) -> bool:
    wrong = 0
    for name in names:
        for above in (False, True):
            with tempfile.TemporaryDirectory() as folder:
                _apart(CASES[name].write, Path(folder), above)
                size = sum(path.stat().st_size for path in Path(folder).iterdir()) / 2**20
                said, seconds, peak = _apart(_capped, Path(folder), name)
            right = CASES[name].refusal in said if above else not said
            wrong += not right
            print(
                f"{'' if right else 'WRONG: '}{name}, {'above' if above else 'below'}: "
                f"{size:.2f} MiB on disk, {seconds:.1f} CPU s, {peak:.2f} GiB: {said or 'read'}",
                flush=True,
            )
    return not wrong


def measure(shared: Path, work: Path) -> None:
    if not try_limits(CASES):
        sys.exit(1)


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(CASES):
        sys.exit(f"No case is named {unknown.pop()}. Choose from: {', '.join(CASES)}.")
    sys.exit(not try_limits(sys.argv[1:] or CASES))
