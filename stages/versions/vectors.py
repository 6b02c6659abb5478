"""Take the earlier release's vectors apart again into those of text and of pictures."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow.parquet as pq

from ...models.pinning import PinnedModel
from ..fidelity.stored_pool import matrix
from ..vectors import Vectors, unit
from .earlier import Earlier

# In the manifest, of a text model that encoded definitions while the sources gave the vectors.
DEFINITIONS_ONLY = {"use": "definitions"}
_TOLERANCE = 1e-5
_ROWS_JUDGED = 200


@dataclass(frozen=True)
class StoredVectors:
    row_of: dict[str, int]
    whole: Vectors
    text_width: int

    def text(self, item: str) -> Vectors:
        return unit(self.whole[self.row_of[item], : self.text_width])

    def picture(self, item: str) -> Vectors:
        return unit(self.whole[self.row_of[item], self.text_width :])


def stored_vectors(earlier: Earlier) -> StoredVectors | None:
    if earlier.vectors is None:
        return None
    table = pq.read_table(earlier.vectors, columns=["id", "embedding"])
    if not len(table):
        return None
    whole = matrix(table["embedding"])
    width = _text_width(whole) if "image" in earlier.manifest.models else whole.shape[1]
    row_of = {item: row for row, item in enumerate(table["id"].to_pylist())}
    return StoredVectors(row_of, whole, width) if width else None


def _text_width(whole: Vectors) -> int | None:
    """No release records it, but with a picture each of the two parts has half of the length."""
    pictured = whole[np.flatnonzero(whole[:, -1])[:_ROWS_JUDGED]]
    if not len(pictured):
        return None
    lengths = np.square(pictured, dtype=np.float64).cumsum(axis=1)
    widths = np.flatnonzero((np.abs(lengths - 0.5) < _TOLERANCE).all(axis=0)) + 1
    # Beside the border may lie a component that is always nearly zero.
    widths = widths if len(widths) == 1 else widths[widths % 8 == 0]
    return int(widths[0]) if len(widths) == 1 else None


def agreeing_kinds(
    earlier: Earlier, models: Mapping[str, PinnedModel], finer_will_do: bool
) -> list[str]:
    """The kinds of vector that these models would give again, on whatever engine and device."""

    def agrees(old: Mapping[str, str], model: PinnedModel) -> bool:
        # Older releases give one precision for both models.
        precision = old.get("precision", earlier.manifest.precision)
        return (
            (old.get("name"), old.get("revision")) == (model.name, model.revision)
            and not DEFINITIONS_ONLY.items() <= old.items()
            and (precision == model.precision or (finer_will_do and precision == "float32"))
        )

    return [k for k, model in models.items() if agrees(earlier.manifest.models.get(k, {}), model)]
