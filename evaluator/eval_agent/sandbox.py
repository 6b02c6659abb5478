"""Start the sandbox, and run a model-written function on cases in it, within limits."""

import errno
import json
import os
import platform
import shutil
import signal
import struct
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from ...core.errors import InputError
from ...core.limits import MEBIBYTE

SCRATCH_BYTES = 16 * MEBIBYTE
SHARED = "/shared"
_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64")
# The audit code, then clone, clone3, socket, socketpair, memfd_create, memfd_secret, shmget,
# msgget, semget, io_uring_setup, fork and vfork. The memory limit is for one process, and root's
# processes cannot be counted, so there are no others; the rest hold memory outside that limit.
_REFUSED_CALLS = {
    "x86_64": (0xC000003E, (56, 435, 41, 53, 319, 447, 29, 68, 64, 425, 57, 58)),
    "aarch64": (0xC00000B7, (220, 435, 198, 199, 279, 447, 194, 186, 190, 425)),
}
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_ALLOW, _DENY = 0x7FFF0000, 0x00050000 | errno.EPERM
_X32_CALLS = 0x40000000
SECONDS = 5
_CASES_AT_ONCE = 500
_OUTPUT_BYTES = 16 * MEBIBYTE
_LIMITS = {
    "RLIMIT_AS": 1024 * MEBIBYTE,
    "RLIMIT_FSIZE": _OUTPUT_BYTES,
    "RLIMIT_NOFILE": 64,
    "RLIMIT_CORE": 0,
}
_ENVIRONMENT = {
    # The same hashes in every process, so that a set is replayed in the same order.
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    # The sandbox refuses threads.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
}
_MOST_DEATHS_IN_A_ROW = 3
_ERROR_CHARACTERS = 1500


def no_sandbox(cause: str) -> InputError:
    return InputError(
        f"model-written code runs only in a sandbox, and {cause}. Install bubblewrap on Linux "
        "(apt install bubblewrap) with user namespaces allowed. Or, for a scorer or inference "
        "code, give --no-sandbox, to run it with your own access to files and the network."
    )


def interpreter() -> str:
    """The real one, because a virtual environment lies among the user's files."""
    return os.path.realpath(getattr(sys, "_base_executable", sys.executable))


def call_filter() -> bytes:
    """A seccomp program. Each step is a code, two jumps and a value."""
    architecture, refused = _REFUSED_CALLS[platform.machine()]
    deny = (_RETURN, 0, 0, _DENY)
    steps = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, architecture), deny]
    steps += [(_LOAD, 0, 0, 0), (_IF_AT_LEAST, 0, 1, _X32_CALLS), deny]
    steps += [step for call in refused for step in ((_IF_EQUAL, 0, 1, call), deny)]
    return b"".join(struct.pack("HBBI", *step) for step in [*steps, (_RETURN, 0, 0, _ALLOW)])


def bubblewrap(readable: Sequence[Path] = (), scratch_bytes: int = SCRATCH_BYTES) -> list[str]:
    """Each of `readable` appears under its own name in `SHARED`."""
    if (program := shutil.which("bwrap")) is None:
        raise no_sandbox("`bwrap` was not found")
    if platform.machine() not in _REFUSED_CALLS:
        raise no_sandbox(f"there is none for {platform.machine()} processors")
    command = [program, "--unshare-all", "--unshare-user", "--uid", "65534", "--gid", "65534"]
    command += ["--cap-drop", "ALL", "--die-with-parent", "--new-session", "--clearenv"]
    command += ["--size", str(scratch_bytes), "--tmpfs", "/tmp"]
    standard = Path(os.path.realpath(sysconfig.get_path("stdlib")))
    for path in (*_LIBRARIES, str(standard.parent), interpreter()):
        command += ["--ro-bind-try", path, path]
    for packages in map(str, standard.glob("*-packages")):
        command += ["--tmpfs", packages, "--remount-ro", packages]
    for own in readable:
        command += ["--ro-bind", str(own), f"{SHARED}/{own.name}"]
    return [*command, "--remount-ro", "/", "--chdir", "/tmp"]


@dataclass(frozen=True)
class Code:
    text: str
    sandboxed: bool = True
    name: str = ""

    @classmethod
    def read(cls, path: Path, sandboxed: bool) -> "Code":
        try:
            code = cls(path.read_text("utf-8-sig"), sandboxed, path.name)
        except (OSError, UnicodeError) as error:
            raise InputError(f"{path}: not a readable Python file ({error}).") from None
        if sandboxed:
            require_sandbox()
        return code

    def run(self, function: str, cases: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
        """For each case, one of `value`, `ask` and `error`."""
        results: list[dict[str, Any]] = []
        deaths = 0
        while len(results) < len(cases):
            done, ending = self._attempt(function, cases[len(results) :][:_CASES_AT_ONCE])
            # Only a case that dies in a process of its own is to blame, not those before it.
            deaths = 0 if done else deaths + 1
            results += done or [{"error": ending}]
            if deaths == _MOST_DEATHS_IN_A_ROW:
                untried = {"error": f"not run, because on {deaths} cases in a row {ending}"}
                results += [untried] * (len(cases) - len(results))
        return results

    def _attempt(
        self, function: str, cases: Sequence[dict[str, Any]]
    ) -> tuple[list[dict[str, Any]], str]:
        job = {"code": self.text, "function": function, "limits": _LIMITS, "seconds": SECONDS}
        guest = Path(__file__).with_name("guest.py")
        with (
            tempfile.TemporaryFile() as output,
            tempfile.TemporaryFile() as errors,
            started(guest, output, errors, self.sandboxed) as process,
        ):
            status = -signal.SIGALRM.value
            with suppress(subprocess.TimeoutExpired):
                process.communicate(json.dumps(job | {"cases": cases}).encode(), 2 * SECONDS)
                status = process.returncode
            stop(process)
            output.seek(0)
            errors.seek(0)
            said = errors.read(_ERROR_CHARACTERS).decode(errors="replace").strip()
            return _results(output.read(_OUTPUT_BYTES))[: len(cases)], _ending(status, said)


@contextmanager
def started(
    guest: Path,
    output: IO[bytes] | int,
    errors: IO[bytes],
    sandboxed: bool,
    readable: Sequence[Path] = (),
    scratch_bytes: int = SCRATCH_BYTES,
) -> Iterator["subprocess.Popen[bytes]"]:
    """Python running `guest` in an empty folder, with a pipe for its input. It ends on exit."""
    command = [interpreter(), "-P", "-s", "-S", "-c", guest.read_text("utf-8")]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as rules:
        if sandboxed:
            prefix = bubblewrap(readable, scratch_bytes)
            rules.write(call_filter())
            rules.seek(0)
            for variable in _ENVIRONMENT.items():
                prefix += ["--setenv", *variable]
            command = [*prefix, "--seccomp", str(rules.fileno()), *command]
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=errors,
            env=_ENVIRONMENT,
            cwd=folder,
            pass_fds=[rules.fileno()],
            start_new_session=True,
        )
        try:
            yield process
        finally:
            stop(process)
            process.wait()
            for pipe in filter(None, (process.stdin, process.stdout)):
                with suppress(BrokenPipeError):
                    pipe.close()


def stop(process: "subprocess.Popen[bytes]") -> None:
    """With its children, which it can have only outside the sandbox."""
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def _results(output: bytes) -> list[dict[str, Any]]:
    results = []
    for line in output.splitlines():
        try:
            # Half a character could be neither stored nor sent.
            text = json.dumps(json.loads(line), ensure_ascii=False).encode(errors="replace")
            result = json.loads(text)
        except (ValueError, RecursionError):
            break
        if not isinstance(result, dict) or list(result) not in (["value"], ["ask"], ["error"]):
            break
        if "error" in result:
            result["error"] = str(result["error"]).strip()[-_ERROR_CHARACTERS:]
        results.append(result)
    return results


def _ending(status: int, said: str) -> str:
    if status in (-signal.SIGALRM, 128 + signal.SIGALRM):
        return f"it ran for more than {SECONDS} seconds"
    return f"its process ended with status {status}, or wrote more than 16 MiB: {said}"


def require_sandbox() -> None:
    (result,) = Code("def probe(item, reply): return 1").run("probe", [{"item": 0, "reply": 0}])
    if "value" not in result:
        raise no_sandbox(f"bubblewrap cannot start one here ({result['error'].partition(': ')[2]})")
