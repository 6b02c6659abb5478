"""What the two back ends have in common."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol

import html_text
from PIL import Image

from ..pictures.workbench import ToolError

RESULTS = 5
# Of a page's text, no more is kept.
PAGE_CHARACTERS = 200_000
# Its text never repeats the query, or an agent could make a result state whatever it liked.
Output = dict[str, Any]


class Page(NamedTuple):
    title: str
    text: str
    # The picture that the page names as its own, perhaps by a relative URL.
    image: str


def read_html(markup: str) -> Page:
    tree = html_text.parse_html(markup)
    title = " ".join((tree.findtext(".//title") or "").split())
    image = str(tree.xpath("string(//meta[@property='og:image']/@content)")).strip()
    for element in tree.xpath("//title | //template | //svg"):
        element.clear(keep_tail=True)
    # Otherwise the cells of a row would read as one.
    for cell in tree.xpath("//tr/*[position() < last()]"):
        cell.tail = " | "
    return Page(title, html_text.extract_text(tree), image)


class PassingError(ToolError):
    """The call may work later, or with other settings."""


class Hit(NamedTuple):
    title: str
    url: str
    snippet: str


class Backend(Protocol):
    @property
    def identity(self) -> str:
        """Answers recorded under another identity are not this back end's."""

    def search(self, query: str, gl: str, hl: str) -> Output: ...

    def lens(self, picture: Image.Image) -> Output: ...

    def page(self, url: str) -> Output: ...

    def download(self, url: str) -> bytes: ...

    def knowledge(self, entity: str, wanted: str | None) -> Output: ...

    def lookup(self, query: str) -> Output: ...


def listing(hits: Iterable[Hit]) -> str:
    entries = (f"{number}. " + "\n".join(filter(None, hit)) for number, hit in enumerate(hits, 1))
    return "\n\n".join(entries) or "No results."


def statements(subject: str, values: Iterable[tuple[str, str]]) -> str:
    return "\n".join([subject, *(f"{name}: {value}" for name, value in values)])
