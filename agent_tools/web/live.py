"""The back end that answers from the web."""

import base64
import contextlib
from typing import Any

import httpx2
from PIL import Image
from w3lib.encoding import html_to_unicode

from ...core.media.pictures import scaled_jpeg
from ...schemas.agent_tasks.settings import Web
from ..pictures.workbench import ToolError
from . import lookups, wikidata
from .answers import (
    PAGE_CHARACTERS,
    RESULTS,
    Hit,
    Output,
    PassingError,
    listing,
    read_html,
    statements,
)
from .fetching import fetch
from .services import Service

_UPLOAD_SIDE = 1600
_UPLOAD_SECONDS = 600
_RELATED_QUESTIONS = 3
_HTML = ("", "text/html", "application/xhtml+xml")


class Live:
    identity = "live"

    def __init__(self, settings: Web) -> None:
        self._settings = settings
        urls, timeout = settings.services, settings.timeout
        self._serper = Service("Serper", urls.serper, timeout, settings.key_env)
        self._imgbb = Service("ImgBB", urls.imgbb, timeout, settings.upload_key_env)
        self._wikidata = Service("Wikidata", urls.wikidata, timeout)
        if not settings.replay:
            self._serper.require_key()
            if settings.upload_pictures:
                self._imgbb.require_key()

    def search(self, query: str, gl: str, hl: str) -> Output:
        reply = self._google("/search", q=query, gl=gl, hl=hl)
        with self._serper.reading():
            parts = [*_panels(reply), _results(reply), *_related(reply)]
            return {"context": "\n\n".join(filter(None, parts))}

    def lens(self, picture: Image.Image) -> Output:
        if not self._settings.upload_pictures:
            raise PassingError(
                "This needs the picture to be uploaded, and `upload_pictures` is off."
            )
        encoded = base64.b64encode(scaled_jpeg(picture.copy(), _UPLOAD_SIDE)).decode()
        # The key goes in the body, since URLs get logged.
        form = {"key": self._imgbb.require_key(), "image": encoded}
        with self._imgbb.reading():
            hosted = self._imgbb.post(
                "/1/upload", params={"expiration": _UPLOAD_SECONDS}, data=form
            )
            url = hosted["data"]["url"]
        reply = self._google("/lens", url=url)
        with self._serper.reading():
            return {"context": _results(reply)}

    def page(self, url: str) -> Output:
        received = fetch(url, self._settings)
        declared = received.headers.get("content-type", "")
        kind = declared.partition(";")[0].strip().lower()
        if not (kind in _HTML or kind.startswith("text/") or kind.endswith(("json", "xml"))):
            advice = " Use download_image." if kind.startswith("image/") else ""
            raise ToolError(f"That URL holds neither HTML nor plain text.{advice}")
        page = {"url": str(received.url)}
        text = html_to_unicode(declared, received.body)[1]
        if kind in _HTML:
            page["title"], text, image = read_html(text)
            with contextlib.suppress(httpx2.InvalidURL, ValueError):
                page |= {"image_url": str(received.url.join(image))} if image else {}
        return page | {"text": text[:PAGE_CHARACTERS]}

    def download(self, url: str) -> bytes:
        return fetch(url, self._settings).body

    def knowledge(self, entity: str, wanted: str | None) -> Output:
        return {"context": wikidata.knowledge(self._wikidata, entity, wanted)}

    def lookup(self, query: str) -> Output:
        return {"context": lookups.lookup(self._settings, query)}

    def _google(self, path: str, **asked: str) -> Any:
        headers = {"X-API-KEY": self._serper.require_key()}
        return self._serper.post(path, json=asked, headers=headers)


def _results(reply: dict[str, Any]) -> str:
    return listing(
        Hit(own.get("title", ""), own.get("link", ""), own.get("snippet") or own.get("source", ""))
        for own in reply["organic"][:RESULTS]
    )


def _panels(reply: dict[str, Any]) -> list[str]:
    box, graph = reply.get("answerBox") or {}, reply.get("knowledgeGraph") or {}
    about = _joined(graph, "title", "type", "description")
    return [
        _joined(box, "title", "answer", "snippet"),
        statements(about, (graph.get("attributes") or {}).items()),
    ]


def _related(reply: dict[str, Any]) -> list[str]:
    questions = (reply.get("peopleAlsoAsk") or [])[:_RELATED_QUESTIONS]
    return [f"Related: {_joined(own, 'question', 'snippet', 'link')}" for own in questions]


def _joined(part: dict[str, Any], *keys: str) -> str:
    return "\n".join(str(part[key]) for key in keys if part.get(key))
