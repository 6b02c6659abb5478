"""A corpus, and a network that reaches only the tests' own servers."""

import io
import os
import random
import socket

import pytest
from PIL import Image, ImageDraw
from support.web_server import IMGBB_KEY, SERPER_KEY, WebServer

from benchloom.agent_tools.pictures.workbench import Workbench
from benchloom.agent_tools.web import fetching, services
from benchloom.agent_tools.web.corpus import Corpus
from benchloom.agent_tools.web.tools import web_tools
from benchloom.schemas.agent_tasks.records import Document
from benchloom.schemas.agent_tasks.settings import Services, Web

HTML = {"Content-Type": "text/html"}


class Network:
    """Names come from a table. Any connection or lookup but to our own servers fails the test."""

    def __init__(self):
        self.names = {}
        self.resolved = []
        self.servers = []
        self.strays = []

    def serve(self, tls=None):
        self.servers.append(WebServer(tls))
        return self.servers[-1]

    def resolve(self, host):
        self.resolved.append(host)
        if host not in self.names:
            raise socket.gaierror
        return self.names[host]

    def guarded(self, real, address_of):
        def call(*arguments, **options):
            if address_of(arguments) not in [own.server_address for own in self.servers]:
                self.strays.append(arguments)
                raise OSError("a test may reach its own server only")
            return real(*arguments, **options)

        return call


@pytest.fixture(autouse=True)
def network(monkeypatch):
    network = Network()
    for owner, names, address_of in [
        (socket.socket, "connect connect_ex sendto", lambda given: given[-1]),
        (socket, "getaddrinfo gethostbyname gethostbyname_ex gethostbyaddr", lambda a: a[:2]),
    ]:
        for name in names.split():
            monkeypatch.setattr(owner, name, network.guarded(getattr(owner, name), address_of))
    monkeypatch.setattr(fetching, "resolve", network.resolve)
    monkeypatch.setattr(services, "_PAUSES", (0, 0))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SERPER_API_KEY", SERPER_KEY)
    monkeypatch.setenv("IMGBB_API_KEY", IMGBB_KEY)
    yield network
    for server in network.servers:
        server.stop()
    assert network.strays == []


@pytest.fixture
def web(network):
    network.names["pages.test"] = ["127.0.0.1"]
    server = network.serve()
    server.site = f"http://pages.test:{server.port}"
    return server


@pytest.fixture
def live(web, tmp_path):
    def bench(**changes):
        urls = dict.fromkeys(Services.model_fields, web.url)
        settings = {"backend": "live", "allow_hosts": "pages.test", "services": urls} | changes
        return Workbench.of(web_tools(Web(**settings), None, tmp_path / "record"), [emblem(0)])

    return bench


def emblem(seed):
    rng = random.Random(seed)
    picture = Image.new("RGB", (96, 96), tuple(rng.randbytes(3)))
    for _ in range(3):
        circle = (rng.randint(28, 68), rng.randint(28, 68), rng.randint(14, 34))
        sides, turn, colour = rng.randint(3, 6), rng.randrange(360), tuple(rng.randbytes(3))
        ImageDraw.Draw(picture).regular_polygon(circle, sides, turn, fill=colour)
    return picture


def png(picture):
    buffer = io.BytesIO()
    picture.save(buffer, "PNG")
    return buffer.getvalue()


def page(name, title, text="", **fields):
    return Document(url=f"https://w.example/{name}", title=title, text=text, **fields)


DOCUMENTS = [
    page(
        "alder",
        "Port Alder",
        "Boats moor here. " * 60 + "The lighthouse was built in 1871. " + "Gulls nest here. " * 60,
        facts={"founded": "1790", "mayor": "Ida Quist"},
        live={"tide": "2.4 m"},
    ),
    page("ferry", "Port Alder Ferry", "It sails daily.", facts={"founded": "1955"}),
    page("birch", "Port Birch", "Its café is not near Port Alder.", live={"tide": "0.7 m"}),
    page("tokyo", "東京タワー", "東京タワーは1958年に完成した。"),
    *(page(f"e{n}", f"Guild {n}", "A guild.", image=png(emblem(n))) for n in range(40)),
]
CORPUS = Corpus(DOCUMENTS)


@pytest.fixture
def bench(tmp_path):
    return Workbench.of(web_tools(Web(), CORPUS, tmp_path / "record"), [emblem(0)])


def told(bench, tool, **arguments):
    event = bench.call(tool, arguments)
    assert event.ok, event.output
    return event.output.get("context", event.output.get("text"))


def failure(bench, tool, **arguments):
    event = bench.call(tool, arguments)
    assert not event.ok, event.output
    return event.output["error"]


def titles(context):
    return [entry.split("\n")[0].partition(". ")[2] for entry in context.split("\n\n")]
