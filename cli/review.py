"""The command that puts a release before a person."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from .. import api
from . import options, terminal

app = typer.Typer()


@app.command()
def review(
    release: options.Release,
    decisions: Annotated[
        Path | None, typer.Option(help="The file of decisions.", show_default="the recipe's")
    ] = None,
    port: Annotated[int, typer.Option(help="On 127.0.0.1.", show_default="any free one")] = 0,
    as_json: options.AsJson = False,
) -> None:
    """Accept or reject items on a local page, the doubtful ones first."""
    with options.explaining_errors(as_json):
        result = api.review(release, decisions, port=port, on_ready=_announce)
    terminal.result(result, as_json, _summarise)


def _announce(url: str) -> None:
    print(f"Open {url}\nPress Finish there, or Ctrl-C here, to end.", file=sys.stderr, flush=True)


def _summarise(result: api.ReviewResult) -> None:
    print(", ".join(f"{count:,} {name}" for name, count in result.counts.items()))
    print(terminal.plain(f"Decisions: {result.decisions}. Build again to apply them."))
