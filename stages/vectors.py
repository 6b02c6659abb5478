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


def principal_components(vectors: NDArray[Any], count: int) -> Vectors:
    """Rounded and with fixed signs, so that the number of threads does not change them."""
    centred = vectors - vectors.mean(axis=0, dtype=np.float64)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :count]
    axes *= np.sign(axes[np.abs(axes).round(6).argmax(axis=0), np.arange(axes.shape[1])])
    return np.asarray((centred @ axes).round(5), np.float32)
