import datetime
import gzip
import json
import logging
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from ipaddress import ip_address

import httpx2
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from pydantic import ValidationError
from support import web as web_support
from support.web import HTML, emblem, failure, png, titles, told
from support.web_server import IMGBB_KEY, SERPER_KEY

from benchloom.agent_tools.pictures.workbench import ToolError
from benchloom.agent_tools.web import fetching, wikidata
from benchloom.agent_tools.web.live import Live
from benchloom.agent_tools.web.record import Record
from benchloom.core.errors import BenchloomError, InputError
from benchloom.schemas.agent_tasks.settings import Services, Web

# Fixtures.
network = web_support.network
web = web_support.web
live = web_support.live
bench = web_support.bench


@pytest.mark.parametrize(
    "address",
    """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.0.1 169.254.7.7 100.64.0.1 192.0.0.8
    198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00::1 fec0::1 ff0e::1
    ::ffff:10.0.0.1 ::10.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1::
    2001::1 2001:db8::1 2600::5efe:10.0.0.1""".split(),
)
def test_the_check_refuses_addresses_that_are_not_public(network, address):
    assert not fetching.is_public(ip_address(address))
    network.names["mixed.test"] = ["93.184.216.34", address]
    for host in ("mixed.test", f"[{address}]" if ":" in address else address):
        with pytest.raises(ToolError, match="not public"):
            fetching.checked_addresses(httpx2.URL(f"http://{host}/"), (), 5)


def test_the_check_passes_public_addresses_and_allowed_hosts(network):
    public = ["93.184.216.34", "2606:2800:220::1", "64:ff9b::5db8:d822"]
    network.names |= {"open.test": public, "wiki.test": ["10.0.0.5"]}
    allowed = Web(allow_hosts=["Wiki.test:8080", "[fd00::5]"]).allow_hosts

    def checked(url):
        return fetching.checked_addresses(httpx2.URL(url), allowed, 5)

    assert checked("https://open.test/") == public
    assert checked("http://WIKI.test:8080/") == ["10.0.0.5"]
    assert checked("http://[fd00::5]/") == ["fd00::5"]
    for url in ("http://wiki.test/", "http://10.0.0.5:8080/"):
        with pytest.raises(ToolError, match="not public"):
            checked(url)
    with pytest.raises(ValidationError, match="write a host"):
        Web(allow_hosts="http://wiki.test/")


@pytest.mark.parametrize(
    "start",
    """http://127.0.0.1 http://own.test http://2130706433 http://0x7f.1 http://127.1
    http://0177.0.0.1 http://127.0.0.1. http://%31%32%37.0.0.1 http://me:word@pages.test
    http://pages.test@127.0.0.1 ftp://pages.test file://pages.test""".split(),
)
def test_our_own_server_is_refused_by_any_name_and_after_a_redirect(network, web, live, start):
    network.names["own.test"] = ["127.0.0.1"]
    url = f"{start}:{web.port}/private"
    web.pages |= {"/private": (200, HTML, b"Private"), "/hop": (302, {"Location": url}, b"")}
    for tool in ("fetch_webpage", "download_image"):
        failure(live(), tool, url=url)
        failure(live(), tool, url=f"{web.site}/hop")
    assert {seen.path for seen in web.seen} == {"/hop"}
    assert set(network.resolved) <= {"pages.test", "own.test"}
    allowing = live(allow_hosts="127.0.0.1")
    assert told(allowing, "fetch_webpage", url=f"{web.url}/private") == "Private"


def test_the_address_that_was_checked_is_the_one_connected_to(network, web, live, monkeypatch):
    monkeypatch.setattr(fetching, "is_public", lambda address: address.is_loopback)
    monkeypatch.setenv("HTTP_PROXY", network.serve().url)
    web.pages["/"] = (200, HTML, b"Hello")
    assert told(live(allow_hosts=[]), "fetch_webpage", url=web.site) == "Hello"
    # A second lookup by the system's resolver would fail the test as well.
    assert network.resolved == ["pages.test"]
    assert [seen.headers["Host"] for seen in web.seen] == [f"pages.test:{web.port}"]


def test_a_certificate_is_checked_against_the_name(network, live, tmp_path, monkeypatch):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=pages.test"), datetime.timedelta(1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(
        x509.SubjectAlternativeName([x509.DNSName("pages.test")]), False
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    (path := tmp_path / "own.pem").write_bytes(
        builder.sign(key, hashes.SHA256()).public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(path)
    server = network.serve(tls)
    server.pages["/"] = (200, HTML, b"Hello")
    network.names["other.test"] = ["127.0.0.1"]
    monkeypatch.setattr(fetching, "_certificates", lambda: ssl.create_default_context(cafile=path))
    bench = live(allow_hosts=["pages.test", "other.test"])
    assert told(bench, "fetch_webpage", url=f"https://pages.test:{server.port}") == "Hello"
    assert "certificate" in failure(bench, "fetch_webpage", url=f"https://other.test:{server.port}")


def test_a_fetch_is_limited_in_redirects_and_bytes(web, live):
    bomb = gzip.compress(bytes(fetching.BODY_BYTES + 1), 1)
    web.pages |= {
        "/loop": (302, {"Location": "loop"}, b""),
        "/bomb": (200, {"Content-Encoding": "gzip"}, bomb),
        "/layers": (200, {"Content-Encoding": "gzip, gzip"}, gzip.compress(bomb)),
    }
    assert "redirects more than 5" in failure(live(), "fetch_webpage", url=f"{web.site}/loop")
    assert len(web.seen) == 6
    assert "larger than 20 MiB" in failure(live(), "download_image", url=f"{web.site}/bomb")
    assert "more than once" in failure(live(), "fetch_webpage", url=f"{web.site}/layers")


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nX-Slow: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_an_endless_trickle_is_cut_off(web, live, start):
    web.pages["/slow"] = start
    assert "too long" in failure(live(timeout=0.3), "fetch_webpage", url=f"{web.site}/slow")


def test_a_page_becomes_text(web, live):
    markup = (
        "<meta charset=windows-1252><title>Menu</title><meta property=og:image content=a.png>"
        "<style>p {}</style><p>Café<table><tr><td>Tea<td>2<tr><td>Pie<td>5</table>"
        "<script>x</script>"
    )
    web.pages |= {
        "/old": (301, {"Location": "/new/"}, b""),
        "/new/": (200, HTML, markup.encode("cp1252")),
        "/file": (200, {"Content-Type": "application/pdf"}, b"%PDF"),
        "/odd": (200, {"Content-Type": "text/plain; charset=punycode"}, b"Plain <b>"),
    }
    assert live().call("fetch_webpage", {"url": f"{web.site}/old"}).output == {
        "ok": "true",
        "url": f"{web.site}/new/",
        "title": "Menu",
        "image_url": f"{web.site}/new/a.png",
        "text": "Café\n\nTea | 2\nPie | 5",
    }
    assert told(live(), "fetch_webpage", url=f"{web.site}/odd") == "Plain <b>"
    assert "neither HTML" in failure(live(), "fetch_webpage", url=f"{web.site}/file")
    assert "none of JPEG" in failure(live(), "download_image", url=f"{web.site}/file")


def test_live_search_gives_the_panel_five_results_and_related_questions(web, live):
    found = told(live(), "google_search", query="tower", gl="FR")
    assert web.seen[0].fields == {"q": "tower", "gl": "fr", "hl": "en"}
    assert found.startswith("Tower\nOpened: 1889\n\n1. Result 1\nhttps://r.example/1\nSnippet 1")
    assert found.endswith("Snippet 5\n\nRelated: How tall?\n330 m")


def test_no_picture_is_uploaded_without_the_setting(web, live):
    assert "no such tool" in failure(live(), "google_lens_search")
    with pytest.raises(ToolError, match="upload_pictures"):
        Live(Web(services=dict.fromkeys(Services.model_fields, web.url))).lens(emblem(0))
    assert web.seen == []
    bench = live(upload_pictures=True)
    bench.pictures.append(emblem(0))
    for index in (0, 1):
        assert titles(told(bench, "google_lens_search", image_index=index)) == ["A crest"]
    upload, search = web.seen
    assert upload.fields["expiration"] == "600"
    assert search.fields == {"url": "https://host.example/1.jpg"}


def test_wikidata_gives_the_best_ranked_values_by_their_labels(live):
    assert told(live(), "knowledge_query", entity="Eiffel Tower") == (
        "Eiffel Tower (Q243, tower in Paris)\ncountry: France\ninception: 1889\n"
        "height: 330 metre\npopulation: none\n\nSimilar names: Eiffel Tower (Q9)"
    )
    one = told(live(), "knowledge_query", entity="Eiffel Tower", property="height")
    assert one.split("\n")[1:3] == ["height: 330 metre", ""]
    assert "Nothing is known" in told(live(), "knowledge_query", entity="Elm")
    ides = {"time": "-0044-03-15T00:00:00Z", "precision": 11, "calendarmodel": "/Q1985786"}
    assert wikidata._date(ides) == "44-03-15 BCE (Julian)"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("What is the weather like in Paris right now?", "temperature: 48.85 °C"),
        ("Paris, Texas temperature", "temperature: 33.66 °C"),
        ("weather in Paris, Peru", "No place is known"),
        ("weather Elm", "No place is known"),
        ("usd to eur", "1 USD: 0.9 EUR"),
        ("Exchange rate of USD against the EUR", "1 USD: 0.9 EUR"),
        ("USD to XXX", "no rate"),
        ("who won", "Ask in the form"),
    ],
)
def test_live_lookups(live, query, expected):
    assert expected in str(live().call("live_lookup", {"query": query}).output)


def test_a_run_replays_with_no_network_and_no_key(
    network, web, live, tmp_path, monkeypatch, caplog
):
    caplog.set_level(logging.DEBUG)
    web.pages |= {
        "/page": (200, HTML, b"Hello"),
        "/a.png": (200, {}, png(emblem(5))),
        "/down": (503, {}, b""),
    }
    calls = [
        ("google_search", {"query": "tower"}),
        ("download_image", {"url": f"{web.site}/a.png"}),
        ("google_lens_search", {"image_index": 1}),
        ("knowledge_query", {"entity": "Eiffel Tower"}),
        ("live_lookup", {"query": "USD to EUR"}),
        *(("fetch_webpage", {"url": f"{web.site}/{own}"}) for own in ("page", "gone", "down")),
    ]
    first = live(upload_pictures=True)
    assert [first.call(*call).ok for call in calls] == [True] * 6 + [False] * 2
    written = caplog.text + "".join(path.read_text() for path in tmp_path.rglob("*.json"))
    assert not any(secret in written for secret in (SERPER_KEY, IMGBB_KEY, "host.example"))

    monkeypatch.delenv("SERPER_API_KEY")
    monkeypatch.delenv("IMGBB_API_KEY")
    web.seen.clear()
    network.resolved.clear()
    again = live(upload_pictures=True, replay=True)
    assert [again.call(*call) for call in calls] == first.events
    assert again.pictures[1].tobytes() == emblem(5).tobytes()
    assert "not on record" in failure(again, "fetch_webpage", url=f"{web.site}/new")
    assert "not on record" in failure(again, "google_lens_search", image_index=0)
    assert web.seen == network.resolved == []


@pytest.mark.parametrize(
    "reply", [(503, {}, b""), (429, {}, b""), (200, {}, b"<"), (200, {}, b"[]")]
)
def test_an_outage_is_not_the_answer_for_good(web, live, reply):
    web.pages["/search"] = reply
    assert "Serper" in failure(live(), "google_search", query="tower")
    del web.pages["/search"]
    found = told(live(), "google_search", query="tower")
    web.pages["/search"] = reply
    assert told(live(), "google_search", query="tower") == found


def test_a_missing_or_refused_key_stops_the_run(web, live, monkeypatch):
    web.pages["/search"] = (307, {"Location": f"{web.url}/elsewhere"}, b"")
    assert "status 307" in failure(live(), "google_search", query="tower")
    assert [seen.path for seen in web.seen] == ["/search"]
    web.pages.clear()
    monkeypatch.setenv("SERPER_API_KEY", "wrong-key")
    with pytest.raises(BenchloomError, match="refused the key in SERPER_API_KEY") as raised:
        live().call("google_search", {"query": "tower"})
    assert "wrong-key" not in str(raised.value)
    monkeypatch.delenv("SERPER_API_KEY")
    with pytest.raises(BenchloomError, match="Set SERPER_API_KEY"):
        live()


def test_callers_that_race_get_the_answer_that_a_replay_gets(tmp_path):
    together = threading.Barrier(4)

    def answer(_):
        return Record(tmp_path, False).answer({"q": 1}, lambda: {"n": together.wait(30)}).output

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(answer, range(4)))
    assert answers == [Record(tmp_path, True).answer({"q": 1}, dict).output] * 4


def test_a_record_of_format_1_is_read_and_others_are_refused(live, tmp_path):
    key = "72239f3db42fc5da9659b656f0cdedb664f03d4150214c7148d8219c7bbc15f9"
    path = tmp_path / "record" / key[:2] / f"{key}.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"format": 1, "call": {}, "output": {"context": "Stored"}}))
    assert told(live(replay=True), "google_search", query="tower") == "Stored"
    for text, message in [('{"format": 2}', "Upgrade"), ('{"form', "damaged")]:
        path.write_text(text)
        with pytest.raises(InputError, match=message):
            live().call("google_search", {"query": "tower"})
