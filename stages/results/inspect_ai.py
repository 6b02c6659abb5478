"""The JSON logs of Inspect AI."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...core.errors import RowError
from ...evaluator.portable import stop_of
from ..formats.table import ReadOptions, Row
from .records import Record, Wanted, label, read_score, response_text, take_marks

OPTIONS = ReadOptions("utf-8-sig", None, "samples", lambda name: False)

_OPENING = re.compile(rb'\s*\{\s*"version":\s*\d+,\s*"status":\s*"\w+",\s*"eval":')
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}


def is_log(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(_OPENING.match(file.read(200)))


def model_of(rows: Sequence[Row]) -> str | None:
    """As it was asked for. A sample's output has the service's own name for it, or none."""
    events = (event for row in rows for event in _listed(row.fields.get("events")))
    names = (_at(event, "model") for event in events if _at(event, "event") == "model")
    return label(next(names, None), "the model")


def sample_records(row: Row, wanted: Wanted, model: str) -> Iterator[Record]:
    fields = row.fields
    epoch = fields.get("epoch", 1)
    name = model if epoch == 1 else f"{model} (epoch {epoch})"
    record = Record(row.place, name, None, id=label(fields.get("id"), "the id"))
    scores = list(own.values()) if isinstance(own := fields.get("scores"), dict) else []
    if isinstance(marks := _at(fields, "scores", "benchloom", "metadata"), dict):
        take_marks(record, marks)
    if isinstance(fields.get("target"), str):
        record.target = fields["target"] or None
    choice = next(iter(_listed(_at(fields, "output", "choices"))), None)
    refused = any(_at(part, "refusal") for part in _listed(_at(choice, "message", "content")))
    text = response_text(_at(fields, "output", "completion"))
    record.stop = stop_of(text, "refusal" if refused else str(_at(choice, "stop_reason")))
    if choice is None and fields.get("error"):
        record.stop, text = "error", response_text(_at(fields, "error", "message"))
    record.value = text if wanted == "response" else _score(scores)
    yield record


def _score(scores: Sequence[Any]) -> float | None:
    values = (_at(score, "value") for score in scores)
    found = {read_score(_GRADES.get(str(value), value)) for value in values}
    if len(found) > 1:
        remedy = "score the replies with `benchloom score --out`, and give that folder"
        raise RowError("bad_value", f"the scorers differ; {remedy}")
    return next(iter(found), None)


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
