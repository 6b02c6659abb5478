"""The searches where FAISS is absent, and where it must not share a process with torch."""

import os
import subprocess
import sys

import numpy as np
import pytest
from support import embedded_rows, files_of, rows_of

from benchloom.core.errors import BenchloomError
from benchloom.core.threads import using_threads
from benchloom.stages import vectors


@pytest.fixture
def points():
    """The last 100 are copies of the first ten, so that there are ties."""
    distinct = np.random.default_rng(0).integers(0, 9, (500, 12))
    return np.vstack([distinct, *[distinct[:10]] * 10]).astype(np.float32)


@pytest.mark.parametrize("rows", [1, 3, 600])
def test_numpy_finds_the_neighbours_that_faiss_does(monkeypatch, points, rows):
    expected = vectors.own_neighbours(points[:rows], 6)
    monkeypatch.setitem(sys.modules, "faiss", None)
    monkeypatch.setattr(vectors, "_BLOCK_PAIRS", 5000)
    np.testing.assert_equal(vectors.own_neighbours(points[:rows], 6), expected)


def test_macos_gets_the_same_results_and_errors(monkeypatch, points):
    many = np.random.default_rng(0).normal(size=(vectors.EXACT_UP_TO + 1, 4)).astype(np.float32)

    def results():
        with pytest.raises(RuntimeError, match="at least as large as number of clusters"):
            vectors.kmeans_centres(points[:2], 5, 0)
        centres = vectors.kmeans_centres(points, 7, seed=3, restarts=2)
        nearest = vectors.nearest_neighbours(points, centres, 2)
        return centres, nearest, vectors.own_neighbours(points, 3), vectors.own_neighbours(many, 3)

    expected = results()
    monkeypatch.setattr(sys, "platform", "darwin")
    np.testing.assert_equal(results(), expected)


def test_on_macos_a_killed_faiss_process_is_reported_and_replaced(monkeypatch, points):
    monkeypatch.setattr(sys, "platform", "darwin")
    expected = vectors.nearest_neighbours(points, points, 2)
    process = vectors._faiss_process(os.getpid())._process
    process.kill()
    process.wait()
    with pytest.raises(BenchloomError, match="the process that runs FAISS ended"):
        vectors.nearest_neighbours(points[:2], points[:2], 1)
    np.testing.assert_equal(vectors.nearest_neighbours(points, points, 2), expected)


# Only this module is told that it is on a Mac, as other libraries would look for Apple's files.
ON_MACOS = """
import sys, types, torch
from benchloom import api
from benchloom.stages import vectors

vectors.sys = types.SimpleNamespace(**vars(sys) | {"platform": "darwin"})
assert vectors.faiss_device("cuda") == "cpu"
api.build("recipe.yaml", "mac", overrides=["cache=mac-cache"], fresh=True)
assert vectors._faiss_process.cache_info().hits
assert "faiss" not in sys.modules
"""


def test_a_build_on_macos_never_has_faiss_beside_torch_and_keeps_the_same_rows(project):
    project.write("a.jsonl", embedded_rows(90))
    usual = project.build("a.jsonl", select={"size": 21, "method": "kmeans"}).release
    subprocess.run([sys.executable, "-c", ON_MACOS], cwd=project.folder, check=True)
    assert len(rows_of(usual)) == 21
    assert files_of(project.folder / "mac/data") == files_of(usual / "data")


def test_the_faiss_process_loads_no_other_openmp_runtime():
    code = (
        "import sys, faiss, benchloom.stages.vectors\n"
        "assert not {'torch', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_number_of_threads_changes_no_centre_and_no_distance():
    """At these sizes, BLAS on two threads rounds some distances otherwise than on one."""
    points = vectors.unit(np.random.default_rng(0).normal(size=(vectors.EXACT_UP_TO + 237, 384)))

    def results(threads):
        import faiss

        before = faiss.omp_get_max_threads()
        faiss.omp_set_num_threads(threads)
        try:
            with using_threads(threads):
                exact = vectors.own_neighbours(points[:4999], 4)
                found = vectors.kmeans_centres(points, 251, 0), vectors.own_neighbours(points, 4)
            assert faiss.omp_get_max_threads() == threads
        finally:
            faiss.omp_set_num_threads(before)
        return exact, found

    np.testing.assert_equal(results(1), results(2))
