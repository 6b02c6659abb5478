"""The web tools as an agent is offered them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from ...core.errors import RowError
from ...core.hashing import bytes_digest
from ...core.media.pictures import decode_picture
from ...models.chat.messages import ReplyType, Tool
from ...schemas.agent_tasks.settings import Web
from ..pictures.workbench import Instrument, Result, ToolError, Workbench
from .answers import PAGE_CHARACTERS, Backend, Output
from .corpus import Corpus
from .live import Live
from .lookups import FORMS
from .record import Entry, Record

DOWNLOADS = 5

_Words = Annotated[str, Field(min_length=1, max_length=2000)]
_Code = Annotated[str, Field(pattern=r"^[A-Za-z]{2,3}(-[A-Za-z]{2,4})?$")]


class _Query(ReplyType):
    query: _Words


class _Search(_Query):
    gl: _Code = Field("us", description="Country code")
    hl: _Code = Field("en", description="Language code")


class _Lens(ReplyType):
    image_index: int = 0


class _Address(ReplyType):
    url: Annotated[str, Field(min_length=1, max_length=8000)]


class _Fetch(_Address):
    max_chars: Annotated[int, Field(ge=1, le=PAGE_CHARACTERS)] = 12_000


class _Knowledge(ReplyType):
    entity: _Words = Field(description="Its name")
    property: Annotated[str, Field(max_length=200)] | None = Field(
        None, description="Leave it out to get every property"
    )


SEARCH = Tool("google_search", "Search the web. Gives titles, URLs and snippets.", _Search)
LENS = Tool(
    "google_lens_search",
    "Find pages that show a picture. Crop closely to the thing in question first.",
    _Lens,
)
FETCH = Tool("fetch_webpage", "Read the text of the page at a URL.", _Fetch)
DOWNLOAD = Tool(
    "download_image", f"Add the picture at a URL to your images, {DOWNLOADS} at most.", _Address
)
KNOWLEDGE = Tool("knowledge_query", "Look up a named thing in a database of facts.", _Knowledge)
LOOKUP = Tool(
    "live_lookup",
    "Get current values that pages do not hold, such as a place's weather or an exchange rate. "
    "Name what they are of.",
    _Query,
)
WEB_TOOLS = (SEARCH, LENS, FETCH, DOWNLOAD, KNOWLEDGE, LOOKUP)


def web_tools(settings: Web, corpus: Corpus | None, record: Path) -> list[Instrument]:
    """`record` is a folder. With neither a corpus nor the live back end there are no tools."""
    kept = Record(record, settings.replay)
    if settings.backend == "corpus":
        return [] if corpus is None else _Calls(corpus, kept).instruments(LOOKUP)
    lookup = replace(LOOKUP, description=f"Get the current weather or an exchange rate. {FORMS}")
    instruments = _Calls(Live(settings), kept).instruments(lookup)
    return [own for own in instruments if own.tool is not LENS or settings.upload_pictures]


@dataclass(frozen=True)
class _Calls:
    backend: Backend
    record: Record

    def instruments(self, lookup: Tool) -> list[Instrument]:
        return [
            Instrument(SEARCH, self._search),
            Instrument(LENS, self._lens),
            Instrument(FETCH, self._fetch),
            Instrument(DOWNLOAD, self._download),
            Instrument(KNOWLEDGE, self._knowledge),
            Instrument(lookup, self._lookup),
        ]

    def _answer(self, tool: Tool, ask: Callable[[], Output | bytes], **content: Any) -> Entry:
        """Stored answers are found by `content`, so what goes into it must never change."""
        call = {"backend": self.backend.identity, "tool": tool.name} | content
        return self.record.answer(call, ask)

    def _search(self, given: _Search, bench: Workbench) -> Result:
        asked = {"query": given.query, "gl": given.gl.lower(), "hl": given.hl.lower()}
        return Result(self._answer(SEARCH, lambda: self.backend.search(**asked), **asked).output)

    def _lens(self, given: _Lens, bench: Workbench) -> Result:
        picture = bench.picture(given.image_index).convert("RGB")
        content = {"pixels": bytes_digest(picture.tobytes()), "size": list(picture.size)}
        return Result(self._answer(LENS, lambda: self.backend.lens(picture), **content).output)

    def _fetch(self, given: _Fetch, bench: Workbench) -> Result:
        page = self._answer(FETCH, lambda: self.backend.page(given.url), url=given.url).output
        cut = {"truncated": True} if len(page["text"]) > given.max_chars else {}
        return Result(page | {"text": page["text"][: given.max_chars]} | cut)

    def _download(self, given: _Address, bench: Workbench) -> Result:
        if sum(event.ok and event.tool == DOWNLOAD.name for event in bench.events) >= DOWNLOADS:
            raise ToolError(f"A task allows {DOWNLOADS} downloads.")
        entry = self._answer(DOWNLOAD, lambda: self.backend.download(given.url), url=given.url)
        try:
            return Result({}, decode_picture(entry.picture))
        except RowError as error:
            raise ToolError(f"The file {error.detail.rpartition(';')[0]}.") from None

    def _knowledge(self, given: _Knowledge, bench: Workbench) -> Result:
        entity, wanted = given.entity, given.property or None
        entry = self._answer(
            KNOWLEDGE,
            lambda: self.backend.knowledge(entity, wanted),
            entity=entity,
            property=wanted,
        )
        return Result(entry.output)

    def _lookup(self, given: _Query, bench: Workbench) -> Result:
        entry = self._answer(LOOKUP, lambda: self.backend.lookup(given.query), query=given.query)
        return Result(entry.output)
