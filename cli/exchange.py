"""The commands that read and write other tools' formats."""

import json
from pathlib import Path
from typing import Annotated

import typer

from .. import api
from . import options, terminal
from .options import explaining_errors
from .tool_use import print_tool_scores

app = typer.Typer()


@app.command()
def score_tools(
    labels: Annotated[Path, typer.Argument(help="Labels, as in corrected_tools.json.")],
    predictions: Annotated[Path, typer.Option(help="One model's results on one task.")],
    aliases: Annotated[Path | None, typer.Option(help="As in final_matching_info.json.")] = None,
    rules: Annotated[str, typer.Option(help="paper, or upstream: the released code's.")] = "paper",
    match: Annotated[
        str | None, typer.Option(help=options.MATCH_HELP, show_default="fuzzy")
    ] = None,
    k: Annotated[str, typer.Option(help="The lengths for SR@k.")] = "1,2,3",
    task: Annotated[
        str | None, typer.Option(help=options.TASK_HELP, show_default="as the file shows")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Score files in PhysTool-Bench's own formats."""
    with explaining_errors(as_json):
        result = api.score_tools(
            labels, predictions, aliases=aliases, rules=rules, match=match, k=k, task=task
        )
    terminal.result(result, False, _print_layout if as_json else print_tool_scores)


def _print_layout(result: api.ToolScores) -> None:
    print(json.dumps(result.scores, default=str))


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
