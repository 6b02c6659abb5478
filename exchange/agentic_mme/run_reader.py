"""One of Agentic-MME's run folders as a trace. Of a path in it, only the file's name is used."""

import json
import re
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from ...core.errors import InputError, excerpt, first_fault
from ...core.hashing import digest, file_digest
from ...core.limits import MEBIBYTE
from ...evaluator.agent_tasks.image_store import file_within
from ...evaluator.agent_tasks.steps import IN_CODE, NEVER_RAN, SCRIPT, SOURCE, is_image_call
from ...evaluator.agent_tasks.upstream import METRICS, PLACE, RUN_META
from ...evaluator.outcomes import SavedReply, Stop
from ...schemas.agent_tasks.records import TRACE_FORMAT, Event, Trace, Turn
from ...schemas.release_reader import Entry

T = TypeVar("T")

META, LOG, ANSWER = "run_meta.json", "tool_use_list.json", "model_answer.txt"
CONVERSATION, IMAGE_INDEX, RESULTS = "conversation.json", "image_index.json", "tool_images"
# What really ran in an export of code mode, where the log has only what the code declares.
EXACT = "benchloom_trace.json"
# In an event's or a trace's `meta`: the fields that we have no place for.
FIELDS, RECORDED = "fields", "conversation"
CALLS_MARK = "\n--- Function Calls ---"
_MOST_TURNS = 1000
_MOST_MEBIBYTES = 64


class _Open(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)


class _Meta(_Open):
    task_id: str | None = None
    model: str | None = None
    mode: str | None = None
    effective_tool_calls: int | None = None
    # Ours.
    ending: str | None = None
    content_hash: str | None = None


class _Logged(_Open):
    tool_name: str
    arguments: dict[str, Any] | None = None
    output: Any = None
    turn: int | None = None


class _Message(_Open):
    role: str
    content: Any = None


class _Conversation(_Open):
    task_id: str | None = None
    messages: list[_Message] = []
    final_answer: str | None = None


class _Image(_Open):
    path: str
    label: str | None = None


class Exact(BaseModel):
    format: int = TRACE_FORMAT
    # Of the log and the answer. If those have been written anew, this file is stale.
    digest: str
    trace: Trace


def written_digest(folder: Path) -> str:
    return digest(
        [path and file_digest(path) for path in (file_within(folder, n) for n in (LOG, ANSWER))]
    )


def _file_name(path: object) -> str:
    return re.split(r"[/\\]", str(path or ""))[-1]


def _succeeded(output: dict[str, Any]) -> bool:
    if "ok" in output:
        return str(output["ok"]).strip().lower() in ("true", "1")
    return not output.get("error")


class RunFolder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._meta = self._json(META, _Meta)
        self._conversation = self._json(CONVERSATION, _Conversation) or _Conversation()

    @property
    def task_id(self) -> str | None:
        written = (self._meta and self._meta.task_id) or self._conversation.task_id
        return (written or "").strip() or None

    @property
    def model(self) -> str | None:
        return (self._meta.model or "").strip() or None if self._meta else None

    def reply(self, entry: Entry) -> SavedReply:
        if self._meta is None:
            return SavedReply(f"{self.folder} has no {META}", "error", entry.content_hash)
        trace = self._exact() or self._trace(entry, self._meta)
        stop: Stop = "truncated" if trace.ending == "truncated" else "finished"
        content_hash = self._meta.content_hash or entry.content_hash
        return SavedReply(trace.answer or "", stop, content_hash, record=trace, folder=self.folder)

    def _file(self, name: str) -> Path | None:
        path = file_within(self.folder, name)
        if path is None and (self.folder / name).is_symlink():
            raise InputError(f"{self.folder / name} is a link out of its run. Put the file there.")
        return path

    def _json(self, name: str, shape: type[T]) -> T | None:
        if (text := self._text(name)) is None:
            return None
        try:
            return TypeAdapter(shape).validate_json(text)
        except ValidationError as error:
            raise InputError(
                f"{self.folder / name}: not as Agentic-MME writes it ({first_fault(error)}). "
                "Correct it, or move this run away."
            ) from None

    def _text(self, name: str) -> str | None:
        if (path := self._file(name)) is None:
            return None
        if path.stat().st_size > _MOST_MEBIBYTES * MEBIBYTE:
            raise InputError(
                f"{self.folder / name} is over {_MOST_MEBIBYTES} MiB. Move this run away."
            )
        with suppress(UnicodeError):
            if "\0" not in (text := path.read_text("utf-8-sig")):
                return text
        raise InputError(f"{self.folder / name} is not UTF-8. Save it as that.")

    def _exact(self) -> Trace | None:
        exact = self._json(EXACT, Exact)
        if exact and exact.format > TRACE_FORMAT:
            raise InputError(f"{self.folder / EXACT} is from a later Benchloom. Upgrade.")
        return exact.trace if exact and exact.digest == written_digest(self.folder) else None

    def _trace(self, entry: Entry, meta: _Meta) -> Trace:
        if (log := self._json(LOG, list[_Logged])) is None and meta.effective_tool_calls:
            raise InputError(f"{self.folder} made calls, and has no {LOG}. Restore that file.")
        events = [self._event(place, own) for place, own in enumerate(log or ())]
        in_code = (meta.mode or "").lower().startswith("general") or any(e.by_code for e in events)
        placed = self._as_run(events) if in_code else self._with_failures(events)
        known = {name for _, name in placed}
        placed += [self._unlogged(name, in_code) for name in self._saved if name not in known]
        placed.sort(key=lambda pair: pair[0].turn if in_code else 0)
        images = self._inputs(entry)
        events = _numbered(placed, images)
        answer = self._text(ANSWER)
        answer = (self._conversation.final_answer or "" if answer is None else answer).strip()
        others = {
            RUN_META: meta.model_dump(exclude_unset=True),
            RECORDED: self._conversation.model_dump(exclude_unset=True),
            METRICS: self._metrics(),
        }
        return Trace.model_validate(
            {
                "item_id": entry.item.id,
                "mode": "code" if in_code else "functions",
                "turns": self._turns(),
                "events": events,
                "images": images,
                "answer": answer or None,
                "ending": meta.ending
                if meta.ending in ("truncated", "out_of_turns")
                else "answered",
                "meta": others,
            }
        )

    def _inputs(self, entry: Entry) -> list[str | None]:
        """The run's copies serve only where the release lacks the pictures."""
        count = len(entry.item.media)
        if len(entry.item.pictures) == count:
            return [None] * count
        return ["orig.png"] if count == 1 else [f"orig_{index}.png" for index in range(count)]

    def _metrics(self) -> Any:
        with suppress(InputError):
            return self._json(f"{RESULTS}/metrics.json", dict[str, Any])
        return None

    def _turns(self) -> list[Turn]:
        turns: list[Turn] = []
        while len(turns) < _MOST_TURNS:
            if (text := self._text(f"raw_model_output_turn_{len(turns)}.txt")) is None:
                break
            turns.append(Turn(text=f"\n{text}".partition(CALLS_MARK)[0].strip()))
        return turns

    @cached_property
    def _saved(self) -> list[str]:
        files = (self.folder / RESULTS).glob("[!.]*")
        names = (path.name for path in files if path.suffix.lower() in (".png", ".jpg", ".jpeg"))
        return sorted(names, key=lambda name: (len(name), name))

    @cached_property
    def _turn_of_picture(self) -> dict[str, int]:
        listed = self._json(IMAGE_INDEX, list[_Image]) or []
        turns = ((own, re.search(r"in turn (\d{1,6})", own.label or "")) for own in listed)
        return {_file_name(own.path): int(turn[1]) for own, turn in turns if turn}

    def _event(self, place: int, logged: _Logged) -> Event:
        arguments, fields = logged.arguments or {}, logged.model_extra or {}
        output = logged.output if isinstance(logged.output, dict) else {"text": logged.output}
        name, turn = logged.tool_name.strip().lower(), logged.turn
        if turn is None and name == SCRIPT and isinstance(arguments.get("turn"), int):
            turn = arguments["turn"]
        return Event(
            tool=name,
            arguments=arguments,
            ok=_succeeded(output),
            output=output,
            turn=-1 if turn is None else turn,
            by_code=name == SCRIPT or fields.get("raw_tool_name") == IN_CODE,
            meta={PLACE: place, FIELDS: fields},
        )

    def _with_failures(self, events: list[Event]) -> list[tuple[Event, str]]:
        """The log leaves out image calls that failed. The conversation has them."""
        merged, waiting, turn = [], events[::-1], 0
        messages = self._conversation.messages
        for called, result in pairwise(messages):
            if (called.role, result.role) != ("tool_call", "tool_response"):
                continue
            call, output = _object(called.content), _object(result.content)
            if "name" not in call:
                raise InputError(
                    f"{self.folder / CONVERSATION}: the call {excerpt(called.content)} is not a "
                    "JSON object with a `name`. Correct it, or move this run away."
                )
            given = call.get("arguments")
            event = Event(
                tool=str(call["name"]),
                arguments=given if isinstance(given, dict) else {},
                ok=_succeeded(output),
                output=output,
                turn=call["turn"] if isinstance(call.get("turn"), int) else turn,
            )
            if is_image_call(event) and not event.ok:
                merged.append(event)
            elif waiting:
                merged.append(waiting.pop())
                turn = merged[-1].turn + 1
        return [(own, _picture_of(own)) for own in [*merged, *waiting[::-1]]]

    def _as_run(self, events: list[Event]) -> list[tuple[Event, str]]:
        """Operations were read from the code, so only those that led to a picture surely ran."""
        placed: list[tuple[Event, str]] = []
        claimed: set[str] = set()
        turn = None
        for event in reversed(events):
            name = _picture_of(event)
            if event.by_code and event.tool != SCRIPT:
                if name or event.arguments.get("save"):
                    turn = self._turn_of_picture.get(name, max(event.turn, 0)) if name else None
                meta = event.meta | ({NEVER_RAN: True} if turn is None else {})
                event = event.model_copy(
                    update={"turn": turn or 0, "ok": turn is not None, "meta": meta}
                )
            placed.append((event, "" if name in claimed else name))
            claimed.add(name)
        return placed[::-1]

    def _unlogged(self, name: str, in_code: bool) -> tuple[Event, str]:
        """Code may make a picture by means that upstream does not see. Any other is left over."""
        turn = self._turn_of_picture.get(name) if in_code else None
        meta = {NEVER_RAN: True} if turn is None else {}
        own = {"arguments": {"save": name}, "turn": turn or 0, "meta": meta}
        return Event.model_validate(own | {"tool": IN_CODE, "ok": True, "by_code": True}), name


def _object(content: Any) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        content = json.loads(content) if isinstance(content, str) else content
    return content if isinstance(content, dict) else {}


def _picture_of(event: Event) -> str:
    return _file_name(event.output.get("output_path")) if event.tool != SCRIPT else ""


def _numbered(placed: list[tuple[Event, str]], images: list[str | None]) -> list[Event]:
    """Adds each result to `images`. The number in its file's name need not be its index."""
    events: list[Event] = []
    for event, name in placed:
        changes: dict[str, Any] = {"turn": max(event.turn, 0)}
        if name:
            changes["images"] = [len(images)]
            images.append(f"{RESULTS}/{name}")
        before = events[-1] if events else None
        if event.by_code and before and before.by_code and before.ok and not before.images:
            same_script = before.turn == event.turn and before.tool != SCRIPT
            changes["meta"] = event.meta | ({SOURCE: len(events) - 1} if same_script else {})
        events.append(event.model_copy(update=changes))
    return events
