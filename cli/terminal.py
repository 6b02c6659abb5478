"""Results on standard output; progress, warnings and errors on standard error."""

import json
import math
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from rich import box
from rich import progress as bars
from rich.console import Console, JustifyMethod
from rich.table import Table

_LOG_INTERVAL_SECONDS = 20
_UNLIMITED = 10_000
_SIDES: tuple[JustifyMethod, ...] = ("left", "right")


def ranged(figure: Mapping[str, Any], scale: float = 100, digits: int = 1) -> str:
    if figure["value"] is None:
        return "-"
    value = f"{scale * figure['value']:.{digits}f}"
    if figure["low"] == figure["high"]:
        return value
    return f"{value} ({scale * figure['low']:.{digits}f} to {scale * figure['high']:.{digits}f})"


def plain(text: object) -> str:
    """Text from a dataset must not steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in str(text))


def error(message: str, as_json: bool) -> None:
    print(f"error: {plain(message)}", file=sys.stderr)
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


def dollars(usd: float | None) -> str:
    return "price unknown" if usd is None else f"${usd:,.{4 if 0 < usd < 0.1 else 2}f}"


def standing(spend: Mapping[str, Any]) -> str:
    cap, unknown = spend["budget_usd"], spend["unconfirmed_usd"]
    if spend["total_usd"] is None:
        return "give each model a `price` to count dollars"
    text = f"{dollars(spend['total_usd'])} in all runs"
    text += f" ({dollars(unknown)} of it unconfirmed)" if unknown else ""
    return text + (", with no budget" if cap is None else f", of a budget of {dollars(cap)}")


def print_spend(spend: Mapping[str, Any]) -> None:
    if spend and (spend["calls"] or spend["total_usd"]):
        bound = "at most " * ("uncounted_calls" in spend)
        print(
            f"Models:  {spend['calls']:,} calls, {bound}{spend['input_tokens']:,} tokens in, "
            f"{spend['output_tokens']:,} out, {dollars(spend['usd'])}; {standing(spend)}"
        )


def _span(ends: Mapping[str, float], form: Callable[[Any], str] = "{:,}".format) -> str:
    return " to ".join(dict.fromkeys(map(form, ends.values())))


def print_estimate(rows: Sequence[Mapping[str, Any]], spend: Mapping[str, Any]) -> None:
    print("Yet to be asked:")
    for row in rows:
        print(
            f"  {row['stage']} by {plain(row['model'])}: {_span(row['calls'])} calls, "
            f"{_span(row['usd'], dollars) if row['usd'] else dollars(None)}\n"
            f"    tokens: {_span(row['input_tokens'])} in, {_span(row['output_tokens'])} out"
        )
    priced = [row["usd"] for row in rows if row["usd"]]
    total = {end: sum(usd[end] for usd in priced) for end in ("low", "high")}
    if spend["total_usd"] is None:
        print(f"Estimate: {standing(spend)}")
        return
    print(f"Estimate: {_span(total, dollars)}")
    print(f"Spent:    {standing(spend)}")
    left = math.inf if spend["budget_usd"] is None else spend["budget_usd"] - spend["total_usd"]
    if total["high"] > max(left, 0):
        print(f"The budget {'will' if total['low'] > left else 'may'} run out before the end.")


def print_table(
    headings: Sequence[str], rows: Sequence[Sequence[str]], footer: Sequence[str] = ()
) -> None:
    table = Table(box=box.SIMPLE, show_footer=bool(footer), show_edge=False, pad_edge=False)
    for at, heading in enumerate(headings):
        total, side = footer[at] if footer else "", _SIDES[bool(at)]
        table.add_column(plain(heading), total, justify=side, overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    # A log or a pipe has no edge at which to cut a name.
    width = None if sys.stdout.isatty() else _UNLIMITED
    Console(markup=False, emoji=False, highlight=False, width=width).print(table, "")


def result(outcome: Any, as_json: bool, summarise: Callable[[Any], None]) -> None:
    for warning in outcome.warnings:
        print(f"warning: {plain(warning)}", file=sys.stderr)
    if as_json:
        print(json.dumps(asdict(outcome), default=str))
    else:
        summarise(outcome)


def listing(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def print_counts(
    heading: str, rows: Mapping[str, Mapping[str, int]], total: Mapping[str, int] | None = None
) -> None:
    columns = list(next(iter(rows.values())))
    print_table(
        [heading, *(column.replace("_", " ") for column in columns)],
        [[name, *(f"{count:,}" for count in counts.values())] for name, counts in rows.items()],
        ["total", *(f"{total[column]:,}" for column in columns)] if total else (),
    )
