"""The result of `score` and `eval`, and its files."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from ..core.errors import InputError, excerpt
from ..core.files import write_json, write_text
from ..core.pages import picture_url, render
from ..schemas.output_files import require_room
from ..schemas.release_reader import Release
from .agent_tasks.items import is_task
from .agent_tasks.metrics import trace_figures
from .baselines import is_baseline
from .outcomes import Replies
from .ranking import askable_items
from .run import FORMAT, SCORES, SUMMARY
from .scope import scope_words
from .score_table import write_scores
from .scorers import PARSER_VERSION
from .scoring import Outcomes, Scorer
from .simulated.items import is_episode
from .simulated.metrics import part_name, play_figures, switch_words
from .storyboards import Storyboard
from .summary import Summary
from .tool_use.metrics import figure_title
from .warnings import failures, first_failures, mixed_play, score_warnings

_PAGE = "leaderboard.html"


def require_room_for_scores(out: Path, release: str | None = None) -> None:
    """With `release`, another release's scores are kept as well."""
    require_room(out, [SCORES, SUMMARY, _PAGE])
    path = out / SUMMARY
    earlier = json.loads(path.read_bytes()).get("release") if release and path.exists() else None
    if earlier not in (None, release):
        raise InputError(
            f"{out} holds scores on the release {excerpt(earlier)}, so it was left as it is. "
            "Give `--out` another folder."
        )


def closed_part(release: Release, hidden: Collection[str], notes: list[str]) -> Release:
    """Where answers are hidden, anyone can copy those of the open splits, so they do not count."""
    closed = release.only(hidden)
    if not closed.entries:
        return release
    if others := [split for split in release.splits if split not in hidden]:
        notes.append(
            f"the answers of {', '.join(others)} are public, so only {', '.join(closed.splits)} "
            f"counts; --split {others[0]} scores that split by itself"
        )
    return closed


def leaderboard(
    scorer: Scorer,
    replies: Replies,
    out: Path | None,
    notes: Sequence[str],
    ceiling: dict[str, Any] | None = None,
    runs_out: Path | None = None,
) -> dict[str, Any]:
    """`runs_out` gets the attempts at agents' tasks, as Agentic-MME's run folders."""
    release = scorer.release
    outcomes = scorer.outcomes(replies)
    summary = Summary(release, outcomes, askable_items(scorer, outcomes))
    models = summary.models()
    rules, has_scenes = scorer.scenes, any(entry.scene for entry in release.entries)
    has_worlds = any("world" in entry.scoring for entry in release.entries)
    has_tasks = any(map(is_task, release.entries))
    for model, figures in models.items():
        counted = summary.tallies[model].outcomes
        # Code in the parser's place gives a score and no names.
        if has_scenes and not scorer.code and (own := rules.figures(release.entries, counted)):
            figures["tools"] = own
        if has_tasks:
            figures["traces"] = trace_figures(release.entries, counted)
        figures["baseline"] = is_baseline(model)
        if has_worlds:
            figures["play"] = play_figures(release.entries, counted, replies[model])
    manifest, code = release.manifest, scorer.code.name if scorer.code else None
    scope = {
        "release": manifest.name,
        "release_items": manifest.counts["kept"],
        "split": ", ".join(release.splits),
        "limit": release.limit,
        "items": len(release.entries),
    }
    result: dict[str, Any] = scope | {
        "audit": manifest.audit,
        "models": models,
        "comparisons": summary.comparisons(list(models)),
        "parser": PARSER_VERSION,
        "judge": scorer.verdicts.judge,
        "scorer": code,
        "task": rules.task if has_scenes else None,
        "match": rules.match if rules.task == "recognition" else None,
        "ceiling": ceiling,
        "rules": scorer.traces if has_tasks else None,
        "warnings": [
            *manifest.audit_notes,
            *notes,
            *score_warnings(models),
            *mixed_play(models),
            *first_failures(outcomes),
        ],
        "errors": failures(models, code) + scorer.verdicts.failures(),
    }
    if runs_out:
        from ..exchange.agentic_mme.run_writer import write_runs

        write_runs(runs_out, release, replies, outcomes)
    if out is None:
        return result | {"page": None}
    write_scores(out / SCORES, release, outcomes, summary.tallies, scope)
    write_json(out / SUMMARY, {"format": FORMAT} | result)
    tools = [(model, figures["tools"]) for model, figures in models.items() if "tools" in figures]
    page = render(
        "leaderboard.html",
        name=release.manifest.name,
        pool=sum(counts["pool"] for counts in release.manifest.dimensions.values()),
        result=result,
        scope=scope_words(scope),
        tools=tools,
        published=[name for _, own in tools[:1] for name in own["metrics"] if "_ordered" in name],
        figure_title=figure_title,
        plays={model: figures["play"] for model, figures in models.items() if has_worlds},
        boards=_boards(release, replies, {model: outcomes[model] for model in models}),
        traces=_traces(release, replies, {model: outcomes[model] for model in models}),
        part_name=part_name,
        switch_words=switch_words,
        picture_url=picture_url,
        pairs={(pair["first"], pair["second"]): pair for pair in result["comparisons"]},
    )
    return result | {"page": write_text(out / _PAGE, page)}


def _traces(release: Release, replies: Replies, outcomes: Outcomes) -> list[Storyboard]:
    if not any(map(is_task, release.entries)):
        return []
    from .agent_tasks.showing import trace_boards

    return trace_boards(release, replies, outcomes)


def _boards(release: Release, replies: Replies, outcomes: Outcomes) -> list[Storyboard]:
    if not any(map(is_episode, release.entries)):
        return []
    from .simulated.showing import episode_boards

    return episode_boards(release.entries, replies, outcomes)
