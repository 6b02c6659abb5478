"""Use several cores for arithmetic, with a result that does not depend on how many they are.

BLAS rounds differently on another number of threads. So work is cut into tasks by its size alone,
and each task runs on one thread.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any, Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_threads = ContextVar[int | None]("threads", default=None)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count() -> int:
    return _threads.get() or cores()


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    token = _threads.set(count)
    try:
        yield
    finally:
        _threads.reset(token)


def in_parallel(work: Callable[[T], R], tasks: Iterable[T], most: int = 64) -> Iterator[R]:
    """The results in order. Tasks are taken as threads come free, so few are in memory at once."""
    if (count := min(most, threads := thread_count())) == 1:
        yield from map(work, tasks)
        return

    def with_share(task: T) -> R:
        with using_threads(threads // count):
            return work(task)

    pool, running = ThreadPoolExecutor(count), deque[Future[R]]()
    try:
        for task in tasks:
            running.append(pool.submit(copy_context().run, with_share, task))
            if len(running) > count:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def one_ahead(values: Iterator[T]) -> Iterator[T]:
    """While one value is used, another thread makes the next. None of them may be None."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, values, None)
        while (value := coming.result()) is not None:
            coming = pool.submit(next, values, None)
            yield value


class cached_property(Generic[R]):
    """Before Python 3.12, that of `functools` lets only one instance compute at a time."""

    def __init__(self, compute: Callable[[Any], R]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, owner: object = None) -> R:
        if instance is None:
            raise AttributeError(self._compute.__name__)
        value = vars(instance)[self._compute.__name__] = self._compute(instance)
        return value
