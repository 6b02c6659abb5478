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
from .pages.render import render


def scoreboard(
    scorer: Scorer, replies: Replies, out: Path | None, notes: Sequence[str]
) -> dict[str, Any]:
    suite = scorer.suite
    outcomes = scorer.outcomes(replies)
    summary = Summary(suite, outcomes)
    models = summary.models()
    result: dict[str, Any] = {
        "models": models,
        "comparisons": summary.comparisons(list(models)),
        "parser": PARSER_VERSION,
        "judge": scorer.verdicts.judge,
        "scorer": scorer.code.name if scorer.code else None,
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
    page = render(
        "leaderboard.html",
        name=suite.manifest.name,
        pool=sum(counts["pool"] for counts in suite.manifest.dimensions.values()),
        result=result,
        pairs={(pair["first"], pair["second"]): pair for pair in result["comparisons"]},
    )
    return result | {"page": write_text(out / "leaderboard.html", page)}
