"""Tasks drafted backwards from a user's pictures: ask about what a model missed at first sight."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Literal

from PIL import Image

from ...agent_tools.pictures.images import IMAGE_TOOLS, pixel_box
from ...agent_tools.pictures.workbench import ToolError, Workbench
from ...core.errors import RowError, excerpt
from ...core.hashing import digest, file_digest
from ...core.media.pictures import require_loadable, scaled_jpeg
from ...evaluator.agent_tasks.answers import states, strictly_right
from ...models.chat.bill import Bill
from ...models.chat.messages import Message, Picture, ReplyType, Request
from ...models.chat.reply_validation import Answer
from ...models.chat.role_models import RoleModels, failure_of
from ...schemas.agent_tasks.key import TRACES, Call, Evidence, TraceKey
from ...schemas.agent_tasks.recipe import Traces
from ...schemas.agent_tasks.records import VIEW_SIDE
from ...schemas.item import Item, Medium
from ...schemas.item_pictures import open_picture
from .labels import PixelBox, crop_call, upright_calls
from .task import Fault, Task, bare_item, reject

PROMPTS = ("trace_describe", "trace_draft", "trace_read")
_MOST_TILES_A_SIDE = 3
_OVERLAP = 0.04
# Of the picture's side, the most that a detail may span.
_LARGEST_DETAIL = 0.4
_ANSWER_WORDS = 6


class Description(ReplyType):
    description: str


class Detail(ReplyType):
    tile: int
    box: list[float]
    writing: str
    mirrored: bool
    turn: Literal[0, 90, 180, 270]
    question: str
    answer: str


class Details(ReplyType):
    details: list[Detail]


class Reading(ReplyType):
    answer: str


@dataclass
class Subject:
    """One of the user's pictures, and the items that came of it."""

    medium: Medium
    size: tuple[int, int] = (0, 0)
    description: str = ""
    items: list[Item] = field(default_factory=list)

    @classmethod
    def of(cls, name: str, path: Path) -> "Subject":
        own = cls(Medium("image", name, f"{TRACES}/{name}", str(path), file_digest(path)))
        try:
            require_loadable(path)
            own.size = open_picture(own.medium).size
        except RowError as error:
            own.reject((error.code, f"the picture {error.detail}"))
        if 0 < max(own.size) <= VIEW_SIDE:
            own.reject(("too_small", f"at up to {VIEW_SIDE:,} pixels a side, an agent sees it all"))
        return own

    def stand_ins(self, count: int) -> list[Item]:
        """For a dry run, in place of the tasks to come."""
        task = Task(1, "small", "word " * 20, "word")
        return [
            task.item(f"{self.medium.reference}/{at}", self.medium, None) for at in range(count)
        ]

    def reject(self, fault: Fault) -> None:
        self.items.append(item := bare_item(str(self.medium.reference)))
        reject(item, fault)

    @property
    def tiles(self) -> list[PixelBox]:
        """In reading order. They overlap, so that a small detail is whole in one."""

        def spans(side: int) -> list[tuple[int, int]]:
            count, rim = min(_MOST_TILES_A_SIDE, math.ceil(side / VIEW_SIDE)), _OVERLAP * side / 2
            cuts = [side * at / count for at in range(count + 1)]
            return [
                (max(0, round(cuts[at] - rim)), min(side, round(cuts[at + 1] + rim)))
                for at in range(count)
            ]

        return [
            (x1, y1, x2, y2) for y1, y2 in spans(self.size[1]) for x1, x2 in spans(self.size[0])
        ]

    def shown(self, box: PixelBox | None = None) -> Picture:
        box = box or (0, 0, *self.size)
        read = partial(_cut, str(self.medium.location), self.medium.key, box)
        return Picture(digest(self.medium.hash, box, VIEW_SIDE), read, "image/jpeg", VIEW_SIDE)


@lru_cache(maxsize=4)
def _opened(location: str, hash_: str) -> Image.Image:
    return open_picture(Medium("image", None, hash_, location, hash_))


def _cut(location: str, hash_: str, box: PixelBox) -> bytes:
    return scaled_jpeg(_opened(location, hash_).crop(box), VIEW_SIDE)


@dataclass(frozen=True)
class _Draft:
    item: Item
    subject: Subject
    # What the reference trace gives.
    result: Picture
    intents: list[str]


@dataclass
class Drafter:
    settings: Traces
    models: RoleModels

    def draft(self, subjects: Sequence[Subject]) -> None:
        """Gives each subject at least one item, kept or rejected."""
        due = [own for own in subjects if not own.items]
        for subject, answer in self._ask("describe", "drafter", due, self._describing):
            if answer.fault:
                subject.reject(failure_of(answer))
            else:
                subject.description = answer.value.description
        drafts, due = [], [own for own in due if not own.items]
        for subject, answer in self._ask("draft", "drafter", due, self._drafting):
            if answer.fault or not answer.value.details:
                subject.reject(
                    failure_of(answer) if answer.fault else ("no_detail", "none was missed")
                )
                continue
            for number, detail in enumerate(answer.value.details[: self.settings.per_picture], 1):
                drafts += self._replayed(subject, detail, number)
        for led in (True, False):
            drafts = [own for own in drafts if own.item.fate is None]
            stage = "follow the trace" if led else "first sight"
            for own, answer in self._ask(stage, "reader", drafts, partial(self._reading, led=led)):
                if fault := _verdict(own.item, answer, led):
                    reject(own.item, fault)

    def _ask(self, stage: str, role: str, things: list[Any], request: Any) -> list[tuple[Any, Any]]:
        answers = self.models.ask(stage, role, list(map(request, things)))
        return list(zip(things, answers, strict=True))

    def _request(
        self, role: str, reply: type[ReplyType], parts: list[Any], prompt: str, **values: object
    ) -> Request:
        message = Message("user", (*parts, self.models.client.prompts.render(prompt, **values)))
        tokens = 128 if reply is Reading else 2048
        return Request(self.models.endpoints[role], (message,), reply, reply_tokens=tokens)

    def _describing(self, subject: Subject) -> Request:
        return self._request("drafter", Description, [subject.shown()], "trace_describe")

    def _drafting(self, subject: Subject) -> Request:
        parts: list[str | Picture] = ["The whole picture:", subject.shown()]
        for number, box in enumerate(subject.tiles, 1):
            parts += [f"Tile {number}:", subject.shown(box)]
        values = {"description": subject.description, "count": self.settings.per_picture}
        return self._request("drafter", Details, parts, "trace_draft", **values)

    def _reading(self, draft: _Draft, led: bool) -> Request:
        parts = [draft.subject.shown(), *[draft.result] * led]
        values = {"question": draft.item.question, "steps": draft.intents * led}
        return self._request("reader", Reading, parts, "trace_read", **values)

    def _replayed(self, subject: Subject, detail: Detail, number: int) -> list[_Draft]:
        source_id = f"{subject.medium.reference}/{number}"
        subject.items.append(item := bare_item(source_id))
        item.question, item.answer = detail.question, detail.answer
        try:
            evidence = _evidence(subject, detail)
        except RowError as error:
            reject(item, (error.code, error.detail))
            return []
        picture = _opened(str(subject.medium.location), subject.medium.key)
        # The trace brightens only if it has to.
        for dark in (False, True):
            task, bench = (
                _task(detail, evidence, subject.size, dark),
                Workbench.of(IMAGE_TOOLS, [picture]),
            )
            if not (fault := task.replay(bench)) or fault[0] != "not_exposed":
                break
        subject.items[-1] = item = task.item(source_id, subject.medium, self.settings.license)
        if fault:
            reject(item, fault)
            return []
        # Named by its making, so that another JPEG library has no reply paid for twice.
        name = digest(
            subject.medium.hash, [[own.tool, own.arguments] for own in task.key.reference]
        )
        data = scaled_jpeg(bench.pictures[-1], VIEW_SIDE)
        result = Picture(name, lambda: data, "image/jpeg", VIEW_SIDE)
        return [_Draft(item, subject, result, [str(own.intent) for own in task.key.reference])]

    def estimate(self, subjects: Sequence[Subject]) -> list[dict[str, Any]]:
        """For subjects whose replies are not all stored. In the low figure half the drafts fail."""
        client, count = self.models.client, self.settings.per_picture
        bill = Bill(client.account)
        for subject in subjects:
            if answer := client.recall(request := self._describing(subject)):
                subject.description = getattr(answer.value, "description", "")
            else:
                subject.description = "word " * 250
                bill.add("describe", request, (1, 1), (200, 500))
            if not client.recall(request := self._drafting(subject)):
                bill.add("draft", request, (1, 1), (70 * count, 140 * count))
            typical = _Draft(bare_item(""), subject, subject.shown(), ["word " * 30])
            for stage, led in (("follow the trace", True), ("first sight", False)):
                bill.add(stage, self._reading(typical, led), (count // 2, count), (6, 16))
        return bill.rows()


def _evidence(subject: Subject, detail: Detail) -> Evidence:
    words = len(detail.answer.split())
    if not detail.question or not states(detail.answer, detail.answer) or words > _ANSWER_WORDS:
        raise RowError("bad_draft", f"a question needs an answer of 1 to {_ANSWER_WORDS} words")
    if states(subject.description, detail.answer):
        raise RowError("not_missed", f"the first description has {excerpt(detail.answer)}")
    nowhere = RowError("bad_draft", f"there is no box {detail.box} in tile {detail.tile}")
    in_scale = len(detail.box) == 4 and all(0 <= edge <= 1000 for edge in detail.box)
    if not in_scale or not 1 <= detail.tile <= len(subject.tiles):
        raise nowhere
    x, y, right, bottom = subject.tiles[detail.tile - 1]
    try:
        x1, y1, x2, y2 = pixel_box(detail.box, (right - x, bottom - y))
    except ToolError:
        raise nowhere from None
    if max(x2 - x1, y2 - y1) > _LARGEST_DETAIL * max(subject.size):
        raise RowError("not_hidden", "the detail fills much of the picture")
    box, text = (x + x1, y + y1, x + x2, y + y2), detail.writing or None
    return Evidence(box=box, mirrored=detail.mirrored, turn=detail.turn, text=text)


def _task(detail: Detail, evidence: Evidence, size: tuple[int, int], dark: bool) -> Task:
    calls = [crop_call(evidence.box, size, "Look closely at the detail.")]
    if dark:
        intent = "It is too faint; stretch its tones."
        calls.append(Call(tool="autocontrast", arguments={"image_index": 1}, intent=intent))
    calls += upright_calls(evidence, len(calls))
    kinds = {"mirrored": detail.mirrored, "rotated": detail.turn, "dark": dark, "small": True}
    task = Task(
        1, next(name for name, fits in kinds.items() if fits), detail.question, detail.answer
    )
    task.look(calls, evidence, detail.question, detail.answer, "the detail")
    return task


def _verdict(item: Item, answer: Answer, led: bool) -> Fault | None:
    if answer.fault:
        return failure_of(answer)
    assert isinstance(answer.value, Reading)
    said = answer.value.answer
    right = strictly_right(said, [str(item.answer)], TraceKey())
    if led and not right:
        return "not_read", f"led along the trace, the reader answers {excerpt(said)}"
    if not led and (right or states(said, str(item.answer))):
        return "read_at_once", "the reader answers from the untouched picture"
    return None
