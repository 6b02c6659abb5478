"""Results on standard output; progress, warnings and errors on standard error."""

import json
import math
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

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
        due = 0 < done == total or time.monotonic() - logged > _LOG_INTERVAL_SECONDS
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
        if outcome.estimate:
            _print_estimate(outcome.estimate, outcome.spend)
        print("Dry run: nothing was embedded, no model was called and no release was written.")
        return
    if outcome.agreement:
        _print_agreement(outcome.agreement)
    if spend := outcome.spend:
        print(
            f"Models:  {spend['calls']:,} calls, {spend['input_tokens']:,} tokens in, "
            f"{spend['output_tokens']:,} out, {_dollars(spend['usd'])}; {_standing(spend)}"
        )
    print(f"Splits:  {_listing(outcome.splits)}")
    print(f"Release: {outcome.release}")
    print(f"Report:  {outcome.report}")


def _dollars(usd: float | None) -> str:
    return "price unknown" if usd is None else f"${usd:,.{4 if 0 < usd < 0.1 else 2}f}"


def _standing(spend: Mapping[str, Any]) -> str:
    cap, unknown = spend["budget_usd"], spend["unconfirmed_usd"]
    if spend["total_usd"] is None:
        return "give each model a `price` to count dollars"
    text = f"{_dollars(spend['total_usd'])} in all runs"
    text += f" ({_dollars(unknown)} of it unconfirmed)" if unknown else ""
    return text + (", with no budget" if cap is None else f", of a budget of {_dollars(cap)}")


def _span(ends: Mapping[str, float], form: Callable[[Any], str] = "{:,}".format) -> str:
    return " to ".join(dict.fromkeys(map(form, ends.values())))


def _print_estimate(rows: list[dict[str, Any]], spend: Mapping[str, Any]) -> None:
    print("Yet to be asked:")
    for row in rows:
        print(
            f"  {row['stage']} by {_plain(row['model'])}: {_span(row['calls'])} calls, "
            f"{_span(row['usd'], _dollars) if row['usd'] else _dollars(None)}\n"
            f"    tokens: {_span(row['input_tokens'])} in, {_span(row['output_tokens'])} out"
        )
    priced = [row["usd"] for row in rows if row["usd"]]
    total = {end: sum(usd[end] for usd in priced) for end in ("low", "high")}
    if spend["total_usd"] is None:
        print(f"Estimate: {_standing(spend)}")
        return
    print(f"Estimate: {_span(total, _dollars)}")
    print(f"Spent:    {_standing(spend)}")
    left = math.inf if spend["budget_usd"] is None else spend["budget_usd"] - spend["total_usd"]
    if total["high"] > max(left, 0):
        print(f"The budget {'will' if total['low'] > left else 'may'} run out before the end.")


def _print_agreement(agreement: Mapping[str, Any]) -> None:
    def figure(value: float | None) -> str:
        return "undefined" if value is None else f"{value:.3f}"

    print(
        f"Votes:   {agreement['votes']:,} on {agreement['items']:,} items, "
        f"{agreement['unanimous']:,} unanimous, {agreement['ties']:,} tied; "
        f"Fleiss' kappa {figure(agreement['fleiss_kappa'])}"
    )
    if labels := agreement["labels"]:
        print(
            f"Labels:  against '{_plain(labels['column'])}', "
            f"Cohen's kappa {figure(labels['kappa'])} on {labels['compared']:,} items, "
            f"NMI {labels['nmi']:.3f} on {labels['labelled']:,}"
        )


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
