"""Vector arithmetic that several stages share. FAISS is used here and nowhere else."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache, partial, wraps
from importlib.util import find_spec
from math import isqrt
from threading import Lock
from typing import Any, ParamSpec, Protocol, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from ..core.other_process import OtherProcess, is_other_process
from ..core.threads import in_parallel

P = ParamSpec("P")
T = TypeVar("T")
Vectors = NDArray[np.float32]
Indices = NDArray[np.int64]
# The rows that found a neighbour in some cells, and the distances and rows of their nearest there.
Found = tuple[Indices, Vectors, Indices]

# Among more vectors than this, a search for a set's own neighbours is approximate.
EXACT_UP_TO = 10_000
_KMEANS_ITERATIONS = 25
_CELLS_PROBED = 8
_MOST_SHARES = 16
_TRAINING_POINTS_PER_CELL = 24
_TRAINING_ITERATIONS = 6
# Equal vectors fall into one cell, which would be compared pair by pair.
_MOST_COMPARED = 5000
_BLOCK_ROWS = 8192
_TASK_QUERIES = 2048
_BLOCK_PAIRS = 1 << 23
_device = ContextVar("device", default="cpu")
_turn, _gpu_turn = Lock(), Lock()


class VectorRows(Protocol):
    """An array of vectors, or what reads them from disk as they are asked for."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __len__(self) -> int: ...

    def __getitem__(self, rows: slice | Indices | list[int], /) -> Vectors: ...


def _apart_on_macos(function: Callable[P, T]) -> Callable[P, T]:
    """There FAISS and torch each bring an OpenMP runtime, and crash if one process has both."""

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        if sys.platform != "darwin" or is_other_process():
            return function(*args, **kwargs)
        with _turn:
            if not _faiss_process(os.getpid()).is_alive:
                _faiss_process.cache_clear()
            (process := _faiss_process(os.getpid())).send(function, *args, **kwargs)
            return cast(T, process.receive())

    return call


@cache
def _faiss_process(parent: int) -> OtherProcess:
    return OtherProcess("runs FAISS")


@contextmanager
def searching_on(device: str) -> Iterator[None]:
    """With `cuda`, FAISS uses the GPU if its build can."""
    token = _device.set(device)
    try:
        yield
    finally:
        _device.reset(token)


def faiss_device(device: str) -> str:
    if device != "cuda" or sys.platform == "darwin":
        return "cpu"
    import faiss

    return "cuda" if faiss.get_num_gpus() else "cpu"


def _on_gpu() -> bool:
    return faiss_device(_device.get()) == "cuda"


@cache
def _gpu_resources() -> Any:
    import faiss

    return faiss.StandardGpuResources()


@contextmanager
def _faiss() -> Iterator[Any]:
    """On one thread, for the reason that `core.threads` gives. A GPU takes one call at a time."""
    import faiss

    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        with _gpu_turn if _on_gpu() else nullcontext():
            yield faiss
    finally:
        faiss.omp_set_num_threads(threads)


def row_blocks(count: int, size: int = _BLOCK_ROWS) -> Iterator[slice]:
    """For arithmetic whose temporary arrays would otherwise be as large as the pool."""
    return (slice(start, start + size) for start in range(0, count, size))


def unit(vectors: NDArray[Any], out: Vectors | None = None) -> Vectors:
    """Rows scaled to length one; rows of zeros stay as they are."""
    scaled = np.empty(vectors.shape, np.float32) if out is None else out
    for rows in row_blocks(len(vectors)) if vectors.ndim > 1 else [slice(None)]:
        lengths = np.linalg.norm(vectors[rows], axis=-1, keepdims=True)
        scaled[rows] = vectors[rows] / np.where(lengths > 1e-6, lengths, 1)
    return scaled


@_apart_on_macos
def nearest_neighbours(queries: Vectors, among: Vectors, count: int) -> Indices:
    """For each query, the rows of `among` that are nearest to it, nearest first."""
    return _exact(queries, among, count)[1]


def _exact(queries: Vectors, among: Vectors, count: int) -> tuple[Vectors, Indices]:
    def search(rows: slice) -> tuple[Vectors, Indices]:
        with _faiss() as faiss:
            knn = partial(faiss.knn_gpu, _gpu_resources()) if _on_gpu() else faiss.knn
            distances, found = knn(np.ascontiguousarray(queries[rows]), among, count)
        return distances, np.asarray(found, np.int64)

    among, count = np.ascontiguousarray(among), min(count, len(among))
    if len(queries) <= _TASK_QUERIES or _on_gpu():
        return search(slice(None))
    distances, rows = zip(
        *in_parallel(search, row_blocks(len(queries), _TASK_QUERIES)), strict=True
    )
    return np.vstack(distances), np.vstack(rows)


def own_neighbours(vectors: Vectors, count: int) -> tuple[Vectors, Indices]:
    """The squared distances and rows of each vector's nearest, of which it is itself one.

    Where an approximate search finds too few, the vector's own row fills the places.
    """
    return (_by_faiss if find_spec("faiss") else _by_numpy)(vectors, count)


def _by_numpy(vectors: Vectors, count: int) -> tuple[Vectors, Indices]:
    """Exact at any size. An audit needs this in the slim install, which has no room for FAISS."""
    count, squares = min(count, len(vectors)), np.square(vectors).sum(axis=1)
    distances, rows = (np.empty((len(vectors), count), kind) for kind in (np.float32, np.int64))
    for block in row_blocks(len(vectors), 1 + _BLOCK_PAIRS // max(1, len(vectors))):
        every = squares[block, None] + squares - 2 * (vectors[block] @ vectors.T)
        for at, own in enumerate(every.clip(min=0), block.start):
            # Of equally near rows the first are taken, as in FAISS.
            near = np.flatnonzero(own <= np.partition(own, count - 1)[count - 1])
            rows[at] = near[own[near].argsort(kind="stable")[:count]]
            distances[at] = own[rows[at]]
    return distances, rows


def _by_faiss(vectors: Vectors, count: int) -> tuple[Vectors, Indices]:
    if len(vectors) <= EXACT_UP_TO:
        return _exact_apart(vectors, vectors, count)
    probed = probe_cells(vectors)
    search = partial(search_cells, vectors, probed, count=count)
    return nearest_found(len(vectors), count, in_parallel(search, cell_shares(len(vectors))))


@_apart_on_macos
def _exact_apart(queries: Vectors, among: Vectors, count: int) -> tuple[Vectors, Indices]:
    return _exact(queries, among, count)


def _cell_count(rows: int) -> int:
    return 4 * isqrt(rows)


def cell_shares(rows: int) -> list[slice]:
    """By the size alone, so that the number of workers cannot decide between tied rows."""
    count = min(_MOST_SHARES, 1 + rows // EXACT_UP_TO)
    return [slice(first, None, count) for first in range(count)]


@_apart_on_macos
def probe_cells(vectors: Vectors) -> Indices:
    """For each vector, the cells in which it looks for neighbours. It lies in the first."""
    centres = _centres(
        vectors,
        _cell_count(len(vectors)),
        niter=_TRAINING_ITERATIONS,
        max_points_per_centroid=_TRAINING_POINTS_PER_CELL,
    )
    return nearest_neighbours(vectors, centres, _CELLS_PROBED)


@_apart_on_macos
def search_cells(vectors: Vectors, probed: Indices, share: slice, count: int) -> Found:
    with _faiss() as faiss:
        best, cells = faiss.ResultHeap(len(vectors), count), _cell_count(len(vectors))
    pairs = zip(_by_cell(probed[:, :1], cells)[share], _by_cell(probed, cells)[share], strict=True)
    # A cell at a time is a matrix product, which is several times faster than FAISS's own index.
    for members, visitors in pairs:
        compared = members[:_MOST_COMPARED]
        for block in row_blocks(len(visitors) if len(compared) else 0):
            distances, rows = _exact(vectors[visitors[block]], vectors[compared], count)
            with _faiss():
                best.add_result_subset(visitors[block], distances, compared[rows])
    with _faiss():
        best.finalize()
    visited = np.flatnonzero(best.I[:, 0] >= 0)
    return visited, best.D[visited], best.I[visited]


def nearest_found(rows: int, count: int, shares: Iterable[Found]) -> tuple[Vectors, Indices]:
    distances = np.full((rows, count), np.finfo(np.float32).max, np.float32)
    nearest = np.full((rows, count), -1, np.int64)
    for visited, own_distances, own_rows in shares:
        both = np.hstack([distances[visited], own_distances])
        order = np.argsort(both, axis=1, kind="stable")[:, :count]
        distances[visited] = np.take_along_axis(both, order, 1)
        nearest[visited] = np.take_along_axis(np.hstack([nearest[visited], own_rows]), order, 1)
    return distances, np.where(nearest < 0, np.arange(rows)[:, None], nearest)


def _by_cell(named: Indices, cells: int) -> list[Indices]:
    """For each cell, the rows that name it."""
    rows = np.argsort(named, axis=None, kind="stable") // named.shape[1]
    return np.split(rows, np.bincount(named.ravel(), minlength=cells).cumsum()[:-1])


@_apart_on_macos
def kmeans_centres(vectors: Vectors, count: int, seed: int, restarts: int = 1) -> Vectors:
    return _centres(vectors, count, niter=_KMEANS_ITERATIONS, nredo=restarts, seed=seed)


def _centres(vectors: Vectors, count: int, **settings: int) -> Vectors:
    with _faiss() as faiss:
        kmeans = faiss.Kmeans(
            vectors.shape[1], count, min_points_per_centroid=1, gpu=_on_gpu(), **settings
        )
        kmeans.train(np.ascontiguousarray(vectors))
    return np.asarray(kmeans.centroids, np.float32)


def principal_components(vectors: VectorRows | NDArray[Any], count: int) -> Vectors:
    """Rounded and with fixed signs, so that the number of threads does not change them."""
    blocks = list(row_blocks(len(vectors)))
    mean = sum(vectors[rows].sum(axis=0, dtype=np.float64) for rows in blocks) / len(vectors)
    centred = (vectors[rows] - mean for rows in blocks)
    axes = np.linalg.eigh(sum(own.T @ own for own in centred))[1][:, ::-1][:, :count]
    axes *= np.sign(axes[np.abs(axes).round(6).argmax(axis=0), np.arange(axes.shape[1])])
    projected = [((vectors[rows] - mean) @ axes).round(5) for rows in blocks]
    return np.vstack(projected, dtype=np.float32)
