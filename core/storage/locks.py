"""A lock that its holder's death releases: a file lock, or on S3 a lease that has to be renewed."""

import json
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import BenchloomError, InputError
from .bucket import NO_CONDITIONS, Object
from .store import object_at

_LEASE_SECONDS = 60.0
_RENEWALS = 6


@contextmanager
def holding(
    path: Path, on_wait: Callable[[], object] = lambda: None
) -> Iterator[Callable[[], None]]:
    """Yields a check, which raises if a lease has run out."""
    lock = _Lease(found) if (found := object_at(path)) else FileLock(path)
    while True:
        with suppress(Timeout):
            lock.acquire(timeout=1)
            break
        on_wait()
    try:
        yield lock.require if isinstance(lock, _Lease) else lambda: None
    finally:
        lock.release()


def is_held(path: Path) -> bool:
    if found := object_at(path):
        return _standing(found)[0]
    try:
        with FileLock(path).acquire(blocking=False):
            return False
    except Timeout:
        return True


def _standing(lease: Object) -> tuple[bool, str | None]:
    """Whether it is held, and its tag."""
    try:
        data, version = lease.read()
    except FileNotFoundError:
        return False, None
    with suppress(ValueError, KeyError, TypeError):
        return version.age < json.loads(data)["seconds"], version.tag
    return False, version.tag


def _terms(seconds: float) -> bytes:
    return json.dumps({"format": 1, "seconds": seconds, "write": uuid.uuid4().hex}).encode()


class _Lease:
    def __init__(self, lease: Object) -> None:
        self._lease, self._tag, self._renewed = lease, "", 0.0
        self._released = threading.Event()
        self._keeper = threading.Thread(target=self._keep, daemon=True)

    def acquire(self, timeout: float) -> None:
        held, tag = _standing(self._lease)
        if held or not self._write_over(tag):
            time.sleep(timeout)
            raise Timeout(str(self._lease))
        # Some stores accept a condition and ignore it.
        if any(self._lease.swap(_terms(0), wrong) for wrong in (None, f'"{0:032}"')):
            raise InputError(f"the store of {self._lease} {NO_CONDITIONS}")
        self._keeper.start()

    def require(self) -> None:
        # The store's times are whole seconds.
        if time.time() - self._renewed > _LEASE_SECONDS - 1:
            raise BenchloomError(f"the lock {self._lease} ran out. Run the command again.")

    def release(self) -> None:
        self._released.set()
        self._keeper.join()
        with suppress(BenchloomError):
            self._lease.swap(_terms(0), self._tag)

    def _write_over(self, tag: str | None) -> bool:
        started = time.time()
        if written := self._lease.swap(_terms(_LEASE_SECONDS), tag):
            self._tag, self._renewed = written, started
        return bool(written)

    def _keep(self) -> None:
        while not self._released.wait(_LEASE_SECONDS / _RENEWALS):
            with suppress(BenchloomError):
                self._write_over(self._tag)
