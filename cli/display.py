"""Results on standard output; progress, warnings and errors on standard error."""

import json
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict

from rich import box
from rich import progress as bars
from rich.console import Console
from rich.table import Table

from ..api import BuildResult, InitResult

_LOG_INTERVAL_SECONDS = 20
_EXAMPLE_WIDTH = 200


def _plain(text: object) -> str:
    """Text from a dataset must not steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in str(text))


def error(message: str, as_json: bool) -> None:
    print(f"error: {_plain(message)}", file=sys.stderr)
    if as_json:
        print(json.dumps({"error": message}))


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """Bars on a terminal; in a log, a line when a stage ends and now and then while it runs."""
    console = Console(stderr=True)
    columns = (
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(elapsed_when_finished=True),
    )
    display = bars.Progress(
        *columns, console=console, disable=not console.is_terminal, speed_estimate_period=120
    )
    tasks: dict[str, bars.TaskID] = {}
    logged = time.monotonic()

    def update(stage: str, done: int, total: int) -> None:
        nonlocal logged
        if stage not in tasks:
            tasks[stage] = display.add_task(stage)
        display.update(tasks[stage], completed=done, total=total)
        due = done == total or time.monotonic() - logged > _LOG_INTERVAL_SECONDS
        if due and not console.is_terminal:
            print(f"{stage}: {done:,}/{total:,}", file=sys.stderr)
            logged = time.monotonic()

    with display:
        yield update


def result(outcome: BuildResult | InitResult, as_json: bool) -> None:
    for warning in outcome.warnings:
        print(f"warning: {_plain(warning)}", file=sys.stderr)
    if as_json:
        print(json.dumps(asdict(outcome), default=str))
    elif isinstance(outcome, InitResult):
        _print_init(outcome)
    else:
        _print_build(outcome)


def _print_init(outcome: InitResult) -> None:
    for name, source in outcome.sources.items():
        roles = ", ".join(f"{role} = {field}" for role, field in source["columns"].items())
        print(_plain(f"{name}: {source['items']:,} items" + (f" ({roles})" if roles else "")))
    print(f"Recipe: {outcome.recipe}")
    print("Check it with `benchloom build RECIPE --dry-run`, then build without that option.")


def _print_build(outcome: BuildResult) -> None:
    for source, example in outcome.examples.items():
        print(f"{source}, for example:")
        for label, value in example.items():
            for line in value if label == "rejected" else filter(None, [value]):
                print(f"  {label}: {_plain(' '.join(str(line).split())[:_EXAMPLE_WIDTH])}")
    _print_table("source", outcome.sources, outcome.counts)
    if outcome.dimensions:
        _print_table("dimension", outcome.dimensions)
    if outcome.reasons:
        print(f"Dropped: {_listing(outcome.reasons)}")
    if outcome.release is None:
        print("Dry run: nothing was embedded and no release was written.")
        return
    print(f"Splits:  {_listing(outcome.splits)}")
    print(f"Release: {outcome.release}")
    print(f"Report:  {outcome.report}")


def _listing(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def _print_table(
    heading: str, rows: Mapping[str, Mapping[str, int]], total: Mapping[str, int] | None = None
) -> None:
    table = Table(box=box.SIMPLE, show_footer=total is not None, show_edge=False, pad_edge=False)
    table.add_column(heading, "total")
    for column in next(iter(rows.values())):
        table.add_column(
            column.replace("_", " "), f"{total[column]:,}" if total else "", justify="right"
        )
    for name, counts in rows.items():
        table.add_row(_plain(name), *(f"{count:,}" for count in counts.values()))
    Console(markup=False, emoji=False, highlight=False).print(table, "")
