"""The result of `score` and `eval`, and its files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..evaluator.cautions import cautions, first_failures
from ..evaluator.files import write_json, write_text
from ..evaluator.metrics import PARSER_VERSION
from ..evaluator.outcomes import Replies
from ..evaluator.run import FORMAT, SCORES, SUMMARY
from ..evaluator.scoring import Scorer, write_scores
from ..evaluator.summary import Summary
from ..evaluator.tools.titles import figure_title
from .pages.render import render


def scoreboard(
    scorer: Scorer,
    replies: Replies,
    out: Path | None,
    notes: Sequence[str],
    ceiling: dict[str, Any] | None = None,
) -> dict[str, Any]:
    suite = scorer.suite
    outcomes = scorer.outcomes(replies)
    summary = Summary(suite, outcomes)
    models = summary.models()
    rules, has_scenes = scorer.scenes, any(entry.scene for entry in suite.entries)
    # Code in the parser's place gives a score and no names.
    if has_scenes and not scorer.code:
        for model, figures in models.items():
            figures["tools"] = rules.figures(suite.entries, outcomes[model])
    result: dict[str, Any] = {
        "models": models,
        "comparisons": summary.comparisons(list(models)),
        "parser": PARSER_VERSION,
        "judge": scorer.verdicts.judge,
        "scorer": scorer.code.name if scorer.code else None,
        "task": rules.task if has_scenes else None,
        "match": rules.match if rules.task == "recognition" else None,
        "ceiling": ceiling,
        "warnings": [
            *notes,
            *scorer.verdicts.cautions(),
            *cautions(models),
            *first_failures(outcomes),
        ],
    }
    if out is None:
        return result | {"page": None}
    write_scores(out / SCORES, suite, outcomes)
    write_json(out / SUMMARY, {"format": FORMAT} | result)
    tools = [(model, figures["tools"]) for model, figures in models.items() if "tools" in figures]
    page = render(
        "leaderboard.html",
        name=suite.manifest.name,
        pool=sum(counts["pool"] for counts in suite.manifest.dimensions.values()),
        result=result,
        tools=tools,
        published=[name for _, own in tools[:1] for name in own["metrics"] if "_ordered" in name],
        figure_title=figure_title,
        pairs={(pair["first"], pair["second"]): pair for pair in result["comparisons"]},
    )
    return result | {"page": write_text(out / "leaderboard.html", page)}
