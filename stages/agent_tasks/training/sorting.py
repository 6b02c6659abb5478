"""What becomes of each rollout: an example, one side of a pair, or a counted drop."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from ....agent_tools.web.words import words
from ....evaluator.agent_tasks.steps import is_web, lineage, stated, steps_of
from ....schemas.agent_tasks.key import EFFICIENT, PREFERENCES, RECOVERIES, trace_key
from ....schemas.agent_tasks.records import Trace
from ....schemas.agent_tasks.settings import Rollouts
from ....schemas.item import Item
from .rolling import Rollout

REASONS = {
    "call_failed": "the service failed",
    "cut_off": "a reply reached `max_tokens`",
    "no_answer": "it refused, or did not answer in time",
    "wrong_answer": "its answer is wrong",
    "unjudged": "a checkpoint needs a judge",
    "low_v": "V is below `least_v`",
    "low_s": "S is below `least_s`",
    "shows_held_out": "a page in it gives away a task of another split",
    "unreadable_call": "a call's arguments are no JSON object",
    "duplicate": "an earlier rollout is the same",
    "no_efficient_peer": "it is wasteful, and no rollout of its task is efficient",
    "no_contrast": "it is wasteful, and parts from the efficient ones before it wastes a step",
}


@dataclass(frozen=True)
class Sorted:
    rollout: Rollout
    # A table's name, or a reason.
    fate: str
    # In a recovery, the turns with a mistake. In a pair, the one at which the two part.
    turns: tuple[int, ...] = ()
    preferred: Rollout | None = None


class HeldOut:
    """One corpus serves all splits, so a search may turn up the page that another task needs."""

    def __init__(self, items: Iterable[Item]) -> None:
        keys = ((item, key) for item in items if item.answer and (key := trace_key(item)))
        self._secrets = [
            (_spaced(own.evidence.text), _spaced(str(item.answer)))
            for item, key in keys
            if any(own.fact for own in key.checkpoints)
            for own in key.checkpoints
            if own.evidence and own.evidence.text
        ]

    def shown_in(self, trace: Trace) -> bool:
        texts = (_spaced(stated(event)) for event in trace.events if is_web(event))
        return any(
            cue in text and answer in text for text in texts for cue, answer in self._secrets
        )


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "


def sort_task(rollouts: Sequence[Rollout], settings: Rollouts, held: HeldOut) -> Iterator[Sorted]:
    """Each of one task's rollouts, once."""
    efficient, wasteful, seen = [], [], []
    for own in rollouts:
        if reason := _fault(own, settings, held) or ("duplicate" * (own.trace.turns in seen)):
            yield Sorted(own, reason)
            continue
        seen.append(own.trace.turns)
        result = own.result
        spare = result.reference_calls + settings.extra_calls - result.calls
        if mistakes := _mended_turns(own):
            yield Sorted(own, RECOVERIES, mistakes)
        elif spare >= 0 and not {"invalid_call", "redundant_loop"} & {*result.failures}:
            efficient.append(own)
            yield Sorted(own, EFFICIENT)
        else:
            wasteful.append(own)
    efficient.sort(key=lambda own: own.result.calls)
    paired: list[object] = []
    for own in wasteful:
        partings = ((peer, _parting(peer, own)) for peer in efficient)
        peer, turn = next(((p, t) for p, t in partings if t is not None), (None, None))
        if peer is None or turn is None:
            yield Sorted(own, "no_contrast" if efficient else "no_efficient_peer")
        elif (
            pair := (
                peer.trace.rollout,
                turn,
                own.trace.turns[turn].calls,
                own.trace.turns[turn].text,
            )
        ) in paired:
            yield Sorted(own, "duplicate")
        else:
            paired.append(pair)
            yield Sorted(own, PREFERENCES, (turn,), peer)


def _fault(own: Rollout, settings: Rollouts, held: HeldOut) -> str | None:
    trace = own.trace
    if trace.ending in ("error", "truncated"):
        return "call_failed" if trace.ending == "error" else "cut_off"
    # A last reply that calls a tool as well would teach calls with no result.
    if not trace.answer or trace.turns[-1].calls:
        return "no_answer"
    result = own.result
    faults = {
        "wrong_answer": not result.correct,
        "unjudged": bool(result.unjudged),
        "low_v": result.v is not None and result.v < settings.least_v,
        "low_s": result.s is not None and result.s < settings.least_s,
        "shows_held_out": held.shown_in(trace),
        "unreadable_call": not all(_is_object(a) for turn in trace.turns for _, a in turn.calls),
    }
    return next((name for name, found in faults.items() if found), None)


def _is_object(arguments: str) -> bool:
    try:
        json.dumps(given := json.loads(arguments or "{}"), allow_nan=False)
    except (ValueError, RecursionError):
        return False
    return isinstance(given, dict)


def _useful(own: Rollout) -> set[int]:
    """The events that met a checkpoint, and those that they built on."""
    events = own.trace.events
    hits = (mark.event for mark in own.result.marks if mark.passed and mark.axis in ("S", "V"))
    return {at for hit in hits if hit is not None for at in lineage(events, hit)}


def _mended_turns(own: Rollout) -> tuple[int, ...]:
    """Empty unless every step of no use is put right in a later turn, and none is a repeat.

    A failed step is put right by any useful one, and another by a useful call of the same tool.
    """
    steps, useful = steps_of(own.trace.events), _useful(own)
    mistakes = [event for at, event in steps.items() if at not in useful]
    mended = (
        any(steps[at].turn > e.turn and (not e.ok or steps[at].tool == e.tool) for at in useful)
        for e in mistakes
    )
    if "redundant_loop" in own.result.failures or not all(mended):
        return ()
    return tuple(sorted({event.turn for event in mistakes}))


def _course(own: Rollout) -> list[list[tuple[str, int, bool]]]:
    """For each turn, its steps: the tool, how many pictures it made, and whether it was of use."""
    steps, useful = steps_of(own.trace.events).items(), _useful(own)
    return [
        [(event.tool, len(event.images), at in useful) for at, event in steps if event.turn == turn]
        for turn in range(len(own.trace.turns))
    ]


def _parting(efficient: Rollout, wasteful: Rollout) -> int | None:
    """The first turn at which their courses differ, if the wasteful one wastes a step there.

    Until then both have pictures of the same kind under the same numbers, so either one's next
    reply fits the other's past.
    """
    for turn, (good, bad) in enumerate(zip_longest(_course(efficient), _course(wasteful))):
        if good != bad:
            wasted = [sum(not use for _, _, use in own or ()) for own in (good, bad)]
            return turn if good is not None and wasted[1] > wasted[0] else None
    return None
