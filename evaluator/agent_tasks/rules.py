"""Score one trace, by the strict rules or by Agentic-MME's."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from ...schemas.agent_tasks.key import Checkpoint, Efficiency, Ordering, TraceKey
from ...schemas.agent_tasks.records import Trace
from ..verdicts import Verdicts
from . import strict, upstream
from .answers import right_upstream, strictly_right
from .image_store import Pictures
from .judge import Judge
from .records import Failure, Mark, Rules, TraceResult, share
from .steps import code_in, is_visual, is_web, steps_of

# Upstream's figures for a run that crashed, whatever its task.
CRASHED = TraceResult(False, (), 0.0, 0.0, 0.0, 0, 0, 0.0, crashed=True)
# The marks, the place of each among the steps that the rules count, and the number of calls.
_Marked = tuple[list[Mark], list[int | None], int]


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


def is_right(answer: str, expected: Sequence[str], key: TraceKey, rules: Rules) -> bool:
    if rules == "upstream":
        return right_upstream(answer, expected[0], key)
    return bool(answer.strip()) and strictly_right(answer, expected, key)


def score_trace(
    key: TraceKey,
    expected: Sequence[str],
    pictures: Pictures,
    rules: Rules = "strict",
    judge: Judge | None = None,
) -> TraceResult:
    """`expected` are the accepted answers, and `pictures` has the trace."""
    trace, judge = pictures.trace, judge or Judge(Verdicts((), None))
    counted = _counted(key)
    mark = _strictly if rules == "strict" else _as_released
    marks, places, calls = mark(counted, trace, pictures, judge)
    by_id = {own.id: (own, place) for own, place in zip(marks, places, strict=True)}
    held = [_holds(constraint, by_id) for constraint in key.ordering_constraints]
    whole = rules == "upstream" or trace.ending != "truncated"
    correct = whole and is_right(trace.answer or "", expected, key, rules)
    return TraceResult(
        correct=correct,
        marks=tuple(marks),
        s=share([own.passed for own in marks if own.axis == "S"]),
        v=share([own.passed for own in marks if own.axis == "V"]),
        order=1.0 if rules == "upstream" and not held else share(held),
        calls=calls,
        reference_calls=key.efficiency.reference_tool_calls,
        penalty=_penalty(calls, key.efficiency),
        failures=failure_classes(trace, marks, correct),
    )


def _counted(key: TraceKey) -> list[Checkpoint]:
    return [own for own in key.checkpoints if own.axis != "V" or own.answer_check is None]


def unattempted(key: TraceKey) -> TraceResult:
    marks = tuple(
        Mark(own.id, own.axis, False, None, *[False if own.axis == "V" else None] * 2)
        for own in _counted(key)
    )
    s, v = (share([own.passed for own in marks if own.axis == axis]) for axis in "SV")
    order = 0.0 if key.ordering_constraints else None
    return replace(CRASHED, marks=marks, s=s, v=v, order=order)


def _strictly(counted: list[Checkpoint], trace: Trace, pictures: Pictures, judge: Judge) -> _Marked:
    marks, steps = strict.Marking(trace, pictures, judge).marks(counted), steps_of(trace.events)
    places = [None if m.event is None else sum(at < m.event for at in steps) for m in marks]
    return marks, places, len(steps)


def _as_released(
    counted: list[Checkpoint], trace: Trace, pictures: Pictures, judge: Judge
) -> _Marked:
    marking = upstream.Marking(trace, pictures, judge)
    marks, events = list(map(marking.mark, counted)), dict(enumerate(marking.places))
    named = [replace(m, event=None if m.event is None else events.get(m.event)) for m in marks]
    return named, [own.event for own in marks], upstream.call_count(trace)


def _holds(constraint: Ordering, marks: Mapping[str, tuple[Mark, int | None]]) -> bool | None:
    found = [marks.get(name) for name in constraint.sequence]
    if any(own and own[0].passed is None for own in found):
        return None
    places = [own[1] for own in found if own and own[0].passed and own[1] is not None]
    gaps = (later - earlier for earlier, later in pairwise(places))
    return len(places) == len(found) and all(0 <= gap <= constraint.max_gap + 1 for gap in gaps)


def _penalty(calls: int, limits: Efficiency) -> float:
    if 0 < limits.max_tool_calls < calls:
        return 1.0
    return min(1.0, max(0, calls - limits.reference_tool_calls) * limits.penalty_per_extra_call)
