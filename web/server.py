"""Serves one person's pages, on this machine alone and to no other site."""

import base64
import hashlib
import re
import secrets
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Protocol
from urllib.parse import parse_qsl

from ..core.errors import BenchloomError
from ..core.limits import MEBIBYTE
from ..core.pages import render

# Room for the longest question that a source may have.
_LONGEST_FORM = 16 * MEBIBYTE
_MOST_FIELDS = 200
# Any port, so that a tunnel works. Another site's name that resolves to this machine does not.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)


class Form(dict[str, str]):
    """The last value of each field, and `all` of one that repeats."""

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self._pairs = list(pairs)
        super().__init__(self._pairs)

    def all(self, name: str) -> list[str]:
        return [value for field, value in self._pairs if field == name]


@dataclass(frozen=True)
class Response:
    body: bytes = b""
    status: HTTPStatus = HTTPStatus.OK
    kind: str = "text/html; charset=utf-8"
    location: str | None = None


def page(template: str, status: HTTPStatus = HTTPStatus.OK, /, **values: object) -> Response:
    return Response(render(template, **values).encode(errors="replace"), status)


def redirect(location: str) -> Response:
    return Response(status=HTTPStatus.SEE_OTHER, location=location)


def refusal(status: HTTPStatus, text: str) -> Response:
    return Response(f"{text}\n".encode(errors="replace"), status, "text/plain; charset=utf-8")


NOT_FOUND = refusal(HTTPStatus.NOT_FOUND, "Open the address that the command printed.")


class Site(Protocol):
    """A place is what follows the secret in the address."""

    def get(self, place: str, query: Form) -> Response: ...

    def post(self, at: int, query: Form, form: Form) -> Response: ...

    def farewell(self) -> Response: ...

    def file_problem(self) -> str | None:
        """Read the file again. While that fails, the pages show why, and what it last said."""


class ReviewServer(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, site: Site, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.site, self.secret, self.turn = site, secrets.token_urlsafe(16), threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/{self.secret}/"
        script = base64.b64encode(hashlib.sha256(render("review.js").encode()).digest()).decode()
        self.headers = {
            "Content-Security-Policy": f"default-src 'none'; script-src 'sha256-{script}'; "
            "style-src 'unsafe-inline'; img-src 'self' data:; form-action 'self'; "
            "base-uri 'none'; frame-ancestors 'none'",
            "X-Frame-Options": "DENY",
            # Under `no-referrer`, browsers would send the page's own forms with `Origin: null`.
            "Referrer-Policy": "same-origin",
            "Cross-Origin-Opener-Policy": "same-origin",
            "Cross-Origin-Resource-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "no-store",
        }


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 60

    def handle(self) -> None:
        try:
            super().handle()
        except ConnectionError:
            # A browser drops connections as it moves on.
            return

    def do_GET(self) -> None:
        self._finishing = False
        try:
            self._send(self._response())
        finally:
            if self._finishing:
                self.server.shutdown()

    do_POST = do_GET

    def _response(self) -> Response:
        path, _, query = self.path.partition("?")
        match = re.fullmatch(r"/([\w-]+)/(|\d{1,9}|\d{1,9}\.jpg|list|finish)", path, re.ASCII)
        if not match or not secrets.compare_digest(match[1], self.server.secret):
            return NOT_FOUND
        if self._is_foreign():
            return refusal(HTTPStatus.FORBIDDEN, "Only the review page itself may ask that.")
        try:
            asked, form = _fields(query), self._form()
        except ValueError:
            return refusal(HTTPStatus.BAD_REQUEST, "That is no form of the review page.")
        site, place = self.server.site, match[2]
        try:
            with self.server.turn:
                if self.command == "GET":
                    return site.get("" if place == "finish" else place, asked)
                if place == "finish":
                    self._finishing = True
                    return site.farewell()
                if place.isdecimal():
                    return site.post(int(place), asked, form)
        except (BenchloomError, OSError) as error:
            return refusal(HTTPStatus.INTERNAL_SERVER_ERROR, str(error))
        return refusal(HTTPStatus.BAD_REQUEST, "That is no item.")

    def _is_foreign(self) -> bool:
        """Programs send neither Origin nor Sec-Fetch-Site, and need only the secret."""
        host, header = self.headers.get("Host", ""), self.headers.get
        if not _LOOPBACK.fullmatch(host) or header("Origin") not in (None, f"http://{host}"):
            return True
        # A notebook or a terminal in the browser may link here; it cannot read the new window.
        followed = self.command == "GET" and header("Sec-Fetch-Dest") == "document"
        return not followed and header("Sec-Fetch-Site") not in (None, "none", "same-origin")

    def _form(self) -> Form:
        length = int(self.headers.get("Content-Length", "0"))
        if not 0 <= length <= _LONGEST_FORM:
            raise ValueError
        return _fields(self.rfile.read(length).decode())

    def _send(self, response: Response) -> None:
        self.send_response(response.status)
        self.send_header("Content-Type", response.kind)
        self.send_header("Content-Length", str(len(response.body)))
        if response.location:
            self.send_header("Location", response.location)
        for name, value in self.server.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body)

    def log_message(self, format: str, *args: Any) -> None:
        """Each line would hold the secret."""


def _fields(text: str) -> Form:
    return Form(parse_qsl(text, keep_blank_values=True, max_num_fields=_MOST_FIELDS))
