"""The back end that answers from a set of documents, with no network."""

import re
import sqlite3
import threading
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urldefrag

import pyarrow as pa
from PIL import Image

from ...core.errors import InputError, RowError, excerpt
from ...core.hashing import bytes_digest, digest
from ...core.media.pictures import decode_picture
from ...schemas.agent_tasks.records import Document
from ..pictures.workbench import ToolError
from .answers import PAGE_CHARACTERS, RESULTS, Hit, Output, listing, statements
from .corpus_files import read_documents
from .picture_index import PictureIndex
from .words import BREAK, indexed, split, words

_QUERY_WORDS = 32
_TITLE_WEIGHT = 5
_SNIPPET_WORDS = 48
_OPENING_CHARACTERS = 300
_TITLES_TRIED = 50
_PAIRS = pa.list_(pa.struct([("name", pa.string()), ("value", pa.string())]))
_SCHEMA = pa.schema(
    [
        ("url", pa.string()),
        ("title", pa.string()),
        ("text", pa.string()),
        ("facts", _PAIRS),
        ("live", _PAIRS),
        ("image", pa.struct([("bytes", pa.binary()), ("path", pa.string())])),
    ],
    # By this, `datasets` and the Hub's viewer show the column as pictures.
    {"huggingface": '{"info": {"features": {"image": {"_type": "Image"}}}}'},
)


class TextIndex:
    def __init__(self, rows: Iterable[tuple[int, str, str]]) -> None:
        """Each row is a number, a title and a text."""
        self._lock = threading.Lock()
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.execute(
            "CREATE VIRTUAL TABLE pages USING "
            "fts5(title, text, tokenize = 'porter unicode61 remove_diacritics 2')"
        )
        with self._database:
            self._database.executemany(
                "INSERT INTO pages (rowid, title, text) VALUES (?, ?, ?)",
                ((number, indexed(title), indexed(text)) for number, title, text in rows),
            )

    def find(self, query: str, most: int) -> list[tuple[int, str]]:
        """The number and snippet of the best rows: those with every word, then those with any."""
        terms = list(dict.fromkeys(split(indexed(query))))[:_QUERY_WORDS]
        if not terms:
            return []
        # A word holds no quote, and in quotes it is never an operator.
        every, some = (joint.join(f'"{term}"' for term in terms) for joint in (" AND ", " OR "))
        with self._lock:
            best = self._ranked(every, most)
            if len(best) < most:
                best += [number for number in self._ranked(some, most) if number not in best]
            return [(number, self._snippet(some, number)) for number in best[:most]]

    def _ranked(self, match: str, most: int) -> list[int]:
        rows = self._database.execute(
            "SELECT rowid FROM pages WHERE pages MATCH ? ORDER BY bm25(pages, ?, 1), rowid LIMIT ?",
            (match, _TITLE_WEIGHT, most),
        )
        return [number for (number,) in rows]

    def _snippet(self, match: str, number: int) -> str:
        (text,) = self._database.execute(
            "SELECT snippet(pages, 1, '', '', '...', ?) FROM pages "
            "WHERE pages MATCH ? AND rowid = ?",
            (_SNIPPET_WORDS, match, number),
        ).fetchone()
        return " ".join(text.replace(BREAK, "").split())


def corpus_table(documents: Iterable[Document]) -> pa.Table:
    def row(document: Document) -> dict[str, Any]:
        return document.model_dump() | {
            "facts": [{"name": name, "value": value} for name, value in document.facts.items()],
            "live": [{"name": name, "value": value} for name, value in document.live.items()],
            "image": {"bytes": document.image, "path": None} if document.image else None,
        }

    return pa.Table.from_pylist(list(map(row, documents)), _SCHEMA)


def read_corpus(path: str | Path) -> "Corpus":
    """A release or its table, a JSON Lines file, or a folder of pages."""
    documents = read_documents(Path(path))
    try:
        return Corpus(documents)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


class Corpus:
    """The order of the documents makes no difference. Each index is built on first use."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._by_url: dict[str, Document] = {}
        for document in documents:
            if self._by_url.setdefault(_address(document.url), document) != document:
                url = excerpt(document.url, 200)
                raise InputError(f"two documents have the URL {url}. Give each its own.")
        self.documents = [self._by_url[url] for url in sorted(self._by_url)]
        self._building = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Corpus, (self.documents,)

    @cached_property
    def identity(self) -> str:
        return digest(
            [
                [own.url, own.title, own.text, own.facts, own.live, bytes_digest(own.image or b"")]
                for own in self.documents
            ]
        )

    def search(self, query: str, gl: str = "", hl: str = "") -> Output:
        with self._building:
            index = self._texts
        found = index.find(query, RESULTS)
        return {"context": listing(self._hit(number, snippet) for number, snippet in found)}

    def lens(self, picture: Image.Image) -> Output:
        with self._building:
            index = self._pictures
        found = index.find(picture, RESULTS)
        return {"context": listing(self._hit(at, self._opening(at)) for at in found)}

    def page(self, url: str) -> Output:
        document = self._document(url)
        page = {"url": document.url, "title": document.title}
        if document.image:
            page["image_url"] = f"{urldefrag(document.url).url}#picture"
        return page | {"text": document.text[:PAGE_CHARACTERS]}

    def download(self, url: str) -> bytes:
        if not (image := self._document(url).image):
            raise ToolError("There is no picture at that URL.")
        return image

    def knowledge(self, entity: str, wanted: str | None) -> Output:
        with self._building:
            index = self._with_facts
        near = self._titled(index, entity)
        named = _named(near, entity)
        lines = [statements(own.title, _properties(own.facts, wanted)) for own in named]
        return {"context": "\n\n".join(lines) or _unknown(near)}

    def lookup(self, query: str) -> Output:
        with self._building:
            index = self._with_live
        near = self._titled(index, query)
        lines = [statements(own.title, own.live.items()) for own in _named(near, query)]
        return {"context": "\n\n".join(lines) or _unknown(near)}

    @cached_property
    def _texts(self) -> TextIndex:
        return TextIndex((at, own.title, own.text) for at, own in enumerate(self.documents))

    @cached_property
    def _with_facts(self) -> TextIndex:
        return TextIndex((at, own.title, "") for at, own in enumerate(self.documents) if own.facts)

    @cached_property
    def _with_live(self) -> TextIndex:
        return TextIndex((at, own.title, "") for at, own in enumerate(self.documents) if own.live)

    @cached_property
    def _pictures(self) -> PictureIndex:
        numbers = [at for at, own in enumerate(self.documents) if own.image]
        return PictureIndex(numbers, self._picture)

    def _picture(self, number: int) -> Image.Image:
        document = self.documents[number]
        try:
            return decode_picture(document.image or b"")
        except RowError as error:
            raise InputError(f"The corpus's picture for {document.url} {error.detail}.") from None

    def _document(self, url: str) -> Document:
        if (document := self._by_url.get(_address(url))) is None:
            raise ToolError("There is no page at that URL. Use one that a search gave.")
        return document

    def _hit(self, number: int, snippet: str) -> Hit:
        return Hit(self.documents[number].title, self.documents[number].url, snippet)

    def _opening(self, number: int) -> str:
        text = " ".join(self.documents[number].text.split())
        if len(text) <= _OPENING_CHARACTERS:
            return text
        return text[:_OPENING_CHARACTERS].rsplit(" ", 1)[0] + "..."

    def _titled(self, index: TextIndex, query: str) -> list[Document]:
        return [self.documents[number] for number, _ in index.find(query, _TITLES_TRIED)]


def _address(url: str) -> str:
    """One spelling for the ways in which a URL is retyped."""
    bare = re.sub(r"(?i)^https?://", "", url.strip()).partition("#")[0]
    host, _, rest = bare.partition("/")
    return f"{host.lower()}/{unquote(rest)}".rstrip("/")


def _phrase(text: str) -> str:
    return f" {' '.join(words(text))} "


def _named(near: list[Document], query: str) -> list[Document]:
    """Those whose title the query holds, unless only as part of a longer title."""
    asked = _phrase(query)
    held = [(title, own) for own in near if (title := _phrase(own.title)) in asked]
    whole = [own for title, own in held if not any(title in t and title != t for t, _ in held)]
    return whole[:RESULTS]


def _unknown(near: list[Document]) -> str:
    names = "; ".join(own.title for own in near[:RESULTS])
    return "Nothing is known by that name." + (f" Similar names: {names}" if near else "")


def _properties(facts: Mapping[str, str], wanted: str | None) -> list[tuple[str, str]]:
    """All of them if none has the name, since an agent cannot know what they are called."""
    own = [fact for fact in facts.items() if wanted and words(fact[0]) == words(wanted)]
    return own or list(facts.items())
