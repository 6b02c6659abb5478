"""The pool that a release was chosen from, read back from its ledger and vectors."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ...schemas.release import VECTORS
from ...schemas.release_reader import Release
from ..selection.pool import TRAITS, Pool
from ..vectors import Vectors

EXTENDED_NOTE = (
    "the methods' fidelity figures are for fresh draws, and this release was chosen around an "
    "earlier one's items, so it may do worse"
)


def stored_pool(release: Release, notes: list[str]) -> Pool:
    table = pq.read_table(release.file(VECTORS))
    ids = table["id"].to_pylist()
    labels = release.by_id("dimension")
    if "traits" in table.column_names:
        # Older releases have two more, which `spread` no longer uses.
        traits = matrix(table["traits"])[:, :TRAITS]
    else:
        traits = np.zeros((len(ids), 1), np.float32)
        notes.append("the release has no `traits`, so `spread` does worse here than in a new build")
    if release.manifest.extends:
        notes.append(EXTENDED_NOTE)
    defined = release.dimensions()
    names = [dimension.name for dimension in defined.dimensions]
    vectors = matrix(table["embedding"])
    return Pool(ids, [labels[item] for item in ids], vectors, traits, names, defined.other)


def matrix(column: pa.ChunkedArray) -> Vectors:
    return np.array(column.combine_chunks().flatten(), np.float32).reshape(len(column), -1)
