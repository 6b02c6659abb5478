"""One model at one task: what it is sent each turn, and the trace that it leaves."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from PIL import Image

from ...agent_tools.pictures.workbench import Instrument, Workbench
from ...core.hashing import bytes_digest
from ...models.chat.endpoint import Endpoint
from ...models.chat.messages import Message, Picture, Reply, Request
from ...models.chat.reply_validation import Answer
from ...models.chat.showing import interleaved
from ...schemas.agent_tasks.records import Event, Trace, Turn
from .image_store import ImageStore, decoded_input
from .steps import code_in, final_answer, steps_of, tagged_answer, told
from .toolset import Toolset

_NO_CALLS_LEFT = "Error: this was not run, as no calls are left."


@dataclass
class Work:
    """An attempt's events and pictures. Between its turns it holds no picture in memory."""

    image_store: ImageStore
    # Each gives an encoded picture.
    inputs: Sequence[Callable[[], bytes]]
    events: list[Event] = field(default_factory=list)
    results: list[str] = field(default_factory=list)
    # As they are shown, by index.
    views: dict[int, Picture] = field(default_factory=dict)

    def show_inputs(self) -> list[tuple[int, int]]:
        """Returns their sizes."""
        sizes = []
        for index, data in enumerate(read() for read in self.inputs):
            self.views[index] = self.image_store.view(
                picture := decoded_input(data), bytes_digest(data)
            )
            sizes.append(picture.size)
        return sizes

    @contextmanager
    def bench(self, instruments: Sequence[Instrument]) -> Iterator[Workbench]:
        with ExitStack() as files:
            inputs = [decoded_input(read()) for read in self.inputs]
            # Pillow decodes only those that a tool goes on to read.
            made = (
                files.enter_context(Image.open(self.image_store.folder / n)) for n in self.results
            )
            bench = Workbench.of(instruments, [*inputs, *made])
            bench.events, held = self.events, len(bench.pictures)
            yield bench
            for index, picture in enumerate(bench.pictures[held:], held):
                self.results.append(self.image_store.keep(picture))
                self.views[index] = self.image_store.view(picture, self.results[-1])

    def trace(self, keep_inputs: bool = False, **fields: Any) -> Trace:
        """`keep_inputs` is for pictures that the release lacks, and that scoring will need."""
        inputs = [
            self.image_store.keep(decoded_input(read())) if keep_inputs else None
            for read in self.inputs
        ]
        return Trace(events=self.events, images=[*inputs, *self.results], **fields)


@dataclass(frozen=True)
class Ended:
    # The trace's `turns`, `answer` and `ending`.
    fields: dict[str, Any]
    last: Reply
    messages: list[Message]


class Attempt:
    """Raises `RowError` if a picture cannot be decoded."""

    def __init__(
        self,
        toolset: Toolset,
        work: Work,
        question: str,
        blank: Request,
        keep: Callable[[Ended], None],
    ) -> None:
        """`blank` has all of each request but the messages and the tools."""
        self._kit, self._work, self._blank, self._keep = toolset, work, blank, keep
        self._turns: list[Turn] = []
        self._last_turn = toolset.settings.rounds == 1
        text = toolset.prompts.render("agent_task", sizes=work.show_inputs(), question=question)
        parts = interleaved(text, {index + 1: view for index, view in work.views.items()})
        self._messages = [toolset.system, Message("user", (*parts, *self._notice))]

    def request(self) -> Request:
        return replace(self._blank, messages=tuple(self._messages), tools=self._kit.tools)

    def hear(self, answer: Answer) -> bool:
        reply = answer.reply
        if reply.stop == "error":
            return self._end(reply, "error", None)
        self._messages.append(Message("assistant", (reply.text,), reply.tool_calls))
        calls = [(call.name, call.arguments) for call in reply.tool_calls]
        code = code_in(reply.text) if self._kit.settings.mode == "code" else ""
        acts = reply.stop == "finished" and (calls or code)
        results = self._act(reply, code) if acts and not self._last_turn else []
        self._turns.append(Turn(text=reply.text, calls=calls, results=results))
        if results:
            return True
        if acts and (tagged := tagged_answer(reply.text)) is None:
            return self._end(reply, "out_of_turns", None)
        said = tagged if acts else None if reply.stop == "refused" else final_answer(reply.text)
        return self._end(reply, "truncated" if reply.stop == "truncated" else "answered", said)

    def _act(self, reply: Reply, code: str) -> list[str]:
        """Returns the text that goes back for each call, or for the code."""
        settings, turn = self._kit.settings, len(self._turns)
        results: list[tuple[str, Sequence[int]]] = []
        with self._work.bench(self._kit.instruments) as bench:
            for call in reply.tool_calls:
                event = bench.call(call.name, call.arguments, turn) if self._calls_left else None
                results.append((told(event), event.images) if event else (_NO_CALLS_LEFT, ()))
            if code and not results:
                from .code import run_code

                held, left = len(bench.pictures), self._calls_left
                text = run_code(code, bench, turn, settings.code_seconds, most_calls=left)
                results.append((text, range(held, len(bench.pictures))))
        self._last_turn = turn + 2 == settings.rounds or not self._calls_left
        for at, (text, indices) in enumerate(results):
            parts: list[str | Picture] = [text, *self._notice * (at == len(results) - 1)]
            parts += [self._work.views[index] for index in indices]
            called = reply.tool_calls[at : at + 1]
            self._messages.append(Message("tool" if called else "user", tuple(parts), called))
        return [text for text, _ in results]

    @property
    def _calls_left(self) -> int:
        return max(0, self._kit.settings.calls - len(steps_of(self._work.events)))

    @property
    def _notice(self) -> tuple[str, ...]:
        return ("\n\n" + self._kit.prompts.render("agent_last"),) if self._last_turn else ()

    def _end(self, reply: Reply, ending: str, answer: str | None) -> bool:
        fields = {"turns": self._turns, "ending": ending, "answer": answer}
        self._keep(Ended(fields | {"mode": self._kit.settings.mode}, reply, self._messages))
        return False


def blank_request(model: Endpoint, reply_tokens: int, repeat: int = 0) -> Request:
    return Request(model, (), reply_tokens=reply_tokens, repeat=repeat, as_it_comes=True)
