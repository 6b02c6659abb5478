"""The result of `score` and `eval`, and its files."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from ..core.errors import InputError, excerpt
from ..core.files import write_json, write_text
from ..core.pages import picture_url, render
from ..schemas.output_files import require_room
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
from .suite import Suite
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


def closed_part(suite: Suite, hidden: Collection[str], notes: list[str]) -> Suite:
    """Where answers are hidden, anyone can copy those of the open splits, so they do not count."""
    closed = suite.only(hidden)
    if not closed.entries:
        return suite
    if others := [split for split in suite.splits if split not in hidden]:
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
    suite = scorer.suite
    outcomes = scorer.outcomes(replies)
    summary = Summary(suite, outcomes, askable_items(scorer, outcomes))
    models = summary.models()
    rules, has_scenes = scorer.scenes, any(entry.scene for entry in suite.entries)
    has_worlds = any("world" in entry.scoring for entry in suite.entries)
    has_tasks = any(map(is_task, suite.entries))
    for model, figures in models.items():
        counted = summary.tallies[model].outcomes
        # Code in the parser's place gives a score and no names.
        if has_scenes and not scorer.code and (own := rules.figures(suite.entries, counted)):
            figures["tools"] = own
        if has_tasks:
            figures["traces"] = trace_figures(suite.entries, counted)
        figures["baseline"] = is_baseline(model)
        if has_worlds:
            figures["play"] = play_figures(suite.entries, counted, replies[model])
    manifest, code = suite.manifest, scorer.code.name if scorer.code else None
    scope = {
        "release": manifest.name,
        "release_items": manifest.counts["kept"],
        "split": ", ".join(suite.splits),
        "limit": suite.limit,
        "items": len(suite.entries),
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

        write_runs(runs_out, suite, replies, outcomes)
    if out is None:
        return result | {"page": None}
    write_scores(out / SCORES, suite, outcomes, summary.tallies, scope)
    write_json(out / SUMMARY, {"format": FORMAT} | result)
    tools = [(model, figures["tools"]) for model, figures in models.items() if "tools" in figures]
    page = render(
        "leaderboard.html",
        name=suite.manifest.name,
        pool=sum(counts["pool"] for counts in suite.manifest.dimensions.values()),
        result=result,
        scope=scope_words(scope),
        tools=tools,
        published=[name for _, own in tools[:1] for name in own["metrics"] if "_ordered" in name],
        figure_title=figure_title,
        plays={model: figures["play"] for model, figures in models.items() if has_worlds},
        boards=_boards(suite, replies, {model: outcomes[model] for model in models}),
        traces=_traces(suite, replies, {model: outcomes[model] for model in models}),
        part_name=part_name,
        switch_words=switch_words,
        picture_url=picture_url,
        pairs={(pair["first"], pair["second"]): pair for pair in result["comparisons"]},
    )
    return result | {"page": write_text(out / _PAGE, page)}


def _traces(suite: Suite, replies: Replies, outcomes: Outcomes) -> list[Storyboard]:
    if not any(map(is_task, suite.entries)):
        return []
    from .agent_tasks.showing import trace_boards

    return trace_boards(suite, replies, outcomes)


def _boards(suite: Suite, replies: Replies, outcomes: Outcomes) -> list[Storyboard]:
    if not any(map(is_episode, suite.entries)):
        return []
    from .simulated.showing import episode_boards

    return episode_boards(suite.entries, replies, outcomes)
