"""Vector arithmetic that several stages share. FAISS is used here and nowhere else."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Indices = NDArray[np.int64]

_KMEANS_ITERATIONS = 25


def unit(vectors: NDArray[Any]) -> Vectors:
    """Rows scaled to length one; rows of zeros stay as they are."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Vectors = (vectors / np.where(lengths > 1e-6, lengths, 1)).astype(np.float32)
    return scaled


def nearest_neighbours(queries: Vectors, among: Vectors, count: int) -> Indices:
    """For each query, the rows of `among` that are nearest to it, nearest first."""
    import faiss

    _, rows = faiss.knn(
        np.ascontiguousarray(queries), np.ascontiguousarray(among), min(count, len(among))
    )
    return np.asarray(rows, np.int64)


def kmeans_centres(vectors: Vectors, count: int, seed: int, restarts: int = 1) -> Vectors:
    import faiss

    kmeans = faiss.Kmeans(
        vectors.shape[1],
        count,
        niter=_KMEANS_ITERATIONS,
        nredo=restarts,
        seed=seed,
        min_points_per_centroid=1,
    )
    kmeans.train(np.ascontiguousarray(vectors))
    return np.asarray(kmeans.centroids, np.float32)
