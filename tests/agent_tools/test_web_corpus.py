import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pyarrow.parquet as pq
import pytest
from PIL import Image
from support import web as web_support
from support.web import CORPUS, DOCUMENTS, emblem, failure, page, png, titles, told

from benchloom.agent_tools.pictures.workbench import Workbench
from benchloom.agent_tools.web.corpus import Corpus, corpus_table, read_corpus
from benchloom.agent_tools.web.tools import web_tools
from benchloom.core.errors import InputError
from benchloom.schemas.agent_tasks.settings import Web

# Fixtures.
network = web_support.network
web = web_support.web
live = web_support.live
bench = web_support.bench


def test_search_ranks_pages_and_shows_the_passage_that_matched(bench):
    found = told(bench, "google_search", query="Port Alder lighthouses")
    assert titles(found)[0] == "Port Alder"
    assert "built in 1871" in told(bench, "google_search", query="lighthouses")
    assert len(found) < 700
    assert "Ida Quist" not in found
    assert len(titles(told(bench, "google_search", query="guild"))) == 5
    assert titles(told(bench, "google_search", query="CAFE")) == ["Port Birch"]
    assert "東京タワーは1958年" in told(bench, "google_search", query="東京")


@pytest.mark.parametrize(
    "query", ['"sails', "sails*", "title:sails", "^sails AND (", "NEAR(sails", "sails\0'; --"]
)
def test_a_query_is_never_syntax(bench, query):
    assert "Port Alder Ferry" in titles(told(bench, "google_search", query=query))


def test_a_result_never_repeats_the_query(bench):
    assert told(bench, "google_search", query='" ( *') == "No results."
    for tool, name in [
        ("google_search", "query"),
        ("live_lookup", "query"),
        ("knowledge_query", "entity"),
    ]:
        assert "4711" not in told(bench, tool, **{name: "Port 4711"})


def test_a_close_crop_finds_its_page_and_the_whole_scene_does_not(bench):
    rng = random.Random(0)
    scene = Image.frombytes("RGB", (16, 12), rng.randbytes(576)).resize((800, 600))
    for number in range(8):
        side = rng.randint(36, 90)
        scene.paste(emblem(number).resize((side, side)), (90 * number + 40, 300 - 30 * number))
        left, top, right, bottom = (side * rng.uniform(-0.08, 0.4) for _ in range(4))
        x, y = 90 * number + 40, 300 - 30 * number
        crop = scene.crop((x - left, y - top, x + side + right, y + side + bottom))
        bench.pictures.append(crop.resize((3 * crop.width, 3 * crop.height)))
        found = told(bench, "google_lens_search", image_index=number + 1)
        assert titles(found) == [f"Guild {number}"]
    for picture in (scene, emblem(99), Image.new("RGB", (1, 1), "red")):
        assert CORPUS.lens(picture) == {"context": "No results."}


def test_pages_and_pictures_are_fetched_by_url(bench):
    cut = bench.call("fetch_webpage", {"url": "http://W.example/alder/#top", "max_chars": 10})
    assert (cut.output["text"], cut.output["truncated"]) == ("Boats moor", True)
    assert "no page" in failure(bench, "fetch_webpage", url="https://w.example/elm")
    assert "no picture" in failure(bench, "download_image", url="https://w.example/alder")
    url = bench.call("fetch_webpage", {"url": "https://w.example/e3"}).output["image_url"]
    for index in range(1, 6):
        assert bench.call("download_image", {"url": url}).images == [index]
    assert bench.pictures[5].tobytes() == emblem(3).tobytes()
    assert "5 downloads" in failure(bench, "download_image", url=url)


def test_facts_and_live_values_need_the_whole_name(bench):
    def known(entity, wanted=None):
        return told(bench, "knowledge_query", entity=entity, property=wanted)

    assert known("port alder", "Founded") == "Port Alder\nfounded: 1790"
    assert known("the Port Alder ferry") == "Port Alder Ferry\nfounded: 1955"
    assert known("Port Alder", "age") == "Port Alder\nfounded: 1790\nmayor: Ida Quist"
    assert known("Port Elm").endswith("Similar names: Port Alder; Port Alder Ferry")
    assert told(bench, "live_lookup", query="tide at Port Birch?") == "Port Birch\ntide: 0.7 m"
    assert "tide" not in told(bench, "live_lookup", query="tide at Port Elm")


def test_answers_do_not_depend_on_order_thread_or_process():
    other = pickle.loads(pickle.dumps(Corpus(reversed(DOCUMENTS))))
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda n: [other.search("guild"), other.lens(emblem(n))], range(4)))
    assert found == [[CORPUS.search("guild"), CORPUS.lens(emblem(n))] for n in range(4)]
    assert other.identity == CORPUS.identity


def test_a_changed_corpus_does_not_get_the_old_one_s_answers(bench, tmp_path):
    url = "https://w.example/ferry"
    assert told(bench, "fetch_webpage", url=url) == "It sails daily."
    tools = web_tools(Web(), Corpus([page("ferry", "Ferry", "Sunk.")]), tmp_path / "record")
    assert told(Workbench.of(tools, []), "fetch_webpage", url=url) == "Sunk."
    assert web_tools(Web(), None, tmp_path) == []


def test_an_empty_page_or_title_is_refused(tmp_path):
    (tmp_path / "a.md").touch()
    (tmp_path / "b.json").write_text('[{"url": "https://a.example", "title": " ", "text": "B"}]')
    with pytest.raises(InputError, match=r"a\.md is empty"):
        read_corpus(tmp_path)
    with pytest.raises(InputError, match="record 1: the title is empty"):
        read_corpus(tmp_path / "b.json")


def test_a_corpus_survives_its_table(tmp_path):
    pq.write_table(corpus_table(DOCUMENTS), tmp_path / "corpus.parquet")
    assert read_corpus(tmp_path / "corpus.parquet").documents == CORPUS.documents
    pq.write_table(corpus_table(DOCUMENTS).drop(["live"]), tmp_path / "other.parquet")
    with pytest.raises(InputError, match="not a release's corpus table"):
        read_corpus(tmp_path / "other.parquet")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_folder_of_records_and_pages_is_a_corpus(tmp_path, encoding):
    (tmp_path / "mill.PNG").write_bytes(png(emblem(1)))
    files = {
        "a.jsonl": '{"id": 1, "URL": "https://a.example", "title": 1984, "text": "Café\u2028", '
        '"facts": {"fee": 1.50, "open": true, "by": ["A", "B"], "x": NaN}, "image": "mill.PNG"}'
        "\r\n\r\n",
        "mill.md": "# Old Mill\r\nIt grinds.",
        "the inn.html": "<title>Inn</title><script>x()</script><p>Rooms &amp; ale",
        "._mill.md": "\0",
    }
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.encode(encoding))
    facts = {"fee": "1.50", "open": "true", "by": "A; B"}
    picture, host = png(emblem(1)), "https://corpus.example"
    assert [tuple(own.model_dump().values()) for own in read_corpus(tmp_path).documents] == [
        ("https://a.example", "1984", "Café\u2028", facts, {}, picture),
        (f"{host}/mill.md", "Old Mill", "# Old Mill\nIt grinds.", {}, {}, picture),
        (f"{host}/the%20inn.html", "Inn", "Rooms & ale", {}, {}, None),
    ]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (b",", "line 2: not valid JSON"),
        (b', "fact": {}', "line 2: unknown key 'fact'. Did you mean 'facts'"),
        (b', "text": "again"', "line 2: .*'text' twice"),
        (b', "Text": "again"', "line 2: .*'text' twice"),
        (b', "facts": {"a": {}}', "line 2: facts.a"),
        (b', "facts": {"a": "\\ud800"}', "line 2: .*surrogate"),
        (b', "image": "../outside.png"', "line 2: image .* in or below"),
        (b', "image": "pages.jsonl"', "line 2: pages.jsonl is none of JPEG"),
        (b', "note": "caf\xe9"', "not UTF-8"),
        (b', "live": {"a": "b"}', "two documents have the URL"),
    ],
)
def test_a_faulty_corpus_is_refused_with_its_line(tmp_path, more, message):
    (tmp_path / "outside.png").write_bytes(png(emblem(1)))
    path = tmp_path / "corpus" / "pages.jsonl"
    path.parent.mkdir()
    line = b'{"url": "https://a.example", "title": "A", "text": "B"%s}\n'
    path.write_bytes(line % b"" + line % more)
    with pytest.raises(InputError, match=message):
        read_corpus(path)
