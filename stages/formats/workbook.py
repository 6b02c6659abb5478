"""Excel workbooks."""

import warnings
import zipfile
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

from ...schemas import limits
from ...schemas.errors import InputError, MissingSettingError, suggestion
from .grid import HEADER_SEARCH_ROWS, Cells, column_names, find_header, header_score, named_rows
from .table import ReadOptions, Table


def open_workbook(path: Path, name: str, options: ReadOptions) -> Table:
    book, has_pictures = _load(path, name)
    if options.sheet is not None and options.sheet not in book.sheetnames:
        hint = suggestion(options.sheet, book.sheetnames)
        raise InputError(f"{name}: no sheet named '{options.sheet}'. {hint}")
    sheets = [book[options.sheet]] if options.sheet else book.worksheets
    grids = {sheet.title: grid for sheet in sheets if (grid := _grid(sheet, name))}
    if not grids:
        return Table(name, path, lambda: iter(()), [])
    starts = {
        title: find_header(grid[:HEADER_SEARCH_ROWS], options.is_column)
        for title, grid in grids.items()
    }
    scores = {
        title: header_score(grids[title][starts[title]], options.is_column) for title in grids
    }
    if len(tables := [title for title in grids if scores[title][0] > 1]) > 1:
        raise MissingSettingError(
            f"{name}: several sheets hold items ({', '.join(tables)}). "
            "Name one in `sheet`, with a source for each."
        )
    title = max(scores, key=lambda title: scores[title])
    grid, start = grids[title], starts[title]
    columns = column_names(grid[start], name)
    body = [(f"row {number}", cells) for number, cells in enumerate(grid, 1)][start + 1 :]
    notes = [f"{name}: pictures placed in cells are not read; give their paths in a column"]
    return Table(name, path, lambda: named_rows(columns, body), columns, notes * has_pictures)


def _load(path: Path, name: str) -> tuple[Any, bool]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            has_pictures = any(member.startswith("xl/media/") for member in archive.namelist())
        if size <= limits.WORKBOOK_BYTES:
            with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
                return openpyxl.load_workbook(file, data_only=True), has_pictures
    except Exception as error:  # openpyxl passes on whatever a damaged part raises
        raise InputError(
            f"{name}: not a readable workbook ({error}). Save it again as .xlsx, with no password."
        ) from None
    raise InputError(f"{name}: unpacks to more than 512 MiB. Save it as CSV.")


def _grid(sheet: Any, name: str) -> list[Cells]:
    if sheet.max_row * sheet.max_column > limits.WORKBOOK_CELLS:
        raise InputError(
            f"{name}: sheet '{sheet.title}' spans more than 20 million cells. Save it as CSV."
        )
    grid = [[_shown(cell) for cell in row] for row in sheet.iter_rows(min_row=1, min_col=1)]
    # A label merged down a column belongs to each of its rows.
    for merged in sheet.merged_cells.ranges:
        for row in grid[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = grid[merged.min_row - 1][merged.min_col - 1]
    return list(grid)


def _shown(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, date | time | timedelta):
        return str(value)
    if type(value) in (int, float) and cell.number_format.endswith("%"):
        return f"{value * 100:.12g}%"
    return value
