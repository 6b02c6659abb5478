"""The review page, on this machine alone. Its address holds a secret that no other site knows."""

import re
import secrets
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl

from ...schemas.decisions import Decision
from ...schemas.errors import RowError
from ...schemas.item import LETTERS
from ...schemas.pictures import decode_picture, scaled_jpeg
from ..pages.render import picture_url, render
from .queue import Queue

_PICTURE_SIDE = 1400
_MOST_PICTURES = 12
_LONGEST_FORM = 100_000


class ReviewServer(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, queue: Queue, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.queue, self.secret, self.writing = queue, secrets.token_urlsafe(16), threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/{self.secret}/"

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A browser drops connections as it moves on."""


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 60

    def _place(self) -> str | None:
        """What follows the secret: nothing, an item's number, or `finish`."""
        match = re.fullmatch(r"/([\w-]+)/(|\d{1,9}|finish)", self.path, re.ASCII)
        if match and secrets.compare_digest(match[1], self.server.secret):
            return match[2]
        self.send_error(HTTPStatus.NOT_FOUND, "Open the address that the command printed")
        return None

    def do_GET(self) -> None:
        queue = self.server.queue
        if (place := self._place()) is None:
            return
        at = min(int(place), len(queue.cases)) if place.isdecimal() else queue.next_open(0)
        self._page(at)

    def do_POST(self) -> None:
        queue = self.server.queue
        if (place := self._place()) is None:
            return
        if place == "finish":
            self._page(len(queue.cases), finished=True)
            self.server.shutdown()
            return
        try:
            length = int(self.headers.get("Content-Length", ""))
            if not 0 <= length <= _LONGEST_FORM:
                raise ValueError
            form, case = dict(parse_qsl(self.rfile.read(length).decode())), queue.cases[int(place)]
            said = {"decision": form.get("decision"), "note": form.get("note", "").strip()}
            decision = Decision(id=case.item.id, content_hash=case.content_hash, **said)  # type: ignore[arg-type]
            with self.server.writing:
                queue.decide(decision)
        except (ValueError, IndexError):
            self.send_error(HTTPStatus.BAD_REQUEST, "That is no decision on an item")
        except OSError as error:
            self.send_error(HTTPStatus.INTERNAL_SERVER_ERROR, "Not saved", str(error))
        else:
            self.send_response(HTTPStatus.SEE_OTHER)
            self.send_header("Location", str(queue.next_open(int(place) + 1)))
            self.end_headers()

    def _page(self, at: int, finished: bool = False) -> None:
        queue = self.server.queue
        case = queue.cases[at] if at < len(queue.cases) else None
        page = render(
            "review.html",
            queue=queue,
            at=at,
            case=case,
            decision=case and queue.decisions.get(case.subject),
            pictures=list(map(_shown, queue.pictures(case)[:_MOST_PICTURES])) if case else [],
            letters=LETTERS,
            finished=finished,
        ).encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(page)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(page)

    def log_message(self, format: str, *args: Any) -> None:
        """Each line would hold the secret."""


def _shown(data: bytes) -> str | None:
    try:
        return picture_url(scaled_jpeg(decode_picture(data), _PICTURE_SIDE))
    except RowError:
        return None
