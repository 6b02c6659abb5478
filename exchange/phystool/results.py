"""PhysTool-Bench's result files, which hold a list for recognition and a string for planning."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, cast

from ...core.errors import InputError, RowError, excerpt
from ...evaluator.tool_use.names import Task, split_names
from ...schemas.tool_use.key import scene_name
from ...stages.formats.grid import readable_rows
from ...stages.formats.table import Row, Table
from ...stages.results.read import OpenedFile, RowReader
from ...stages.results.records import Record, label, response_text
from ...stages.sources.values import structured
from .files import exported_places, row_scene

PREDICTED = "identified_tools"
MOST_NAMES = 10_000

_FILE_NAMES: dict[str, Task] = {"all_tools_identified": "recognition", "task_ii": "planning"}


def predicted(table: Table, row: Row) -> str | list[str] | None:
    value = row.fields.get(PREDICTED)
    # A sheet can hold a list only as text. In JSON, such text is what the model wrote.
    if table.columns is not None and isinstance(listed := structured(value), list):
        value = listed
    texts = value if isinstance(value, list) else [] if value is None else [value]
    if not all(isinstance(text, str) for text in texts):
        remedy = "write a list of names, one string, or null"
        raise RowError("bad_value", f"`{PREDICTED}` is {excerpt(value)}; {remedy}")
    if len(texts) + sum(text.count(",") for text in texts) > MOST_NAMES:
        raise RowError("too_large", f"`{PREDICTED}` has over {MOST_NAMES:,} names; shorten it")
    return value


def predicted_names(value: str | list[str] | None, task: Task) -> list[str]:
    if isinstance(value, list) and task == "recognition":
        return value
    return split_names(", ".join(value) if isinstance(value, list) else value or "")


def task_of(table: Table, rows: Sequence[Row], given: Task | None = None) -> Task:
    """By what the rows hold; if they are all empty, by the file's name and then its fields.

    `given` decides only what the rows leave open.
    """
    places: dict[Task, str] = {}
    empty: set[Task] = set()
    for row in rows:
        try:
            value = predicted(table, row)
        except RowError as error:
            raise InputError(f"{table.name}, {row.place}: {error.detail}.") from None
        kind: Task = "recognition" if isinstance(value, list) else "planning"
        if value:
            places.setdefault(kind, row.place)
        elif value is not None:
            empty.add(kind)
    if given and len(places) != 1:
        return given
    if len(places) > 1:
        raise InputError(
            f"{table.name}: `{PREDICTED}` is a list in {places['recognition']} and a string in "
            f"{places['planning']}. Keep one task in a file, or name it with --task."
        )
    named = {task for start, task in _FILE_NAMES.items() if table.path.name.startswith(start)}
    instructed: set[Task] = {"planning" for row in rows if "task_instruct" in row.fields}
    for evidence in (set(places), named, empty, instructed):
        if len(evidence) == 1:
            return evidence.pop()
    raise InputError(
        f"{table.name}: no row has a prediction that shows the task. "
        "Give --task planning or --task recognition."
    )


def result_scene(fields: Mapping[str, Any], task: Task, known: Collection[str]) -> str:
    """In recognition a row has no slot, and its `id` may also be ID_SLOT."""
    own = label(fields.get("id"), "`id`")
    if task == "planning" or own is None:
        return row_scene(fields)
    spelled_out = "_slot_".join(own.rsplit("_", 1))
    return spelled_out if own not in known and spelled_out in known else own


def items_by_scene(ledger: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    return {scene_name(*place): item for item, place in exported_places(ledger).items()}


def result_records(
    table: Table, row: Row, task: Task, items: Mapping[str, str]
) -> Iterator[Record]:
    value, name = predicted(table, row), result_scene(row.fields, task, items)
    text = json.dumps(value) if isinstance(value, list) else response_text(value)
    model = label(row.fields.get("model_used"), "the model") or table.path.stem
    yield Record(row.place, model, text, id=items.get(name), source_id=name)


def row_reader(own: OpenedFile) -> RowReader | None:
    if PREDICTED not in own.columns or own.wanted != "response":
        return None
    reader, table = own.reader, own.table
    task = task_of(table, list(readable_rows(table, [])), cast(Task | None, reader.task))
    reader.settle_task(own.file.name, task)
    items = items_by_scene(reader.index.rows.values())
    return lambda row: result_records(table, row, task, items), reader.source
