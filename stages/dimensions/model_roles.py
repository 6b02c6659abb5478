"""The Proposer, Assigner and Reviewer, worked by language models."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, Self

from pydantic import Field, model_validator

from ...core.errors import excerpt
from ...core.hashing import digest
from ...models.chat.client import Client, UnusableReplyError
from ...models.chat.endpoint import Endpoint
from ...models.chat.messages import Guide, Message, ReplyType, Request
from ...models.chat.reply_validation import Answer
from ...schemas.dimensions import OTHER, Action, Dimension, Finding, Round
from ...schemas.item import Item
from ...schemas.recipe import Recipe
from .ballots import Ballot, ballot_key, shortened, with_other
from .catalogue import Catalogue
from .loop import Trial
from .polling import Poll, hold_polls, require_few_failures

_QUESTIONS_SHOWN = 120
_QUESTION_CHARACTERS = 240
_EXAMPLES = 5
_UNCOVERED_EXAMPLES = 15
_NAME_CHARACTERS = 80
_REPLY_TOKENS = 2048
# What a local model is held to.
_NAME_FORM = r"^[A-Z][A-Za-z-]{2,20}( [A-Za-z-]{2,20}){0,4}$"
_SENTENCE_CHARACTERS = 240
_MOST_FINDINGS = 4
# Two labels in different orders show which dimensions the Assigner confuses.
TRIAL_VOTERS = 2


# The names and docstrings of reply types are sent in their schemas, and so are part of a cache key.
class Proposed(ReplyType):
    name: str
    definition: str
    replaces: list[str] = Field(default_factory=list)


@cache
def _proposal_type(most: int) -> type[ReplyType]:
    class Proposal(ReplyType):
        dimensions: list[Proposed]

        @model_validator(mode="after")
        def _usable(self) -> Self:
            self.dimensions = [d for d in self.dimensions if d.name.casefold() != OTHER.casefold()]
            if not 1 <= len(self.dimensions) <= most:
                raise ValueError(f"give between 1 and {most} dimensions")
            for dimension in self.dimensions:
                dimension.name = " ".join(dimension.name.split())
                worded = any(map(str.isalnum, dimension.name)) and dimension.definition
                if not worded or len(dimension.name) > _NAME_CHARACTERS:
                    raise ValueError("give each dimension a short name and a definition")
            # A small model repeats itself, which no schema can forbid.
            first = {d.name.casefold(): d for d in reversed(self.dimensions)}
            self.dimensions = [d for d in self.dimensions if first[d.name.casefold()] is d]
            return self

    return Proposal


class Remark(ReplyType):
    action: Action
    dimensions: list[str] = Field(default_factory=list)
    evidence: str


class Critique(ReplyType):
    findings: list[Remark]


class ModelRoles:
    """All three see the same account of the pool and the same memory of earlier rounds."""

    def __init__(
        self,
        client: Client,
        models: Mapping[str, Endpoint],
        recipe: Recipe,
        items: Sequence[Item],
        catalogue: Catalogue,
    ) -> None:
        # A small model cannot do without it. A paid one sees it only where the recipe names one,
        # since any change to its prompt is paid for again.
        shown = recipe.dimensions.catalogue or models["proposer"].pinned
        self._catalogue = [
            {"name": name, "definition": group.definition, "parts": catalogue.members(name)}
            for name, group in (catalogue.groups.items() if shown else ())
        ]
        self._client, self._models, self._settings = client, models, recipe.dimensions
        drawn = sorted(items, key=lambda item: digest(recipe.seed, ballot_key(item), item.answer))
        # The same items in every round, so that a change in the counts is the set's doing.
        self.sample = drawn[: self._settings.trial_items]
        each = max(_EXAMPLES, _QUESTIONS_SHOWN // len(recipe.all_sources))
        by_source: dict[str, list[Item]] = defaultdict(list)
        for item in drawn:
            by_source[item.source].append(item)
        self._sources = [
            {
                "name": source.name,
                "description": source.description,
                "size": len(by_source[source.name]),
                "questions": _questions(by_source[source.name], each),
            }
            for source in recipe.all_sources
        ]
        # What each role's service said that it was.
        self.served: dict[str, set[str]] = defaultdict(set)

    def proposal_request(self, memory: Sequence[Round]) -> Request:
        most = self._settings.max_dimensions
        bounds: dict[str, dict[str, Any]] = {
            "dimensions": {"minItems": min(2, most), "maxItems": most},
            "name": {"pattern": _NAME_FORM},
            "definition": {"minLength": 10, "maxLength": _SENTENCE_CHARACTERS},
            "replaces": _among(memory[-1].dimensions if memory else []),
        }
        values = {"max_dimensions": most, "catalogue": self._catalogue}
        return self._request("proposer", "propose", _proposal_type(most), memory, bounds, **values)

    def review_request(
        self, dimensions: Sequence[Dimension], trial: Trial, memory: Sequence[Round]
    ) -> Request:
        bounds: dict[str, dict[str, Any]] = {
            "findings": {"maxItems": _MOST_FINDINGS},
            "dimensions": _among(dimensions),
            "evidence": {"maxLength": _SENTENCE_CHARACTERS},
        }
        values = {"dimensions": with_other(dimensions), "trial": trial}
        return self._request("reviewer", "review", Critique, memory, bounds, **values)

    def ballot(self, dimensions: Sequence[Dimension]) -> Ballot:
        voters = [self._models["assigner"]] * TRIAL_VOTERS
        return Ballot(self._client.prompts, dimensions, voters, self._settings.max_pictures)

    def propose(self, memory: Sequence[Round]) -> list[Dimension]:
        proposal = self._ask("proposer", "propose", self.proposal_request(memory))
        earlier = memory[-1].dimensions if memory else []
        return [
            Dimension(name=d.name, definition=d.definition, replaces=_known(d.replaces, earlier))
            for d in proposal.dimensions
        ]

    def try_out(self, dimensions: Sequence[Dimension]) -> Trial:
        ballot, limit = self.ballot(dimensions), self._client.failure_limit

        def held(again: bool) -> tuple[list[Poll], list[tuple[str, str]]]:
            polls = hold_polls(
                self._client, "trial", ballot, self.sample, False, again=again, live=True
            )
            return polls, [poll.failure(ballot) for poll in polls if not any(poll.votes)]

        polls, failures = held(again=False)
        # A few old failures stand: other counts would change every later prompt.
        if len(failures) > limit * len(polls) or len(failures) == len(polls):
            polls, failures = held(again=True)
        require_few_failures(failures, len(polls), limit)
        self._note("assigner", [answer for poll in polls for answer in poll.answers])
        return _trial(dimensions, polls)

    def review(
        self, dimensions: Sequence[Dimension], trial: Trial, memory: Sequence[Round]
    ) -> list[Finding]:
        critique = self._ask("reviewer", "review", self.review_request(dimensions, trial, memory))
        findings = [
            Finding(
                action=remark.action,
                dimensions=_known(remark.dimensions, dimensions),
                evidence=remark.evidence.rstrip("."),
            )
            for remark in critique.findings
        ]
        if count := trial.counts[OTHER]:
            evidence, examples = f"{count} items fit no dimension", trial.examples[OTHER]
            findings.append(
                Finding(action="uncovered", dimensions=[], evidence=evidence, examples=examples)
            )
        return findings

    def _request(
        self,
        role: str,
        prompt: str,
        kind: type[ReplyType],
        memory: Sequence[Round],
        bounds: Mapping[str, Mapping[str, Any]],
        **values: object,
    ) -> Request:
        model = self._models[role]
        values |= {"sources": self._sources, "memory": memory}
        prompts = self._client.prompts
        text = prompts.render(prompts.variant(prompt, model.pinned is not None), **values)
        message = Message("user", (text,))
        return Request(model, (message,), kind, reply_tokens=_REPLY_TOKENS, guide=Guide(bounds))

    def _ask(self, role: str, stage: str, request: Request) -> Any:
        (answer,) = self._client.ask_all(stage, [request], again=True, live=True)
        if answer.fault:
            raise UnusableReplyError(
                f"the {role}, {request.model.name}, gave no usable reply: {answer.fault.code}: "
                f"{answer.fault.detail}. Reply: {excerpt(answer.reply.text, 400)}\n"
                f"Run the build again, or name a stronger model in `dimensions.{role}`."
            )
        self._note(role, [answer])
        return answer.value

    def _note(self, role: str, answers: Sequence[Answer]) -> None:
        self.served[role] |= {answer.reply.model for answer in answers if not answer.fault}


def _among(dimensions: Sequence[Dimension]) -> dict[str, Any]:
    names = [dimension.name for dimension in dimensions]
    return {"items": {"enum": names}, "maxItems": 2} if names else {"maxItems": 0}


def _known(written: Sequence[str], dimensions: Sequence[Dimension]) -> list[str]:
    wanted = {name.casefold() for name in written}
    return [dimension.name for dimension in dimensions if dimension.name.casefold() in wanted]


def _questions(items: Sequence[Item], count: int) -> list[str]:
    texts = (shortened(" ".join(item.question.split()), _QUESTION_CHARACTERS) for item in items)
    return list(dict.fromkeys(texts))[:count]


def _trial(dimensions: Sequence[Dimension], polls: Sequence[Poll]) -> Trial:
    """An item counts under its first label."""
    members: dict[str, list[Item]] = {name: [] for name in (*(d.name for d in dimensions), OTHER)}
    confused: Counter[tuple[str, str]] = Counter()
    for poll in polls:
        if votes := list(filter(None, poll.votes)):
            members[votes[0]].append(poll.item)
            confused.update([(min(votes), max(votes))] * (len(set(votes)) > 1))
    return Trial(
        counts={name: len(items) for name, items in members.items()},
        ties=confused.total(),
        examples={
            name: _questions(items, _UNCOVERED_EXAMPLES if name == OTHER else _EXAMPLES)
            for name, items in members.items()
        },
        confusions=[(*pair, count) for pair, count in confused.most_common()],
    )
