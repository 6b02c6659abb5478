"""The planner's work on the bank: more tools for each trade, their segments, and synonyms."""

import math
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from ...core.hashing import digest
from ...models.chat.messages import ReplyType, Request
from ...schemas.tool_use.names import LONGEST_NAME, tidy_name, tool_key
from .bank import Bank, Tool
from .bank_files import segment_titles
from .scene_context import SceneModels

ASKED_AT_ONCE = 40

_KNOWN_SHOWN = 300
_MOST_SYNONYMS = 6


class MoreTools(ReplyType):
    tools: list[str]


class Classed(ReplyType):
    name: str
    segment: int | None
    synonyms: list[str] = Field(default_factory=list)


class Classes(ReplyType):
    tools: list[Classed]


class Sameness(ReplyType):
    verdict: Literal["same", "different"]


def usable_names(names: Sequence[str]) -> list[str]:
    """A model's names, tidied, without the blank, the overlong and the repeated."""
    tidy = (tidy_name(name) for name in reversed(names) if len(name) <= LONGEST_NAME)
    return list({key: name for name in tidy if (key := tool_key(name))}.values())[::-1]


def widen_request(
    models: SceneModels, trade: str, known: Sequence[Tool], count: int, turn: int
) -> Request:
    shown = sorted(known, key=lambda tool: (tool.origin != "widened", digest(tool.name)))
    names = sorted(tool.name for tool in shown[:_KNOWN_SHOWN])
    return models.request("bank_widen", MoreTools, turn, trade=trade, known=names, count=count)


def widen(models: SceneModels, bank: Bank, trades: Sequence[str], count: int) -> list[str]:
    """Add up to `count` tools to each trade. Returns the trades that got none."""
    gained = dict.fromkeys(trades, 0)
    # One turn more than the count needs, because some of what is offered will be known.
    for turn in range(math.ceil(count / ASKED_AT_ONCE) + 1):
        known = bank.by_trade()
        short = {trade: count - got for trade, got in gained.items() if got < count}
        requests = [
            widen_request(models, trade, known.get(trade, ()), min(lack, ASKED_AT_ONCE), turn)
            for trade, lack in short.items()
        ]
        for trade, answer in zip(short, models.ask("widen", "planner", requests), strict=True):
            for name in usable_names([] if answer.fault else answer.value.tools):
                if gained[trade] < count:
                    tool = bank.find(name)
                    gained[trade] += tool is None or trade not in tool.trades
                    bank.add(Tool(name=name, trades=[trade], origin="widened"))
    return [trade for trade, got in gained.items() if not got]


def class_request(models: SceneModels, tools: Sequence[Tool], repeat: int = 0) -> Request:
    listed = [{"name": tool.name, "trade": next(iter(tool.trades), None)} for tool in tools]
    return models.request("bank_class", Classes, repeat, tools=listed, segments=segment_titles())


def merge_request(models: SceneModels, first: str, second: str) -> Request:
    return models.request("bank_merge", Sameness, first=first, second=second)


def class_tools(models: SceneModels, bank: Bank, turn: int) -> None:
    """Give new tools their segment and synonyms, and merge those that prove to be known ones."""
    new = [tool for tool in bank if not tool.classed]
    batches = [new[at : at + ASKED_AT_ONCE] for at in range(0, len(new), ASKED_AT_ONCE)]
    answers = models.ask("class", "planner", [class_request(models, b, turn) for b in batches])
    pairs: set[tuple[str, str]] = set()
    for batch, answer in zip(batches, answers, strict=True):
        said = {tool_key(own.name): own for own in (() if answer.fault else answer.value.tools)}
        for tool in batch:
            if (own := said.get(tool_key(tool.name))) is None:
                continue
            tool.classed = True
            if tool.segment is None and str(own.segment) in segment_titles():
                tool.segment = str(own.segment)
            for synonym in usable_names(own.synonyms)[:_MOST_SYNONYMS]:
                other = bank.find(synonym)
                if other is None:
                    bank.add_synonyms(tool, [synonym])
                elif other is not tool:
                    first, second = sorted((tool.name, other.name))
                    pairs.add((first, second))
    _merge_confirmed(models, bank, sorted(pairs))


def _merge_confirmed(models: SceneModels, bank: Bank, pairs: Sequence[tuple[str, str]]) -> None:
    """In a list, a model readily gives a near relative as a synonym, so each pair is put alone."""
    answers = models.ask("merge", "planner", [merge_request(models, *pair) for pair in pairs])
    for pair, answer in zip(pairs, answers, strict=True):
        tools = [tool for name in pair if (tool := bank.find(name))]
        if not answer.fault and answer.value.verdict == "same" and len(tools) == 2:
            # The name that a person gave, or that scenes already use, stays.
            kept, gone = sorted(tools, key=lambda t: (t.round, t.origin == "widened", len(t.name)))
            bank.merge(kept, gone)
