"""Long and wide tables, VLMEvalKit's sheets among them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from ...core.errors import RowError
from ...evaluator.portable import stop_of
from ..formats.table import Row, column_key
from .records import NotResultsError, Record, Wanted, label, read_score, read_size, response_text

# The earlier name wins.
_NAMES = {
    "id": "id itemid questionid qid sampleid uid idx index item",
    "source_id": "sourceid",
    "source": "source benchmark dataset",
    "model": "model modelname modelid system",
    "response": "response rawresponse prediction reply modeloutput output completion pred",
    "score": "score hit correct iscorrect accuracy acc",
    "content_hash": "contenthash",
    "picture_size": "picturesize",
    "family": "family modelfamily",
    "stop": "stop finishreason stopreason status",
    "error": "error",
    "answer": "answer target groundtruth gt",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_ABOUT_THE_ITEM = re.compile(
    r"question|prompt|choices|options|answer(s|type)|hint|(l2)?category|dimension|group|split"
    r"|subject|level|weight|images?|imagepath|(row)?(mean|average|avg|total|sum)|column\d+|unnamed\d+"
)


def is_column(name: str) -> bool:
    return column_key(name) in _ROLES


@lru_cache(maxsize=64)
def roles_of(columns: tuple[str, ...]) -> dict[str, str]:
    keys = {column_key(column): column for column in columns}
    return {role: keys[name] for name, role in reversed(_ROLES.items()) if name in keys}


def is_vlmevalkit(columns: Sequence[str]) -> bool:
    return {"index", "prediction"} <= set(map(column_key, columns))


class Layout:
    """Reads rows in the layout that the first of them show."""

    def __init__(
        self, name: str, head: Sequence[Row], wanted: Wanted, model: str, notes: list[str]
    ) -> None:
        self._wanted, self._model = wanted, model
        columns = tuple(dict.fromkeys(column for row in head for column in row.fields))
        roles, self._checked = roles_of(columns), is_vlmevalkit(columns)
        has_id = "id" in roles or "source_id" in roles
        long = "response" in roles or "score" in roles
        self._wide: list[str] = []
        if not long and has_id != ("model" in roles):
            self._wide = self._value_columns(name, columns, head, notes)
        if not self._wide and not (has_id and wanted in roles):
            found = ", ".join(columns[:12]) or "no rows"
            hint = " `benchloom score --out` turns replies into scores."
            raise NotResultsError(
                f"{name}: needs the columns `id` and `{wanted}`, with `model` if there are "
                f"several; or `id` and a column of {wanted}s for each model. It has {found}."
                + (hint if wanted == "score" and "response" in roles else "")
            )
        self._needs_model = "model" in roles

    def _value_columns(
        self, name: str, columns: Sequence[str], head: Sequence[Row], notes: list[str]
    ) -> list[str]:
        others = [
            column
            for column in columns
            if not is_column(column) and not _ABOUT_THE_ITEM.fullmatch(column_key(column))
        ]
        kept = [c for c in others if self._wanted == "response" or _mostly_scores(c, head)]
        if kept and (skipped := [column for column in others if column not in kept]):
            notes.append(f"{name}: not scores from 0 to 1, so left out: {', '.join(skipped[:20])}")
        return kept

    def records(self, row: Row) -> Iterator[Record]:
        fields = row.fields
        roles = roles_of(tuple(fields))
        cells = {role: fields[column] for role, column in roles.items()}
        model = label(cells.get("model"), "the model")
        if self._needs_model and not model:
            raise RowError("bad_value", "the model is empty; fill it in")
        record = Record(row.place, model or self._model, None)
        for role in ("id", "source_id", "source", "content_hash", "family"):
            if role in cells:
                setattr(record, role, label(cells[role], role))
        if not (record.id or record.source_id or (self._wide and model)):
            raise RowError("bad_value", "the id is empty; fill it in")
        for column in self._wide:
            if (cell := fields.get(column)) is not None:
                own = Record(row.place, model or column, self._value(cell), source=record.source)
                own.id, own.source_id = (column, None) if model else (record.id, record.source_id)
                own.content_hash, own.family = record.content_hash, record.family
                yield own
        if not self._wide:
            yield self._completed(record, cells)

    def _completed(self, record: Record, cells: dict[str, Any]) -> Record:
        if self._wanted not in cells and "error" not in cells:
            raise RowError("bad_value", f"there is no `{self._wanted}`; add it or remove the row")
        record.value = self._value(cells.get(self._wanted))
        said = cells.get("response")
        record.stop = stop_of(said if isinstance(said, str) else "", str(cells.get("stop") or ""))
        record.picture_size = read_size(cells.get("picture_size"))
        if self._wanted == "response" and not record.value and cells.get("error"):
            record.stop, record.value = "error", response_text(cells["error"])
        if self._checked:
            with suppress(RowError):
                record.target = label(cells.get("answer"), "the answer")
        return record

    def _value(self, cell: Any) -> Any:
        return response_text(cell) if self._wanted == "response" else read_score(cell)


def _mostly_scores(column: str, rows: Sequence[Row]) -> bool:
    """A model's column with a slip in it is an error, and a column of something else is not."""
    kinds: Counter[str] = Counter()
    for row in rows:
        try:
            kinds["empty" if read_score(row.fields.get(column)) is None else "score"] += 1
        except RowError:
            kinds["other"] += 1
    return kinds["score"] >= 9 * kinds["other"]
