"""The bubblewrap command: Python and its libraries to read, and nothing else of this machine."""

import errno
import os
import platform
import shutil
import struct
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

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
