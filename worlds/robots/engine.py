"""MuJoCo and gymnasium-robotics, which are an extra, and the OSMesa context that they draw in."""

import ctypes
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from threading import RLock

from ...core.errors import InputError
from ...core.extras import require

require("gymnasium_robotics", "mujoco")

# With this setting MuJoCo exposes OSMesa's LLVM to the whole process, and triton, which torch
# imports, then crashes as it loads its own.
if os.environ.get("MUJOCO_GL", "").strip().lower() == "osmesa" and find_spec("triton"):
    import_module("triton")

mujoco = import_module("mujoco")
# It prints a notice about other robots.
with redirect_stderr(io.StringIO()):
    import_module("gymnasium_robotics")

# Threads share the simulators and the context, and take turns.
TURN = RLock()

_OSMESA = "libOSMesa.so.8"
_RGBA, _BYTES = 0x1908, 0x1401
# OSMesa wants a picture to draw in, though MuJoCo uses its own.
_UNUSED_PIXEL = ctypes.create_string_buffer(4)


@cache
def _osmesa() -> tuple[ctypes.CDLL, ctypes.c_void_p]:
    """Loaded privately, unlike by PyOpenGL, so that its LLVM never meets triton's."""
    # A forked process, such as a vector environment's, would wait for ever on Mesa's threads.
    os.environ.setdefault("LP_NUM_THREADS", "0")
    try:
        library = ctypes.CDLL(_OSMESA, ctypes.RTLD_LOCAL)
    except OSError as error:
        raise InputError(
            f"the Fetch arm is drawn with OSMesa, which did not load ({error}). "
            "On Debian or Ubuntu, run: apt-get install libosmesa6"
        ) from None
    library.OSMesaCreateContextExt.restype = ctypes.c_void_p
    return library, ctypes.c_void_p(library.OSMesaCreateContextExt(_RGBA, 24, 8, 0, None))


@contextmanager
def drawing() -> Iterator[None]:
    """The context is this thread's, until the block ends."""
    with TURN:
        library, context = _osmesa()
        if not (context and library.OSMesaMakeCurrent(context, _UNUSED_PIXEL, _BYTES, 1, 1)):
            raise InputError("OSMesa gave no OpenGL context. Install libosmesa6 again.")
        try:
            yield
        finally:
            library.OSMesaMakeCurrent(None, None, _BYTES, 0, 0)
