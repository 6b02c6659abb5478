"""The question that a language model is asked about an item, and how its reply is read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pydantic import Field, model_validator

from ...core.hashing import digest
from ...core.spelling import loose
from ...models.chat.endpoint import Endpoint
from ...models.chat.messages import Guide, Message, ReplyType, Request
from ...models.chat.showing import interleaved, shown_pictures
from ...prompts.library import Prompts
from ...schemas.dimensions import OTHER, Dimension, own_other
from ...schemas.item import LETTERS, Item
from ...schemas.recipe import Dimensions

_QUESTION_CHARACTERS = 6000
_OPTION_CHARACTERS = 300
# One tile of OpenAI's, and enough to tell what kind of question it is.
_PICTURE_SIDE = 512
_REPLY_TOKENS = 128
_OPENING = "The question tests the capability of"
_BLANK = Item("", "", question="N/A")
_CODE = re.compile(r"\w+[A-Z\d]\w*")
_TITLE_WORDS = 6
_NEGATION = re.compile(r"\b(not|no|neither|none|cannot|unable|or)\b|n't\b")


def with_other(dimensions: Sequence[Dimension]) -> list[Dimension]:
    if own_other(dimension.name for dimension in dimensions):
        return list(dimensions)
    return [*dimensions, Dimension(name=OTHER, definition="It fits none of the others.")]


def _in_words(dimension: Dimension) -> Dimension:
    """A small model makes nothing of a code such as "SpatGeo", so its spelt-out title stands in."""
    title, _, rest = dimension.definition.partition(". ")
    if rest and len(title.split()) <= _TITLE_WORDS and _CODE.fullmatch(dimension.name):
        return Dimension(name=title, definition=rest)
    return dimension


def ballot_key(item: Item) -> str:
    """Items with one key look the same to a voter, and share their votes."""
    return digest(item.question, item.choices, [medium.hash for medium in item.pictures])


def shortened(text: str, limit: int) -> str:
    """Without its middle, since a question often comes after a long passage."""
    return text if len(text) <= limit else f"{text[: limit // 2]} [...] {text[-limit // 2 :]}"


@dataclass(frozen=True)
class Ballot:
    """Voters see the question, options and pictures; never the answer, source or category."""

    prompts: Prompts
    dimensions: Sequence[Dimension]
    voters: Sequence[Endpoint]
    max_pictures: int

    @classmethod
    def of_voters(
        cls,
        prompts: Prompts,
        dimensions: Sequence[Dimension],
        models: Mapping[str, Endpoint],
        settings: Dimensions,
    ) -> "Ballot":
        voters = [model for role, model in models.items() if role.startswith("voter")]
        return cls(prompts, dimensions, voters, settings.max_pictures)

    def request(self, item: Item, voter: int) -> Request:
        model = self.voters[voter]
        most = self.max_pictures if model.settings.vision else 0
        text = self._text(item, voter)
        names = sorted(dimension.name for dimension in with_other(self.dimensions))
        return Request(
            model,
            (Message("user", tuple(interleaved(text, shown_pictures(item, most, _PICTURE_SIDE)))),),
            # In one order for all, because a service compiles each new schema anew.
            vote_type(tuple(names)),
            reply_tokens=_REPLY_TOKENS,
            repeat=voter,
            guide=self._guide(voter) if model.pinned else Guide(),
        )

    def _guide(self, voter: int) -> Guide:
        spelt = {own.name: _in_words(own).name for own in self.dimensions}
        return Guide(opening=_OPENING, blank=self._text(_BLANK, voter), spelt=spelt)

    def _text(self, item: Item, voter: int) -> str:
        # A model that runs here reads the list only once, since it comes first and in one order.
        local = self.voters[voter].pinned is not None
        # From the content alone, so that a new seed or source name asks nothing again.
        own = digest(voter) if local else digest(item.question, item.choices, voter)
        listed = sorted(with_other(self.dimensions), key=lambda d: digest(own, d.name))
        return self.prompts.render(
            self.prompts.variant("vote", local),
            question=shortened(item.question, _QUESTION_CHARACTERS),
            options=[
                {"letter": letter, "text": shortened(option, _OPTION_CHARACTERS)}
                for letter, option in zip(LETTERS, item.choices or (), strict=False)
            ],
            dimensions=list(map(_in_words, listed)) if local else listed,
        )


@lru_cache(maxsize=64)
def vote_type(names: tuple[str, ...]) -> type[ReplyType]:
    class Vote(ReplyType):
        dimension: str = Field(json_schema_extra={"enum": list(names)})

        @model_validator(mode="before")
        @classmethod
        def _one_of_the_names(cls, data: Any) -> Any:
            if isinstance(data, dict):
                # A server that ignores the schema leaves the model to name the field.
                data = next(iter(data.values())) if len(data) == 1 else data.get("dimension")
            name = named_dimension(data, names) if isinstance(data, str) else None
            if name is None:
                raise ValueError("it does not name exactly one capability from the list")
            return {"dimension": name}

    return Vote


def _plain(text: str) -> str:
    return " ".join(re.sub(r"[*_`\"']", " ", loose(text).replace("n't", " not")).split())


def named_dimension(text: str, names: Sequence[str]) -> str | None:
    """The name that a reply gives alone, as a heading, or as the only one in a plain sentence."""
    if text in names:
        return text
    plain = {_plain(name): name for name in names}
    whole = _plain(text).strip(" .")
    # A model may copy the list's line, definition and all, or put "Answer:" in front.
    for part in (whole, whole.partition(":")[0], whole.rpartition(":")[2]):
        if (key := part.strip(" .-")) in plain:
            return plain[key]
    # "Other" is too common a word to count inside a sentence.
    sought = sorted(set(plain) - {OTHER.casefold(), ""}, key=len, reverse=True)
    pattern = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, sought)) or '(?!)'})(?!\w)")
    found = set(pattern.findall(whole))
    if len(found) != 1 or _NEGATION.search(pattern.sub(" ", whole)):
        return None
    return plain[found.pop()]
