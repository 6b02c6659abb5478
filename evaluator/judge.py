"""Ask a model whether each open answer says what the reference does."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import field_validator, model_validator

from ..models.chat.endpoint import Endpoint
from ..models.chat.messages import Message, ReplyType, Request
from .answers.passages import visible
from .calling import Caller
from .outcomes import Replies
from .suite import Entry
from .verdicts import Verdicts, outcome_without_judge, verdict_key

# Of a longer reply the judge sees the end, where the answer is.
_SHOWN_CHARACTERS = 12_000


class Verdict(ReplyType):
    verdict: Literal["correct", "partial", "wrong"]

    @model_validator(mode="before")
    @classmethod
    def _bare_word(cls, data: Any) -> Any:
        return {"verdict": data} if isinstance(data, str) else data

    @field_validator("verdict", mode="before")
    @classmethod
    def _any_case(cls, word: Any) -> Any:
        return word.strip(" .*\"'\n").lower() if isinstance(word, str) else word


def judge_replies(
    caller: Caller, judge: Endpoint, entries: Sequence[Entry], replies: Replies, verdicts: Verdicts
) -> None:
    """The judge is not told whose reply it reads."""
    prompts, requests = caller.client.prompts, {}
    for entry in entries:
        if entry.item.answer_type != "open" or entry.item.answer is None:
            continue
        for reply in filter(None, (own.get(entry.item.id) for own in replies.values())):
            current = reply.content_hash in (None, entry.content_hash)
            due = current and reply.stop == "finished"
            if due and not outcome_without_judge(entry, reply.response):
                text = prompts.render(
                    "judge",
                    question=entry.item.question,
                    references=[entry.item.answer, *entry.item.answers],
                    reply=visible(reply.response)[-_SHOWN_CHARACTERS:],
                )
                requests[verdict_key(entry, reply.response)] = Request(
                    judge, (Message("user", (text,)),), Verdict, reply_tokens=64
                )
    for key, answer in zip(requests, caller.ask("judge", list(requests.values())), strict=True):
        verdicts.add(
            key,
            verdict=answer.fault.code if answer.fault else answer.value.verdict,
            reply=answer.reply.text,
            served_by=answer.reply.model,
            prompt_version=prompts.stamp("judge"),
        )
    verdicts.save(caller.folder)
