"""Call functions in a second Python process, one after another.

This is not `multiprocessing`, which imports the user's script again and fails in Dask's workers.
"""

import os
import pickle
import subprocess
import sys
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

from .errors import BenchloomError

_state = {"serving": False}


def is_other_process() -> bool:
    return _state["serving"]


class OtherProcess:
    """It ends with this object. `work` is what it does, as in "the process that runs FAISS"."""

    def __init__(self, work: str) -> None:
        self._work = work
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        self.stop = weakref.finalize(self, _stop, self._process, os.getpid())

    @property
    def is_alive(self) -> bool:
        return bool(self.stop.alive)

    def send(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> None:
        """Returns once the arguments are read. The function's module is imported after that."""
        with self._talking():
            _send((function.__module__, function.__name__, args, kwargs), self._process.stdin)

    def receive(self) -> Any:
        with self._talking():
            result = pickle.load(self._process.stdout)
        if isinstance(result, Exception):
            raise result
        return result

    @contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            # The next call must not be given this one's reply.
            self.stop()
            if isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                raise BenchloomError(
                    f"the process that {self._work} ended, perhaps for lack of memory. "
                    "Run the command again."
                ) from None
            raise


def _stop(process: Any, owner: int) -> None:
    if os.getpid() == owner:
        with suppress(BrokenPipeError), process:
            process.kill()


def _send(value: object, pipe: Any) -> None:
    pickle.dump(value, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _serve() -> None:
    _state["serving"] = True
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        while True:
            module, name, args, kwargs = pickle.load(sys.stdin.buffer)
            try:
                result = getattr(import_module(module), name)(*args, **kwargs)
            except Exception as error:  # the caller raises it
                result = error
            _send(result, sys.stdout.buffer)
