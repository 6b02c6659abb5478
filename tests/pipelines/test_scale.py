"""What a build does differently on a large pool, at lowered sizes."""

import pickle
from collections import Counter, defaultdict
from pathlib import Path
from types import SimpleNamespace

import faiss
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import embedded_rows, table

from benchloom import api
from benchloom.pipelines.runtime.cache import CacheEntry
from benchloom.pipelines.steps import given_vectors, ingest, item_files
from benchloom.pipelines.steps.item_files import load_items, save_items
from benchloom.pipelines.steps.state import Build
from benchloom.schemas.item import Item, Medium
from benchloom.stages import embedding, vectors
from benchloom.stages.formats.arrow_rows import arrow_table
from benchloom.stages.vectors import own_neighbours, unit


@pytest.fixture
def paired():
    """3,000 vectors, of which the last 500 are noisy copies of the first 500."""
    random = np.random.default_rng(0)
    points = random.normal(size=(2500, 48))
    return unit(np.vstack([points, points[:500] + 0.2 * random.normal(size=(500, 48))]))


@pytest.fixture
def compared(monkeypatch):
    """The pairs of each search, the first being that for the cells."""
    knn, pairs = faiss.knn, []
    monkeypatch.setattr(vectors, "EXACT_UP_TO", 1000)
    monkeypatch.setattr(faiss, "knn", lambda a, b, k: pairs.append(len(a) * len(b)) or knn(a, b, k))
    return pairs


def test_the_approximate_search_finds_near_copies_without_comparing_all_pairs(compared, paired):
    distances, rows = own_neighbours(paired, 4)
    assert np.allclose(distances, np.square(paired[rows] - paired[:, None]).sum(axis=2), atol=1e-5)
    assert sum(at in found for at, found in enumerate(rows[2500:])) >= 495
    assert 0 < sum(compared[1:]) < len(paired) ** 2 / 10


def test_equal_vectors_are_not_compared_pair_by_pair(compared, monkeypatch):
    monkeypatch.setattr(vectors, "_MOST_COMPARED", 50)
    rows = own_neighbours(np.ones((2000, 8), np.float32), 4)[1]
    assert rows.min() >= 0
    assert 0 < sum(compared[1:]) <= 2000 * 50


def test_a_build_of_faiss_without_a_gpu_stays_on_the_cpu(paired):
    expected = own_neighbours(paired, 2)[1]
    with vectors.searching_on("cuda"):
        assert np.array_equal(own_neighbours(paired, 2)[1], expected)
    assert vectors.faiss_device("cuda") == ("cuda" if faiss.get_num_gpus() else "cpu")


def test_a_pool_voted_on_in_batches_keeps_its_topics_apart(monkeypatch, project):
    monkeypatch.setattr(embedding, "BATCH_TEXTS", 150)
    random = np.random.default_rng(0)
    topics = [f"{name} {name}ish {name}like {name}wise".split() for name in ("oak", "cod", "tin")]
    rows = [
        {
            "id": str(at),
            "question": f"Is {' '.join(random.choice(topics[at % 3], 3))} number {at}?",
            "answer": "yes",
            "embedding": (np.eye(12)[at % 3] + 0.1 * random.normal(size=12)).tolist(),
        }
        for at in range(420)
    ]
    project.write("a.jsonl", rows)
    result = project.build("a.jsonl", dimensions={"max_dimensions": 3})
    found = defaultdict(Counter)
    for entry in table(result.release):
        assert len(entry["votes"]) == 5
        found[entry["dimension"]][int(entry["source_id"]) % 3] += 1
    assert sorted(map(list, found.values())) == [[0], [1], [2]]


def test_the_items_of_one_text_share_a_batch(monkeypatch):
    monkeypatch.setattr(embedding, "BATCH_TEXTS", 4)
    items = [SimpleNamespace(question=f"q{at % 10}", choices=None) for at in range(30)]
    batches = embedding.text_batches(items)
    assert [len(batch) for batch in batches] == [12, 12, 6]
    assert [len({item.question for item in batch}) for batch in batches] == [4, 4, 2]


def test_items_come_back_from_disk_as_they_were(tmp_path):
    picture = Medium("image", None, "a", "/odd\udcff", "h")
    items = [
        Item("s", "o", "1", choices=["é", ""], media=[picture, Medium("video", "v", "v")]),
        Item("s", "o", "2", choices=[], answers=["x"], embedding=b"\0\0\0\0", label="l"),
        Item("s", "o", "3"),
    ]
    save_items(path := tmp_path / "items.parquet", items)
    assert load_items(path) == items
    save_items(path, [])
    assert load_items(path) == []


def test_given_vectors_are_found_by_id_and_open_only_their_own_files(tmp_path):
    vectors = {"é-2": [3, 4], "b": None, "a-10": [0, 2], "a-1": [-1, 0], "wide": [1, 0, 0]}
    items = [
        Item("s", "o", name, embedding=own and np.float32(own).tobytes())
        for name, own in vectors.items()
    ]
    entries = [CacheEntry(tmp_path / name, "") for name in "abc"]
    for entry, own in zip(entries, (items[:3], [], items[3:]), strict=True):
        entry.place.mkdir()
        assert bool(given_vectors.move_embeddings(own, entry.place)) == bool(own)
    assert not any(item.embedding for item in items)
    given = given_vectors.GivenVectors(entries)
    assert given.widths(["a-1", "b", "wide", "a-100", "z", "é-2"]) == [2, 0, 3, 0, 0, 2]
    assert np.allclose(given.of(["a-10", "a-1", "é-2"])[:], [[0, 1], [-1, 0], [0.6, 0.8]])
    (tmp_path / "a/embeddings.bin").unlink()
    assert given.of(["a-10", "a-1"])[[1]].tolist() == [[-1, 0]]
    assert given_vectors.GivenVectors([]).widths(["a-1"]) == [0]


def test_a_build_writes_and_loads_the_pool_once_and_never_sends_it_on(monkeypatch, project):
    made, loads, saves, pickles = Build.__init__, [], [], []
    for module in (item_files, ingest):
        monkeypatch.setattr(module, "load_items", lambda own: loads.append(own) or load_items(own))
    monkeypatch.setattr(ingest, "save_items", lambda *own: saves.append(own) or save_items(*own))

    def noting(own, *fields, **named):
        made(own, *fields, **named)
        pickles.append(pickle.dumps(own))

    monkeypatch.setattr(Build, "__init__", noting)
    project.write("a.jsonl", [row | {"note": "of the pool"} for row in embedded_rows(12)])
    assert project.build("a.jsonl", select={"size": 6}).counts["not_selected"] == 6
    assert (len(saves), len(loads), len(pickles)) == (1, 1, 8)
    assert not any(b"of the pool" in own for own in pickles)


@pytest.mark.parametrize("kind", [pa.record_batch, pa.table])
@pytest.mark.parametrize("cells", [[[0.5], [1.0, 2.0]], [[0.5, None]], [None, [0.5]]])
def test_lists_of_numbers_keep_their_gaps_in_batches_and_in_the_hubs_tables(kind, cells):
    batch = kind({"embedding": cells})
    rows = arrow_table("a", Path("a"), batch.schema, lambda: [batch]).rows()
    assert [row.fields["embedding"] for row in rows] == cells


@pytest.mark.parametrize("kind", [pa.float16(), pa.float32(), pa.float64()])
@pytest.mark.parametrize("role", ["embedding", None])
def test_embeddings_in_parquet_are_read_as_those_in_json(project, kind, role):
    cells = [[0.5, 1.0], [], [2.0, float("inf")], [0.25, 3.0]]
    rows = [{"id": at, "question": f"Q{at}?", "answer": "a"} for at in range(len(cells))]
    column = pa.array(cells, pa.list_(pa.float64())).cast(pa.list_(kind))
    pq.write_table(
        pa.Table.from_pylist(rows).append_column("embedding", column), project.folder / "a.parquet"
    )
    project.write("a.jsonl", [row | {"embedding": v} for row, v in zip(rows, cells, strict=True)])
    packed, listed = (
        [
            (i.id, i.fate, bytes(i.embedding or b""), i.meta)
            for i in project.read(name, columns={"embedding": role})
        ]
        for name in ("a.parquet", "a.jsonl")
    )
    assert packed == listed
    assert [own[1] for own in packed].count("rejected") == (2 if role else 0)


def test_a_build_never_has_all_the_given_vectors_in_memory(monkeypatch, project):
    read, sizes = given_vectors.GivenVectors.read, []

    def noting(store, places, width):
        sizes.append(len(places))
        return read(store, places, width)

    monkeypatch.setattr(given_vectors.GivenVectors, "read", noting)
    monkeypatch.setattr("benchloom.stages.release.tables._VECTOR_ROWS", 10)
    rows = embedded_rows(40)
    project.write("a.jsonl", [own | {"category": "abcd"[at % 4]} for at, own in enumerate(rows)])
    recipe = project.recipe("a.jsonl", dimensions={"method": "column"}, select={"size": 8})
    assert api.build(recipe).counts["kept"] == 8
    assert max(sizes) == 10
