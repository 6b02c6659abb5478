"""Beam wiring from ParDo and GroupByKey alone, two of the few that the Dask runner knows."""

import threading
from collections.abc import Callable, Iterable
from typing import Any

import apache_beam as beam

from ...core.errors import BenchloomError, InputError
from ...core.failures import explanation
from ...core.garbage import collecting_seldom
from .context import Context
from .worker_checks import machine, shortcoming

Step = Callable[[Context, Any], Iterable[Any]]

# A step has its process's models and its part of the cores to itself.
_turn = threading.Lock()
_fit_for: set[object] = set()


class Phase(beam.PTransform):  # type: ignore[misc]
    """A named part of the graph. `wire` takes its input, and then `arguments`."""

    def __init__(self, label: str, wire: Callable[..., Any], *arguments: object) -> None:
        super().__init__(label)
        self._wire, self._arguments = wire, arguments

    def expand(self, collection: Any) -> Any:
        return self._wire(collection, *self._arguments)


def each(collection: Any, label: str, step: Step, context: Context) -> Any:
    """Run a step on every element."""
    return collection | label >> beam.FlatMap(_run, step, context)


def spread(collection: Any, label: str, step: Step, context: Context) -> Any:
    """Run a step on every element, after sharing the elements among the workers."""
    keyed = collection | f"{label}: key" >> beam.Map(_with_own_key)
    grouped = keyed | f"{label}: share" >> beam.GroupByKey()
    return each(grouped | f"{label}: unkey" >> beam.FlatMap(_values), label, step, context)


def together(
    collection: Any, label: str, step: Step, context: Context, by: str | None = None
) -> Any:
    """Run a step on the list of all elements, or of those that agree in the attribute `by`."""
    keyed = collection | f"{label}: key" >> beam.Map(_with_common_key, by)
    grouped = keyed | f"{label}: gather" >> beam.GroupByKey()
    return each(grouped | f"{label}: unkey" >> beam.Map(_values), label, step, context)


def _with_own_key(element: Any) -> Any:
    return f"{getattr(element, 'source', '')} {getattr(element, 'number', '')}", element


def _with_common_key(element: Any, by: str | None) -> Any:
    return getattr(element, by) if by else "all", element


def _values(group: Any) -> Any:
    return list(group[1])


def _run(element: Any, step: Step, context: Context) -> Iterable[Any]:
    if not context.expected:
        return _reporting_failure(element, step, context)
    with _turn:
        context.plugins.keep_only()
        # A worker may join at any time. One that is unfit may not even reach the journal.
        if context.scratch not in _fit_for:
            if found := shortcoming(context):
                raise InputError(f"a worker on {machine()} {found}")
            context.cache.sweep_here()
            context.scratch.mkdir(parents=True, exist_ok=True)
            _fit_for.add(context.scratch)
        return _reporting_failure(element, step, context)


def _reporting_failure(element: Any, step: Step, context: Context) -> Iterable[Any]:
    """A failure that can be explained ends the graph quietly; raised, it would print tracebacks."""
    try:
        if context.journal.failed:
            return []
        with collecting_seldom():
            made = list(step(context, element))
        context.journal.send()
        return made
    except (Exception, KeyboardInterrupt) as error:
        if not (failure := explanation(error)):
            raise
        try:
            context.journal.fail(failure)
        except (BenchloomError, OSError):
            raise failure from None
        return []
