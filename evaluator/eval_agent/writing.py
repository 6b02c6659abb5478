"""Have a model write a file, try it, and send back its problems until it works."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ...core.errors import BenchloomError, excerpt
from ...models.chat.endpoint import Endpoint
from ...models.chat.messages import Message, Request
from ..calling import Caller
from .sandbox import Code

_BLOCK = re.compile(r"^```(?:python|py)?[ \t]*\n(.*?)^```", re.DOTALL | re.MULTILINE)
_CODE_TOKENS = 4096
_PROBLEMS_SHOWN = 5


@dataclass(frozen=True)
class Trial:
    # With one of these the code cannot be used.
    faults: list[str]
    # Where it differs from given verdicts, which may themselves be wrong.
    disputes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Written:
    # None if no round's code ran.
    code: Code | None
    rounds: list[dict[str, Any]]


@dataclass(frozen=True)
class Writer:
    caller: Caller
    model: Endpoint
    rounds: int
    sandboxed: bool

    def write(self, role: str, trial: Callable[[Code], Trial], **brief: object) -> Written:
        """Of the versions that ran, the one with the fewest disputes."""
        prompts = self.caller.client.prompts
        opening = Message("user", (prompts.render(role, **brief),))
        messages: tuple[Message, ...] = (opening,)
        best: tuple[int, Code] | None = None
        rounds: list[dict[str, Any]] = []
        for number in range(self.rounds):
            request = Request(self.model, messages, reply_tokens=_CODE_TOKENS, repeat=number)
            (answer,) = self.caller.ask(role, [request])
            if answer.reply.stop == "error":
                raise BenchloomError(
                    f"{self.model.name} could not answer: {excerpt(answer.reply.text, 400)}\n"
                    "Run the command again; every reply so far is kept."
                )
            said = answer.value or answer.reply.text
            code = Code((_BLOCK.findall(said) or [said])[-1], self.sandboxed)
            tried = Trial([answer.fault.detail]) if answer.fault else trial(code)
            problems = list(dict.fromkeys(tried.faults or tried.disputes))[:_PROBLEMS_SHOWN]
            rounds.append({"code": code.text, "runs": not tried.faults, "problems": problems})
            if not tried.faults and (best is None or len(tried.disputes) < best[0]):
                best = (len(tried.disputes), code)
            if not problems:
                break
            mend = Message("user", (prompts.render("mend", problems=problems),))
            messages = (opening, Message("assistant", (said or "(nothing)",)), mend)
        return Written(best[1] if best else None, rounds)


def catches_exceptions(code: Code) -> bool:
    """Inference that hid its own faults would pass them off as the model's wrong answers."""
    try:
        return any(isinstance(node, ast.ExceptHandler) for node in ast.walk(ast.parse(code.text)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        # Running it reports these.
        return False
