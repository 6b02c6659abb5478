"""Beam wiring from ParDo and GroupByKey alone, two of the few that the Dask runner knows."""

from collections.abc import Callable, Iterable
from typing import Any

import apache_beam as beam

from ..schemas.errors import BenchloomError, stopped_by
from .context import Context

Step = Callable[[Context, Any], Iterable[Any]]


def each(collection: Any, label: str, step: Step, context: Context) -> Any:
    """Run a step on every element."""
    return collection | label >> beam.FlatMap(_reporting_failure, step, context)


def spread(collection: Any, label: str, step: Step, context: Context) -> Any:
    """Run a step on every element, after sharing the elements among the workers."""
    keyed = collection | f"{label}: key" >> beam.Map(_with_own_key)
    grouped = keyed | f"{label}: share" >> beam.GroupByKey()
    return each(grouped | f"{label}: unkey" >> beam.FlatMap(_values), label, step, context)


def together(collection: Any, label: str, step: Step, context: Context) -> Any:
    """Run a step once, on the list of all elements."""
    keyed = collection | f"{label}: key" >> beam.Map(_with_one_key)
    grouped = keyed | f"{label}: gather" >> beam.GroupByKey()
    return each(grouped | f"{label}: unkey" >> beam.Map(_values), label, step, context)


def _with_own_key(element: Any) -> Any:
    return f"{getattr(element, 'source', '')} {getattr(element, 'number', '')}", element


def _with_one_key(element: Any) -> Any:
    return "all", element


def _values(group: Any) -> Any:
    return list(group[1])


def _reporting_failure(element: Any, step: Step, context: Context) -> Iterable[Any]:
    """A failure that can be explained ends the graph quietly; raised, it would print tracebacks."""
    if context.journal.failed:
        return []
    try:
        return list(step(context, element))
    except (BenchloomError, OSError, KeyboardInterrupt) as error:
        failure = error if isinstance(error, BenchloomError) else stopped_by(error)
        try:
            context.journal.fail(failure)
        except OSError:
            raise failure from None
        return []
