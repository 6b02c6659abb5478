"""A model's figures on tasks for agents, in all and by level."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any, get_args

import numpy as np

from ...schemas.release_reader import Entry
from ..intervals import Figure, weighted_mean
from ..outcomes import Outcome
from .items import key_of, result_of
from .records import Failure, TraceResult, overthink, share
from .rules import CRASHED, unattempted

_Scored = Sequence[tuple[Entry, Outcome]]


def trace_figures(entries: Sequence[Entry], outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """`all`, then each level by its number."""
    tasks = list(zip(entries, outcomes, strict=True))
    levels = [key_of(entry).level for entry, _ in tasks]
    figures = {"all": _row(tasks, tasks)}
    for level in sorted(set(filter(None, levels))):
        own = [pair for pair, other in zip(tasks, levels, strict=True) if other == level]
        # Upstream scores a crash as wrong, and cannot tell its level.
        figures[str(level)] = _row(own, [pair for pair in own if pair[1].result is not CRASHED])
    return figures


def _mean(scored: _Scored, values: Sequence[float | None]) -> Figure:
    known = [
        (entry.group, v) for (entry, _), v in zip(scored, values, strict=True) if v is not None
    ]
    scores = np.array([value for _, value in known], np.float64)
    return weighted_mean(scores, np.ones(len(known)), np.array([group for group, _ in known]))


def _lacking(entry: Entry, outcome: Outcome) -> TraceResult | None:
    """A task that counts as wrong for want of a reply has missed its checkpoints too."""
    counts = outcome.score is not None and outcome.status in ("error", "missing")
    return unattempted(key_of(entry)) if counts else None


def _row(tasks: _Scored, scored: _Scored) -> dict[str, Any]:
    statuses = Counter(outcome.status for _, outcome in tasks)
    each = [result_of(outcome) or _lacking(entry, outcome) for entry, outcome in scored]
    results = [own for own in each if own]
    marks = [mark for own in results for mark in own.marks]
    passing = [share([m.passed for m in own.marks if m.axis in ("S", "V")]) for own in results]
    ran = [own for own in results if not own.crashed]
    return {
        "tasks": len(tasks),
        "denominator": sum(outcome.score is not None for _, outcome in scored),
        "traces": len(ran),
        "crashed": statuses["error"],
        "unstarted": statuses["missing"],
        "accuracy": _mean(scored, [outcome.score for _, outcome in scored]),
        "floor": share([o.score or 0.0 for _, o in tasks if o.status != "unscorable"]),
        "s": _mean(scored, [own.s if own else None for own in each]),
        "v": _mean(scored, [own.v if own else None for own in each]),
        "v_tool": share([mark.tool for mark in marks]),
        "v_true": share([mark.true for mark in marks]),
        "order": share([own.order for own in results]),
        "half_passed": share([None if own is None else own >= 0.5 for own in passing]),
        "most_passed": share([None if own is None else own >= 0.8 for own in passing]),
        "checkpoints": len(marks),
        "unjudged": sum(own.unjudged for own in results),
        **_efficiency(ran),
        "pqs": share([own.pqs for own in results]),
        "wrong": sum(not own.correct for own in ran),
        "failures": _failures([own for own in ran if not own.correct]),
        "flaws": _failures([own for own in ran if own.correct]),
    }


def _efficiency(results: Sequence[TraceResult]) -> dict[str, Any]:
    pairs = [(own.calls, own.reference_calls) for own in results]
    calls, reference = (fmean(own) for own in zip(*pairs, strict=True)) if pairs else (None, None)
    compared = [pair for pair in pairs if pair[1] > 0]
    return {
        "calls": calls,
        "reference_calls": reference,
        "overthink": share([own.overthink for own in results]),
        "overthink_of_means": None if calls is None else overthink(calls, reference or 0),
        "call_ratio": share([made / needed for made, needed in compared]),
        "more_calls": sum(made > needed for made, needed in compared),
        "same_calls": sum(made == needed for made, needed in compared),
        "fewer_calls": sum(made < needed for made, needed in compared),
        "penalty": share([own.penalty for own in results]),
    }


def _failures(results: Sequence[TraceResult]) -> dict[str, int]:
    counts = Counter(name for own in results for name in own.failures)
    return {name: counts[name] for name in get_args(Failure)}
