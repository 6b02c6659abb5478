"""The models that a generator asks, each in its role."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...core.errors import excerpt
from .client import Client, too_many_failures
from .endpoint import Endpoint
from .messages import Request
from .reply_validation import Answer


@dataclass
class RoleModels:
    client: Client
    endpoints: Mapping[str, Endpoint]
    retry: bool = True
    # What each role's service said that it was, and the prompts that were used.
    served: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    prompts: set[str] = field(default_factory=set)

    def has(self, role: str) -> bool:
        return role in self.endpoints

    def ask(self, stage: str, role: str, requests: Sequence[Request]) -> list[Answer]:
        """A failure stands, and costs its item one try, because each round builds on the last.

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
            count = f"all {len(answers)} {stage} requests to {self.endpoints[role].name} failed"
            raise too_many_failures(count, limit, "model_error", answers[0].reply.text)
        self.served[role].update(answer.reply.model for answer in answers)
        return answers


def _all_errors(answers: Sequence[Answer]) -> bool:
    return all(answer.reply.stop == "error" for answer in answers)


def failure_of(answer: Answer) -> tuple[str, str]:
    """The code and the detail of a failed call."""
    code, detail = (answer.fault.code, answer.fault.detail) if answer.fault else ("", "")
    return code, f"{detail}. Reply: {excerpt(answer.reply.text, 200)}"
