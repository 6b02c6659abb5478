"""Agentic-MME's marking of checkpoints, as released and with its faults."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ...schemas.agent_tasks.key import Checkpoint
from ...schemas.agent_tasks.records import Event, Trace
from .answers import passes_check
from .image_store import Pictures
from .judge import Judge
from .records import Mark
from .steps import (
    IN_CODE,
    LENS,
    OPERATIONS,
    SCRIPT,
    SEARCH,
    code_in,
    family,
    is_image_call,
    is_web,
    operation_in,
)

_RESULTS_SHOWN, _CHARACTERS_SHOWN, _ERROR_CHARACTERS = 3, 500, 100
# In an imported trace's `meta`: the run's own count of calls, and its metrics.json.
RUN_META, METRICS = "run_meta", "metrics"
# In an imported event's `meta`: its place in tool_use_list.json.
PLACE = "place"


class Logged(NamedTuple):
    # Among the trace's events; None for what did not happen.
    place: int | None
    event: Event


def log_of(trace: Trace) -> list[Logged]:
    """What upstream's runner logs, in the order in which it does."""
    events = [Logged(*pair) for pair in enumerate(trace.events)]
    if RUN_META in trace.meta:
        listed = (own for own in events if PLACE in own.event.meta)
        return sorted(listed, key=lambda own: own.event.meta[PLACE])
    if trace.mode != "code":
        return [own for own in events if own.event.ok or not is_image_call(own.event)]
    from .code_operations import declared_operations

    operations, scripts = [], []
    for number, turn in enumerate(trace.turns):
        ran = [own for own in events if own.event.turn == number]
        code = code_in(turn.text) if turn.results else ""
        for name in declared_operations(code):
            real = next((own for own in ran if family(own.event) == name), None)
            ran = [own for own in ran if own is not real]
            images = real.event.images if real else []
            declared = Event(
                tool=name,
                arguments={"op": name},
                ok=bool(real),
                images=images,
                turn=number,
                by_code=True,
            )
            operations.append(Logged(real and real.place, declared))
        failed = [own for own in ran if own.event.tool == SCRIPT]
        script = Event(tool=SCRIPT, ok=True, turn=number, by_code=True)
        scripts += failed or [Logged(None, script)] * bool(code)
    return [*(own for own in events if is_web(own.event)), *operations, *scripts]


def call_count(trace: Trace) -> int:
    stated = trace.meta.get(RUN_META, {}).get("effective_tool_calls")
    if isinstance(stated, int):
        return stated
    return sum(own.event.tool != SCRIPT for own in log_of(trace))


def _names(event: Event) -> set[str]:
    return {event.tool.lower(), str(event.arguments.get("op") or "").lower()} - {""}


def raw_name(event: Event) -> str:
    return IN_CODE if event.by_code and event.tool in OPERATIONS else event.tool


@dataclass
class Marking:
    """Here a mark's `event` is a place in the log, of which `places` gives the event."""

    trace: Trace
    pictures: Pictures
    judge: Judge
    _used: set[int] = field(default_factory=set)
    # Which search is used next depends on the verdict that is awaited.
    _stalled: bool = False

    def __post_init__(self) -> None:
        log = log_of(self.trace)
        self.places, events = [own.place for own in log], enumerate(own.event for own in log)
        self._log = {at: own for at, own in events if not own.output.get("declared_only")}

    def mark(self, own: Checkpoint) -> Mark:
        if own.axis == "S":
            return self._search(own)
        if own.axis == "V":
            return self._look(own)
        check = own.answer_check if own.axis == "R" else None
        passed = check is not None and passes_check(self.trace.answer or "", check)
        return Mark(own.id, own.axis, passed, len(self.places))

    def _unused(self) -> dict[int, Event]:
        return {at: event for at, event in self._log.items() if at not in self._used}

    def _hit(self, own: Checkpoint, at: int | None) -> Mark:
        self._used.update(() if at is None else [at])
        return Mark(own.id, own.axis, at is not None, at)

    def _search(self, own: Checkpoint) -> Mark:
        tools, unused = {name.lower() for name in own.tools}, self._unused().items()
        if SEARCH not in tools:
            lenses = (at for at, event in unused if event.tool == LENS and LENS in tools)
            return self._hit(own, next(lenses, None))
        if self._stalled or not self.judge.present:
            return Mark(own.id, "S", None)
        found = {at: e for at, e in unused if e.tool == SEARCH and e.arguments.get("query")}
        if not found:
            return self._hit(own, None)
        queries = [str(event.arguments["query"]) for event in found.values()]
        results = [str(e.output.get("context", ""))[:_CHARACTERS_SHOWN] for e in found.values()]
        if not (ruling := self.judge.on_search(own.description, queries, results[:_RESULTS_SHOWN])):
            self._stalled = True
            return Mark(own.id, "S", None)
        return self._hit(own, min(found) if ruling.value and ruling.value.get("met") else None)

    def _look(self, own: Checkpoint) -> Mark:
        coded = Mark(own.id, "V", True) if own.code_check is None else self._operation(own)
        if own.visual_check is None:
            passed = own.code_check is not None and coded.passed
            return replace(coded, passed=passed, tool=None if own.code_check is None else passed)
        seen = self._seen(own.visual_check)
        both = seen and coded.passed
        return replace(coded, passed=both, true=both)

    def _operation(self, own: Checkpoint) -> Mark:
        verifier = str((own.code_check or {}).get("verifier") or "").strip()
        kind, _, detail = (part.strip() for part in verifier.partition(":"))
        named = operation_in(verifier)
        if not verifier:
            return Mark(own.id, "V", True)
        if kind.startswith("require_images"):
            if len(self.pictures.results) >= (int(detail[:9]) if detail.isdecimal() else 1):
                return self._hit(own, 0)
        elif kind.startswith("require_metrics") and has_metric(self.trace, detail):
            return self._hit(own, 0)
        by_name = verifier.startswith("verify_") and verifier.endswith("_ast")
        wanted = named if by_name else detail.lower() if kind == "require_op" else None
        tools, unused = {name.lower() for name in own.tools}, self._unused().items()
        hits = [
            *(at for at, event in self._log.items() if wanted in _names(event)),
            *(at for at, event in unused if named in _names(event)),
            *(at for at, event in unused if tools & {*_names(event), raw_name(event)}),
        ]
        return self._hit(own, next(iter(hits), None))

    def _seen(self, check: dict[str, Any]) -> bool | None:
        if not self.judge.present:
            return None
        question, expected = (str(check.get(k, "")) for k in ("question", "expected_answer"))
        at_hand = [index for index in self.pictures.results if self.pictures.data(index)]
        replies = []
        for index in at_hand or [0]:
            if ruling := self.judge.on_picture(question, self.pictures, index, strict=False):
                failure = f"Error: {ruling.error[:_ERROR_CHARACTERS]}"
                replies.append(str(ruling.value.get("text")) if ruling.value else failure)
        if any(expected.strip().lower() in reply.lower() for reply in replies):
            return True
        return False if len(replies) == max(len(at_hand), 1) else None


def has_metric(trace: Trace, name: str) -> bool:
    metrics = trace.meta.get(METRICS)
    return isinstance(metrics, dict) and (not name or name in metrics)
