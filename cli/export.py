"""The command that writes other tools' formats."""

from pathlib import Path
from typing import Annotated

import typer

from .. import api
from . import options, terminal
from .options import explaining_errors

app = typer.Typer()


@app.command()
def export(
    release: options.Release,
    to: Annotated[
        str,
        typer.Option(
            help="lmms-eval, vlmevalkit, inspect, jsonl, csv, phystool-bench, agentic-mme or "
            "sharegpt.",
        ),
    ],
    out: Annotated[Path, typer.Option(help="The folder to write in.")],
    split: options.Split = None,
    media_root: options.MediaRoot = None,
    as_json: options.AsJson = False,
) -> None:
    """Write a release in another tool's format."""
    with explaining_errors(as_json):
        result = api.export(release, to, out, split=split, media_root=media_root)
    terminal.result(result, as_json, _print_export)


def _print_export(result: api.ExportResult) -> None:
    rows = "conversations" if result.format == "sharegpt" else "items"
    print(terminal.plain(f"Wrote {result.items:,} {rows} as {result.format} to {result.out}"))
