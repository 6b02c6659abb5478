"""The table of every model's outcome on every item."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..core.files import replacing_file
from ..schemas.release_reader import Release
from .outcomes import Outcomes
from .ranking import Tally

_TEXT_COLUMNS = ("model", "id", "source", "source_id", "content_hash", "dimension", "extracted")
_SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in _TEXT_COLUMNS),
        ("score", pa.float64()),
        ("status", pa.string()),
        ("detail", pa.string()),
        ("split", pa.string()),
        ("counted", pa.bool_()),
    ]
)
_OUTCOME_COLUMNS = ("extracted", "score", "status", "detail")


def write_scores(
    path: Path,
    release: Release,
    outcomes: Outcomes,
    tallies: Mapping[str, Tally],
    scope: Mapping[str, Any],
) -> None:
    entries, schema = release.entries, _SCHEMA.with_metadata({"benchloom": json.dumps(scope)})
    shared = {
        "id": [entry.item.id for entry in entries],
        "source": [entry.item.source for entry in entries],
        "source_id": [entry.item.source_id for entry in entries],
        "content_hash": [entry.content_hash for entry in entries],
        "dimension": [entry.dimension for entry in entries],
        "split": [entry.split for entry in entries],
    }
    with replacing_file(path) as partial, pq.ParquetWriter(partial, schema) as writer:
        for model, own in outcomes.items():
            columns = {name: [getattr(o, name) for o in own] for name in _OUTCOME_COLUMNS}
            columns["counted"] = [o.score is not None for o in tallies[model].outcomes]
            writer.write_table(pa.table(shared | columns | {"model": [model] * len(own)}, schema))
