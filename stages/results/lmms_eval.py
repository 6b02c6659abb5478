"""The sample logs of lmms-eval, in which each task shapes its own metric."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...core.errors import RowError
from ...evaluator.portable import stop_of
from ..formats.table import Row
from .records import Record, Wanted, label, read_score, response_text, take_marks

_OWN_KEYS = frozenset(
    "doc_id doc target input arguments resps filtered_resps doc_hash prompt_hash target_hash "
    "token_counts input_media".split()
)
# The metric of a task from `export`, which has no score for an item that is left out.
_MARKS = {"id", "content_hash", "status"}
_IDS = ("id", "question_id", "idx", "index")
_SCORES = ("is_correct", "accuracy", "MRA:.5:.95:.05", "score", "correct", "acc")


def is_log(columns: Iterable[str]) -> bool:
    return {"doc_id", "filtered_resps"} <= set(columns)


def model_of(path: Path) -> str:
    """Its folder is the model's name, with __ for a slash."""
    return path.absolute().parent.name.replace("__", "/")


def log_records(row: Row, wanted: Wanted, model: str) -> Iterator[Record]:
    fields = row.fields
    metrics = {name: value for name, value in fields.items() if name not in _OWN_KEYS}
    holders = [v for v in (fields.get("doc"), *metrics.values()) if isinstance(v, dict)]
    ids = (holder[key] for key in _IDS for holder in holders if holder.get(key) is not None)
    record = Record(row.place, model, None, id=label(next(ids, None), "the id"))
    if record.id is None:
        if not isinstance(fields.get("doc_id"), int):
            raise RowError("bad_value", "`doc_id` is not a whole number")
        record.position = fields["doc_id"]
    record.target = str(fields.get("target") or "") or None
    record.question = fields["input"] if isinstance(fields.get("input"), str) else None
    # `resps` is there only when a filter changed the reply.
    raw = fields.get("resps") or fields.get("filtered_resps")
    ours = next((holder for holder in holders if holder.keys() >= _MARKS), None)
    if wanted == "response":
        # A service's empty reply is logged as the word None.
        record.value = "" if ours and ours.get("detail") == "empty" else response_text(raw)
    else:
        record.value = read_score(ours.get("score")) if ours else _score(metrics)
    if ours:
        take_marks(record, ours)
    record.stop = (
        stop_of(said) if isinstance(said := fields.get("filtered_resps"), str) else "finished"
    )
    yield record


def _score(metrics: dict[str, Any]) -> float | None:
    found: dict[str, float | None] = {}
    for name, value in metrics.items():
        if isinstance(value, dict) and (key := next((k for k in _SCORES if k in value), None)):
            found[name] = read_score(value[key])
        elif isinstance(value, dict) and value.keys() >= {"pred", "ground_truth"}:
            hidden = value["ground_truth"] is None
            found[name] = (
                None if hidden else float(str(value["pred"]) == str(value["ground_truth"]))
            )
        elif isinstance(value, int | float):
            with suppress(RowError):
                found[name] = read_score(value)
    if len(set(found.values())) != 1:
        cause = f"the metrics {', '.join(found)} differ" if found else "no metric is from 0 to 1"
        remedy = "score the replies with `benchloom score --out`, and give that folder"
        raise RowError("bad_value", f"{cause}; {remedy}")
    return next(iter(found.values()))
