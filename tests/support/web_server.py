"""A loopback stand-in for web pages and for each service of the live back end."""

import contextlib
import json
import socketserver
import threading
from http.server import BaseHTTPRequestHandler
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

SERPER_KEY = "serper-key-0123456789"
IMGBB_KEY = "imgbb-key-0123456789"

_RESULTS = [
    {"title": f"Result {n}", "link": f"https://r.example/{n}", "snippet": f"Snippet {n}"}
    for n in range(1, 8)
]
_LABELS = {
    "P17": "country",
    "P571": "inception",
    "P2048": "height",
    "P1082": "population",
    "Q142": "France",
    "Q11573": "metre",
}
_PLACES = [
    {"name": "Paris", "latitude": 48.85, "longitude": 2.35, "country": "France"},
    {"name": "Paris", "latitude": 33.66, "longitude": -95.55, "admin1": "Texas"},
]


def _claim(kind, value, rank="normal", datatype="other"):
    datavalue = {"type": kind, "value": value}
    snak = {"snaktype": "value", "datatype": datatype, "datavalue": datavalue}
    return {"rank": rank, "mainsnak": snak}


_METRE = "http://www.wikidata.org/entity/Q11573"
_CLAIMS = {
    "P17": [
        _claim("wikibase-entityid", {"id": "Q142"}),
        _claim("wikibase-entityid", {"id": "Q183"}, "deprecated"),
    ],
    "P571": [_claim("time", {"time": "+1889-01-01T00:00:00Z", "precision": 9})],
    "P2048": [
        _claim("quantity", {"amount": "+300", "unit": _METRE}),
        _claim("quantity", {"amount": "+330", "unit": _METRE}, "preferred"),
    ],
    "P1082": [{"rank": "normal", "mainsnak": {"snaktype": "novalue"}}],
    "P646": [_claim("string", "/m/02j81", datatype="external-id")],
}


class Seen(NamedTuple):
    path: str
    headers: dict
    # From the query and the body.
    fields: dict


class WebServer(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.seen = []
        # By path: a status, headers and a body; or bytes after which a trickle never ends.
        self.pages = {}
        self.stopped = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()

    def service(self, path, headers, fields):
        """A status and a JSON value."""
        if path in ("/search", "/lens") and headers.get("X-API-KEY") != SERPER_KEY:
            return 403, {"message": f"Unauthorized: {headers.get('X-API-KEY')}"}
        match path, fields:
            case "/search", {"q": _, "gl": _, "hl": _}:
                return 200, {
                    "searchParameters": fields,
                    "knowledgeGraph": {"title": "Tower", "attributes": {"Opened": "1889"}},
                    "organic": _RESULTS,
                    "peopleAlsoAsk": [{"question": "How tall?", "snippet": "330 m"}],
                }
            case "/1/upload", {"key": key, "image": _} if key == IMGBB_KEY:
                return 200, {"data": {"url": f"https://host.example/{len(self.seen)}.jpg"}}
            case "/lens", {"url": _}:
                match = {"title": "A crest", "link": "https://c.example", "source": "Crests"}
                return 200, {"organic": [match]}
            case "/w/api.php", {"format": "json"}:
                return 200, _wikidata(fields)
            case "/v1/search", {"name": name}:
                return 200, {"results": _PLACES} if name == "Paris" else {}
            case "/v1/forecast", {"latitude": latitude, "longitude": _, "current": names}:
                values = dict.fromkeys(names.split(","))
                now = values | {"time": "2026-01-02T03:00", "temperature_2m": float(latitude)}
                return 200, {"current": now, "current_units": {"temperature_2m": "°C"}}
            case "/v1/latest", {"base": "USD", "symbols": "EUR"}:
                return 200, {"base": "USD", "date": "2026-01-02", "rates": {"EUR": 0.9}}
        return 404, {"message": "not found"}


def _wikidata(fields):
    match fields:
        case {"action": "wbsearchentities", "type": "item", "search": "Eiffel Tower"}:
            tower = {"id": "Q243", "label": "Eiffel Tower", "description": "tower in Paris"}
            return {"search": [tower, {"id": "Q9", "label": "Eiffel Tower"}]}
        case {"action": "wbsearchentities", "search": text}:
            return {"search": [{"id": id_} for id_, label in _LABELS.items() if label == text]}
        case {"action": "wbgetentities", "props": "claims", "ids": "Q243"}:
            return {"entities": {"Q243": {"claims": _CLAIMS}}}
        case {"action": "wbgetentities", "props": "labels", "ids": ids}:
            labels = {id_: {"en": {"value": _LABELS[id_]}} for id_ in ids.split("|")}
            return {"entities": {id_: {"labels": own} for id_, own in labels.items()}}
    return {"error": {"code": "badvalue"}}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        is_json = self.headers.get("Content-Type") == "application/json"
        fields = dict(parse_qsl(url.query)) | dict(json.loads(body) if is_json else parse_qsl(body))
        self.server.seen.append(Seen(url.path, dict(self.headers), fields))
        page = self.server.pages.get(url.path)
        if page is None:
            status, value = self.server.service(url.path, self.headers, fields)
            page = status, {"Content-Type": "application/json"}, json.dumps(value).encode()
        with contextlib.suppress(OSError):
            self._trickle(page) if isinstance(page, bytes) else self._send(*page)

    do_POST = do_GET

    def _send(self, status, headers, body):
        self.send_response(status)
        for header in (headers | {"Content-Length": len(body)}).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def _trickle(self, start):
        self.wfile.write(start)
        while not self.server.stopped.wait(0.02):
            self.wfile.write(b"a")

    def log_message(self, *arguments):
        pass
