"""The text of an HTML page."""

from typing import NamedTuple

import html_text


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
