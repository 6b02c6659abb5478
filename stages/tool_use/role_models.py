"""The models that make and check scenes, each in its role."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...core.errors import excerpt
from ...models.chat.client import Client, too_many_failures
from ...models.chat.endpoint import Endpoint
from ...models.chat.messages import Message, Picture, ReplyType, Request
from ...models.chat.reply_validation import Answer

# The role that each prompt is put to, and the room for its reply, in tokens.
PROMPTS = {
    "bank_widen": ("planner", 2048),
    "bank_class": ("planner", 4096),
    "bank_merge": ("planner", 16),
    "target_sets": ("planner", 3072),
    "query": ("writer", 1024),
    "query_audit": ("auditor", 768),
    "picture_describe": ("writer", 1536),
    "picture_draw": ("renderer", 8192),
    "picture_inspect": ("inspector", 1024),
    "picture_question": ("inspector", 32),
}


@dataclass
class Crew:
    client: Client
    models: Mapping[str, Endpoint]
    retry: bool = True
    # What each role's service said that it was, and the prompts that were used.
    served: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    prompts: set[str] = field(default_factory=set)

    def has(self, role: str) -> bool:
        return role in self.models

    def request(
        self,
        prompt: str,
        reply_type: type[ReplyType] | None = None,
        repeat: int = 0,
        picture: Picture | None = None,
        **values: object,
    ) -> Request:
        role, tokens = PROMPTS[prompt]
        self.prompts.add(prompt)
        text = self.client.prompts.render(prompt, **values)
        message = Message("user", (picture, text) if picture else (text,))
        model, draw = self.models[role], role == "renderer"
        return Request(model, (message,), reply_type, draw=draw, reply_tokens=tokens, repeat=repeat)

    def ask(self, stage: str, role: str, requests: Sequence[Request]) -> list[Answer]:
        """A failure stands, and costs its scene one try, because each round builds on the last.

        Mending it in a later run would change the rounds after it, and have them paid for twice.
        Only an outage is asked again, and no build goes on past one.
        """
        if not requests:
            return []
        answers, limit = self.client.ask_all(stage, requests), self.client.failure_limit
        # A wave of repairs holds only what has failed before, so it says nothing of the service.
        telling = limit < 1 and (stage == "sets" or not any(r.repeat for r in requests))
        if telling and _all_errors(answers) and self.retry:
            answers = self.client.ask_all(stage, requests, again=True)
        if telling and _all_errors(answers):
            count = f"all {len(answers)} {stage} requests to {self.models[role].name} failed"
            raise too_many_failures(count, limit, "model_error", answers[0].reply.text)
        self.served[role].update(answer.reply.model for answer in answers)
        return answers


def _all_errors(answers: Sequence[Answer]) -> bool:
    return all(answer.reply.stop == "error" for answer in answers)


def trouble(answer: Answer) -> tuple[str, str]:
    """The code and the detail of a failed call."""
    code, detail = (answer.fault.code, answer.fault.detail) if answer.fault else ("", "")
    return code, f"{detail}. Reply: {excerpt(answer.reply.text, 200)}"
