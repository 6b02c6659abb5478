"""What a judge is asked about a trace. Its replies are stored with the other verdicts."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ...core.hashing import bytes_digest, digest
from ...core.media.pictures import scaled_jpeg
from ...models.chat.endpoint import Endpoint
from ...models.chat.messages import Message, Picture, ReplyType, Request
from ...schemas.agent_tasks.records import VIEW_SIDE
from ..calling import Caller
from ..verdicts import Verdicts
from .image_store import Pictures

_ANSWERED = "answered"
_EXPECTED = re.compile(r"expected(?: answer| to find)?:\s*([^\n)]+)", re.IGNORECASE)
# Upstream's judge is shown more than an agent is here.
_UPSTREAM_SIDE = 2048


class Met(ReplyType):
    met: bool


class Seen(ReplyType):
    visible: bool
    answer: str


@dataclass(frozen=True)
class Ruling:
    # The fields of a typed reply, or `text`; None if the judge failed.
    value: dict[str, Any] | None
    # For a failure, what the service said.
    error: str = ""


@dataclass(frozen=True)
class _Question:
    prompt: str
    values: dict[str, Any]
    reply_type: type[ReplyType] | None
    pictures: tuple[Picture, ...] = ()


@dataclass
class Judge:
    """It answers from the stored verdicts, or gives None. If `asking`, it notes what is due."""

    verdicts: Verdicts
    asking: bool = False
    due: dict[str, _Question] = field(default_factory=dict)
    _asked: set[str] = field(default_factory=set)

    @property
    def present(self) -> bool:
        return self.verdicts.judge is not None

    def on_search(
        self, description: str, calls: Sequence[str], results: Sequence[str]
    ) -> Ruling | None:
        found = _EXPECTED.search(description)
        expected = found[1].strip().rstrip(".,;:") if found else None
        values = {
            "description": description,
            "expected": expected,
            "calls": calls,
            "results": results,
        }
        if self._is_due(key := digest("judge_search", values)):
            self.due[key] = _Question("judge_search", values, Met)
        return self._stored(key)

    def on_picture(
        self, question: str, pictures: Pictures, index: int, strict: bool
    ) -> Ruling | None:
        """It is not told what it is expected to see."""
        if not (data := pictures.data(index)):
            return None
        values = {"question": question, "strict": strict}
        key = digest("judge_picture", values, bytes_digest(data))
        if self._is_due(key) and (picture := pictures.open(index)):
            side = VIEW_SIDE if strict else _UPSTREAM_SIDE
            shown = Picture.of(scaled_jpeg(picture.copy(), side), "image/jpeg", side)
            self.due[key] = _Question("judge_picture", values, Seen if strict else None, (shown,))
        return self._stored(key)

    def _is_due(self, key: str) -> bool:
        """An earlier failure gets another try."""
        answered = (self.verdicts.stored(key) or {}).get("verdict") == _ANSWERED
        return self.asking and not (answered or key in self._asked or key in self.due)

    def _stored(self, key: str) -> Ruling | None:
        if key in self.due or (row := self.verdicts.stored(key)) is None:
            return None
        if row["verdict"] == _ANSWERED and isinstance(row.get("value"), dict):
            return Ruling(row["value"])
        return Ruling(None, str(row.get("reply", "")))

    def ask_due(self, caller: Caller, model: Endpoint) -> None:
        prompts, due, requests = caller.client.prompts, self.due, []
        for own in due.values():
            message = Message("user", (*own.pictures, prompts.render(own.prompt, **own.values)))
            typed = own.reply_type
            requests.append(
                Request(model, (message,), typed, reply_tokens=100, as_it_comes=not typed)
            )
        for (key, own), answer in zip(due.items(), caller.ask("judge", requests), strict=True):
            given = answer.value
            self.verdicts.add(
                key,
                verdict=answer.fault.code if answer.fault else _ANSWERED,
                value=json.loads(given.model_dump_json())
                if isinstance(given, ReplyType)
                else {"text": given},
                reply=answer.reply.text,
                served_by=answer.reply.model,
                prompt_version=prompts.stamp(own.prompt),
            )
        self._asked.update(due)
        self.due = {}
        self.verdicts.save(caller.folder)
