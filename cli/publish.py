"""The command that uploads a release."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer
from rich.filesize import decimal

from .. import api
from . import options, terminal
from .options import explaining_errors

app = typer.Typer()


@app.command()
def publish(
    release: options.Release,
    repo: Annotated[str, typer.Option(metavar="OWNER/NAME", help="The dataset repository.")],
    tag: Annotated[str | None, typer.Option(help="A tag for the commit, such as v1.0.")] = None,
    private: Annotated[
        bool, typer.Option("--private", help="Create it private, and refuse a public one.")
    ] = False,
    hide_answers: Annotated[
        list[str] | None, typer.Option(metavar="SPLIT", help="Withhold this split's answers.")
    ] = None,
    without_media: Annotated[
        bool, typer.Option("--without-media", help="Publish hashes in place of all media.")
    ] = False,
    without_media_of: Annotated[
        list[str] | None, typer.Option(metavar="SOURCE", help="The same, for this source only.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="WHAT", help="Publish private data: paths, notes, exif or a field."),
    ] = None,
    without_field: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Withhold this field of `meta` too.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Publish despite a failed audit, a leak or a loss.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List what would be added and deleted.")
    ] = False,
    out: Annotated[Path | None, typer.Option(help="Keep the published form here.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Upload a release to the Hugging Face Hub, if it passes its audit."""
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    with explaining_errors(as_json):
        result = api.publish(
            release,
            repo,
            tag=tag,
            private=private,
            force=force,
            dry_run=dry_run,
            hide_answers=hide_answers or (),
            without_media=without_media or without_media_of or (),
            keep=keep or (),
            without_fields=without_field or (),
            out=out,
            on_progress=_print_step,
        )
    terminal.result(result, as_json, _print_published)


def _print_step(step: str, done: int, total: int) -> None:
    """In lines, because the Hub's client draws bars of its own while it uploads."""
    typer.echo(f"{step}: done", err=True)


def _print_published(result: api.PublishResult) -> None:
    lines = [f"  + {name}" for name in result.added] + [f"  - {name}" for name in result.deleted]
    kind = "private" if result.private else "public"
    place = f"{result.url} ({kind if result.compared else 'not reached'})"
    changes = (
        f"{len(result.added):,} files added or replaced ({decimal(result.size)}), "
        f"{len(result.deleted):,} deleted, {len(result.unchanged):,} unchanged"
    )
    if not lines:
        lines.append(f"{place} already holds this release.")
    else:
        lines.append(f"{'Would publish' if result.dry_run else 'Published'} to {place}: {changes}")
    facts = {
        "Commit": result.commit,
        "Tag": result.tag,
        "Answers hidden": ", ".join(result.hidden),
        "Without media": ", ".join(result.without_media),
        "Withheld (see --keep)": ", ".join(result.withheld),
        "Fields of meta published": ", ".join(result.fields),
        "Form kept in": result.out,
    }
    lines += [f"{name}: {value}" for name, value in facts.items() if value]
    print(terminal.plain("\n".join(lines)))
