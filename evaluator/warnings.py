"""What a reader of the figures should know, with its remedy."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from .outcomes import Outcome
from .pointing import OFF_PICTURE

_CAUSES = {
    "no_reply": "have no reply",
    "item_changed": "have changed since they were answered; ask them again",
    "missing_media": "were not asked, for lack of their pictures; give --media-root",
    "broken_media": "were not asked, because a picture cannot be decoded",
    "too_large": "were not asked, because a picture is too large",
    "no_vision": "were not asked, because the model cannot see their pictures",
    "call_failed": "have a failed call; running `eval` again retries those",
    "judge_failed": "got no usable verdict from the judge",
    "no_judge": "have open answers and no verdict; give --judge",
    "answer_hidden": "have hidden answers, so only the owner can score their replies",
    "no_scorer": "have a type of answer with no built-in scorer; give --scorer",
    "no_region": "have no mask or polygon",
    "no_picture_size": "are answered in pixels and have no picture",
    "no_start": "have no start to play from: they were imported, or their answers are hidden",
    "no_world": "need a world that cannot be opened here",
    "no_text": "were not played, because their world has no text form",
    "closed_loop": "take several turns, which --inference cannot play",
    "crashed": "crashed before they were answered; run them again",
    "replay_differs": "no longer replay as they were played; run `eval` again",
    "code_failed": "made the scorer's code fail",
}


def score_warnings(models: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """Models with the same caution share a line."""
    lines: dict[str, list[str]] = {}
    for model, figures in models.items():
        for line in _of_model(figures):
            lines.setdefault(line, []).append(model)
    return [
        f"{'every model' if len(names) == len(models) > 1 else ', '.join(names)}: {line}"
        for line, names in lines.items()
    ]


def mixed_play(models: Mapping[str, Mapping[str, Any]]) -> list[str]:
    plays = [figures["play"] for figures in models.values() if "play" in figures]
    hashes = sorted({own for play in plays for own in play["environments"]})
    if len(hashes) < 2:
        return []
    return [
        f"episodes were played in {len(hashes)} environments ({', '.join(hashes)}), whose frames "
        "may differ; run `eval` again for each model, which pays only for frames that changed"
    ]


def _is_finest(row: Mapping[str, Any]) -> bool:
    return bool(row["task"] and row["setting"])


def first_failures(outcomes: Mapping[str, Sequence[Outcome]]) -> list[str]:
    """One example of each kind, whose cause the counts do not show."""
    examples: dict[str, str] = {}
    for outcome in chain.from_iterable(outcomes.values()):
        code, _, cause = (outcome.detail or "").partition(": ")
        if code and (outcome.status == "error" or code == "no_world"):
            examples.setdefault(code, cause.rpartition("\n")[2])
    return [f"for example, {code.replace('_', ' ')}: {cause}" for code, cause in examples.items()]


def _of_model(figures: Mapping[str, Any]) -> Iterator[str]:
    counts, details = figures["counts"], figures["details"]
    for code, count in details.items():
        if code in _CAUSES:
            yield f"{count:,} of {counts['items']:,} items {_CAUSES[code]}"
    lacking = counts["askable"] - counts["answered"]
    if lacking and figures["rank"]:
        yield f"{lacking:,} items with no usable reply count as wrong"
    elif lacking:
        yield (
            f"not ranked, with replies to {counts['answered']:,} of the {counts['askable']:,} "
            "items that can be asked; ask the rest, or give `score` the --split and --limit that "
            "were asked"
        )
    if counts["truncated"]:
        yield f"{counts['truncated']:,} replies were cut off and count as wrong; raise `max_tokens`"
    if details.get("empty") and not figures["baseline"]:
        yield f"{details['empty']:,} replies are empty and count as wrong"
    if details.get(OFF_PICTURE):
        yield (
            f"{details[OFF_PICTURE]:,} replies have every point outside the picture; "
            "if the model has a convention of its own, give --coordinates"
        )
    if (tools := figures.get("tools")) and tools["unjudged"]:
        yield f"{tools['unjudged']:,} tool names have no verdict and count as wrong; give --judge"
    played = [row for row in figures.get("play", {}).get("episodes", ()) if _is_finest(row)]
    if cut_off := sum(row["truncated"] for row in played):
        yield f"{cut_off:,} turns were cut off and count as invalid steps; raise `max_tokens`"
    if details.get("no_trace"):
        yield f"{details['no_trace']:,} answers come with no trace, and count for accuracy alone"
    if unjudged := figures.get("traces", {}).get("all", {}).get("unjudged"):
        yield (
            f"{unjudged:,} checkpoints are unjudged, and count neither as met nor as missed; "
            "give --judge, and keep a run's pictures with it"
        )
    estimate = figures["pool_estimate"]
    if figures["rank"] and estimate["value"] is None:
        yield (
            f"there is no pool estimate, as these items stand for only {estimate['covers']:.1%} of "
            "the pool; score more of the release, or build it with places for the rest"
        )
    elif figures["rank"] and estimate["covers"] < 0.9995:
        yield f"the pool estimate is for the {estimate['covers']:.1%} of the pool that was scored"


def failures(models: Mapping[str, Mapping[str, Any]], scorer: str | None) -> list[str]:
    """Why the figures as a whole cannot be used."""
    own = [figures for figures in models.values() if not figures["baseline"]]
    counts = [figures["counts"] for figures in own]
    broken = sum(figures["details"].get("code_failed", 0) for figures in own)
    read = sum(figures["scored"] + figures["unparsed"] for figures in counts)
    episodes = (row for figures in own for row in figures.get("play", {}).get("episodes", ()))
    if broken and read <= sum(row["items"] for row in episodes if _is_finest(row)):
        return [f"{scorer} failed on every reply that it was given. Mend it, and score again."]
    if any(figures["askable"] for figures in counts) and not any(c["scored"] for c in counts):
        return ["no reply could be read as an answer. Check the replies and the warnings above."]
    return []
