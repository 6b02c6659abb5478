"""An outside ranking of models, such as people's."""

from collections.abc import Sequence
from pathlib import Path

from ...core.errors import InputError, RowError, excerpt
from ..formats.files import find_files, open_file
from ..formats.grid import readable_rows
from ..formats.table import ReadOptions, column_key
from ..sources.free_answers import read_number
from ..sources.values import as_text

_MODELS = ("model", "modelname", "name")
_VALUES = ("score", "rating", "elo", "rank", "ranking", "position")
_FEWEST_MODELS = 3


def read_reference(path: Path, models: Sequence[str], notes: list[str]) -> dict[str, float]:
    """A higher value is better."""
    if not path.is_file():
        raise InputError(f"--reference {path}: no such file.")
    options = ReadOptions("utf-8-sig", None, None, lambda n: column_key(n) in _MODELS + _VALUES)
    table = open_file(find_files(str(path), Path.cwd()).data[0], str(path), options)
    values: dict[str, float] = {}
    for row in readable_rows(table, []):
        try:
            name, value = _entry({column_key(k): v for k, v in row.fields.items()})
            if values.setdefault(name, value) != value:
                raise RowError("bad_value", f"{name} is listed twice; keep one")
        except RowError as error:
            raise InputError(f"{path}, {row.place}: {error.detail}.") from None
    by_key = {column_key(name): value for name, value in values.items()}
    shared = {
        model: values.get(model, by_key[column_key(model)])
        for model in models
        if column_key(model) in by_key
    }
    if len(shared) < _FEWEST_MODELS:
        raise InputError(
            f"{path}: ranks {len(shared)} of the models in the results, and three are needed. "
            f"Spell the names as the results do, such as {excerpt(models[0])}."
        )
    if unranked := [model for model in models if model not in shared]:
        notes.append(f"{path} does not rank {', '.join(unranked)}")
    return shared


def _entry(cells: dict[str, object]) -> tuple[str, float]:
    naming = next((key for key in _MODELS if key in cells), None)
    others = [key for key in cells if key != naming]
    column = next((key for key in _VALUES if key in cells), others[0] if len(others) == 1 else None)
    if naming is None or column is None:
        raise RowError("missing_field", "needs the columns `model`, and `score` or `rank`")
    name, written = as_text(cells[naming], "the model"), as_text(cells[column], column) or ""
    digits = written.removesuffix("%").strip()
    plain = read_number(digits, None)
    readings = (
        {plain} if plain else {read_number(digits, mark) for mark in ("point", "comma")} - {None}
    )
    if len(readings) > 1:
        remedy = "write it with a decimal point and no thousands separator"
        raise RowError("bad_value", f"{excerpt(written)} could be read in two ways; {remedy}")
    if (number := next(iter(readings), None)) is None or not name:
        raise RowError(
            "bad_value",
            f"needs a model and a number, and has {excerpt(name)} and {excerpt(written)}",
        )
    return name, float(number) * (-1 if "rank" in column or column == "position" else 1)
