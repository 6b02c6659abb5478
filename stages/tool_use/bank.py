"""The tool bank: each tool once, under all of its names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from pydantic import BaseModel

from ...schemas.tool_use.names import tool_key

NO_TRADE = "General"


class Tool(BaseModel):
    name: str
    synonyms: list[str] = []
    trades: list[str] = []
    # The two digits of its UNSPSC segment.
    segment: str | None = None
    # A list's file, `starter`, `O*NET`, `procedures`, `widened` or `distractor`.
    origin: str
    # The round of generation that brought it; 0 if it was there before the first.
    round: int = 0
    # Whether its segment and synonyms are settled, so that no model need be asked.
    classed: bool = False

    @property
    def names(self) -> list[str]:
        return [self.name, *self.synonyms]


class Bank:
    def __init__(self, tools: Iterable[Tool] = ()) -> None:
        self._tools: dict[str, Tool] = {}
        # A synonym's key, to the keys of the tools that claim it.
        self._claims: dict[str, set[str]] = defaultdict(set)
        for tool in tools:
            self._keep(tool)

    def __iter__(self) -> Iterator[Tool]:
        """By name, so that nothing depends on the order of a file's rows."""
        return (self._tools[key] for key in sorted(self._tools))

    def __len__(self) -> int:
        return len(self._tools)

    def find(self, name: str) -> Tool | None:
        """A synonym that several tools claim means none of them."""
        key = tool_key(name)
        claims = self._claims.get(key, ())
        return self._tools.get(key) or (self._tools[min(claims)] if len(claims) == 1 else None)

    def name_of(self, name: str) -> str:
        return tool.name if (tool := self.find(name)) else name

    def names_of(self, name: str) -> list[str]:
        return [name, *tool.names] if (tool := self.find(name)) else [name]

    def add(self, tool: Tool) -> None:
        """A tool that is here under one of its names gains what else the newcomer knows."""
        known = self.find(tool.name)
        if known is None:
            known = tool.model_copy(update={"synonyms": [], "trades": []})
        self._absorb(known, tool)
        # A listed synonym that is another entry's name makes the two one, unless it is shared.
        for synonym in tool.synonyms:
            key = tool_key(synonym)
            if (other := self._tools.get(key)) and len(self._claims[key]) == 1:
                self.merge(known, other)

    def merge(self, kept: Tool, gone: Tool) -> None:
        if kept is not gone:
            key = tool_key(gone.name)
            del self._tools[key]
            for synonym in gone.synonyms:
                self._claims[tool_key(synonym)].discard(key)
            self._absorb(kept, gone)

    def add_synonyms(self, tool: Tool, synonyms: Iterable[str]) -> None:
        own = set(map(tool_key, tool.names))
        for synonym in synonyms:
            if (key := tool_key(synonym)) and key not in own:
                own.add(key)
                tool.synonyms.append(synonym)
        self._keep(tool)

    def by_trade(self) -> dict[str, list[Tool]]:
        trades = defaultdict(list)
        for tool in self:
            for trade in tool.trades or [NO_TRADE]:
                trades[trade].append(tool)
        return dict(sorted(trades.items()))

    def _absorb(self, kept: Tool, other: Tool) -> None:
        kept.trades = sorted({*kept.trades, *other.trades})
        kept.segment = kept.segment or other.segment
        kept.classed |= other.classed
        self.add_synonyms(kept, other.names)

    def _keep(self, tool: Tool) -> None:
        key = tool_key(tool.name)
        self._tools[key] = tool
        for synonym in tool.synonyms:
            self._claims[tool_key(synonym)].add(key)
