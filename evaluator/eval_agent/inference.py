"""Run `infer` on items. The harness makes its model calls, for all items at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ...core import limits
from ...core.errors import excerpt
from ...models.chat.endpoint import Endpoint
from ...models.chat.messages import Message, Picture, Reply, Request
from ..calling import Caller
from ..views import View
from .sandbox import Code

MOST_CALLS = 8
_MOST_PARTS = 1000


@dataclass
class Inferred:
    """Until the code has returned, `reply` is the model's last."""

    reply: Reply = field(default_factory=lambda: Reply(stop="error"))
    calls: list[dict[str, Any]] = field(default_factory=list)
    # What the code did wrong, as against a failure of the model's service.
    fault: str | None = None

    def fail(self, fault: str) -> None:
        self.fault, self.reply = fault, Reply(stop="error", text=f"infer.py: {fault}")


def item_to_infer(view: View) -> dict[str, Any]:
    """Without the answer."""
    item = view.entry.item
    pictures = [
        {"picture": number, "width": s.size[0], "height": s.size[1], "frame": s.is_frame}
        for number, s in enumerate(view.shown, 1)
    ]
    fields = ("question", "choices", "answer_type", "source")
    return {name: getattr(item, name) for name in fields} | {"pictures": pictures}


def infer_all(code: Code, caller: Caller, model: Endpoint, views: Sequence[View]) -> list[Inferred]:
    states = [Inferred() for _ in views]
    running = list(zip(views, states, strict=True))
    while running:
        cases = [{"item": item_to_infer(view), "calls": state.calls} for view, state in running]
        asking, requests = [], []
        for (view, state), result in zip(running, code.run("infer", cases), strict=True):
            try:
                if messages := _next_step(view, state, result):
                    tokens = caller.settings.max_tokens
                    requests.append(Request(model, messages, reply_tokens=tokens, as_it_comes=True))
                    asking.append((view, state, result["ask"]))
            except ValueError as error:
                state.fail(str(error))
        running = []
        answers = caller.ask(f"ask {model.name}", requests)
        for (view, state, message), answer in zip(asking, answers, strict=True):
            state.reply = answer.reply
            state.calls.append({"message": message, "reply": answer.reply.text})
            if answer.reply.stop == "finished":
                running.append((view, state))
    return states


def _next_step(view: View, state: Inferred, result: dict[str, Any]) -> tuple[Message, ...]:
    """The messages of the code's next call; none once it has returned."""
    if "error" in result:
        raise ValueError(result["error"])
    if "ask" in result:
        if len(state.calls) == MOST_CALLS:
            raise ValueError(f"it asked more than {MOST_CALLS} times")
        return _messages(view, result["ask"])
    if not isinstance(result["value"], str):
        raise ValueError(f"it returned {excerpt(result['value'])}, not a string")
    if not state.calls:
        raise ValueError("it returned without asking the model")
    parts = (part for call in state.calls for part in call["message"]["parts"])
    if len({part["picture"] for part in parts if isinstance(part, dict)}) < len(view.shown):
        raise ValueError("it did not send every picture of the item")
    state.reply = state.reply.model_copy(update={"text": result["value"]})
    return ()


def _messages(view: View, message: Any) -> tuple[Message, ...]:
    parts = message.get("parts") if isinstance(message, dict) else None
    if not isinstance(parts, list) or not 0 < len(parts) <= _MOST_PARTS:
        raise ValueError(f"`ask` takes a list of 1 to {_MOST_PARTS} parts")
    if not isinstance(system := message.get("system") or "", str):
        raise ValueError("`system` must be a string")
    user = Message("user", tuple(_part(view, part) for part in parts))
    if len(user.text) + len(system) > limits.TEXT_CHARACTERS:
        raise ValueError("its message has more than a million characters")
    return (Message("system", (system,)), user) if system else (user,)


def _part(view: View, part: Any) -> str | Picture:
    if isinstance(part, str):
        return part
    number = part.get("picture") if isinstance(part, dict) else None
    if not isinstance(number, int) or not 0 < number <= len(view.shown):
        raise ValueError(f"{excerpt(part)} is neither a string nor one of item['pictures']")
    return view.shown[number - 1].picture
