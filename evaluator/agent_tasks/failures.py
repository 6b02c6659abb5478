"""The seven ways of failing, as a trace and its marks show them with no judge."""

import json
from collections.abc import Sequence

from ...schemas.agent_tasks.records import Trace
from .records import Failure, Mark
from .steps import code_in, is_visual, is_web, steps_of


def failure_classes(trace: Trace, marks: Sequence[Mark], correct: bool) -> tuple[Failure, ...]:
    """Any number of them. A right answer may have some too."""
    steps = steps_of(trace.events).values()
    looks, searches = ([own for own in steps if kind(own)] for kind in (is_visual, is_web))
    missed = {mark.axis for mark in marks if mark.passed is False}
    process = [mark.passed for mark in marks if mark.axis in ("S", "V")]
    found: dict[Failure, bool] = {
        "no_visual_tool": "V" in missed and not looks,
        "no_search": "S" in missed and not searches,
        "bad_query": "S" in missed and any(own.ok for own in searches),
        "wrong_region": "V" in missed and any(own.ok for own in looks),
        "invalid_call": not all(own.ok for own in steps),
        "redundant_loop": _repeats(trace),
        "misread": bool(process) and all(process) and bool(trace.answer) and not correct,
    }
    return tuple(name for name, seen in found.items() if seen)


def _repeats(trace: Trace) -> bool:
    """The same call, whatever its label, or the same script."""
    calls = (own for own in steps_of(trace.events).values() if not own.by_code)
    done = [json.dumps([own.tool, own.arguments | {"label": ""}], sort_keys=True) for own in calls]
    if trace.mode == "code":
        done += filter(None, (code_in(turn.text) for turn in trace.turns))
    return len(set(done)) < len(done)
