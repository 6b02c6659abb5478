"""Read tool lists: a user's own, the starter list, and O*NET's Tools Used."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from ...core.errors import InputError, RowError, excerpt
from ...core.hashing import file_digest
from ...core.spelling import loose
from ...schemas.tool_use.names import LONGEST_NAME, singular_name, tidy_name, tool_key
from ...schemas.tool_use.recipe import STARTER
from ..formats.delimited import open_delimited
from ..formats.files import absolute, find_files, open_file
from ..formats.grid import readable_rows
from ..formats.table import ReadOptions, Row, Table, column_key, text_lines
from ..sources.free_answers import read_number
from ..sources.values import as_text, structured
from .bank import Tool

LIBRARY_FOLDER = Path(__file__).with_name("library")
ONET = "O*NET"

_ENCODING = "utf-8-sig"
_COLUMNS = {
    "name": ("name", "tool", "toolname", "tools", "names", "toolnames"),
    "trade": ("trade", "trades", "domain", "occupation", "category"),
    "segment": ("segment", "unspsc", "unspscsegment", "unspsccode", "segmentcode", "commoditycode"),
    "synonyms": ("synonyms", "synonym", "aliases", "alias", "othernames"),
}
_ONET_COLUMNS = {
    "name": ("example", "t2example"),
    "trade": ("title", "onetsoccode"),
    "segment": ("commoditycode",),
}
_KNOWN = {key for roles in (_COLUMNS, _ONET_COLUMNS) for keys in roles.values() for key in keys}
_OPTIONS = ReadOptions(_ENCODING, None, None, lambda name: column_key(name) in _KNOWN)
_GROUPED = re.compile(r"\d\d(?:[ ,.]\d{3}){2}")
_BULLET = re.compile(r"^(?:[-*\u2022]|\d+[.)])\s+")


@cache
def segment_titles() -> dict[str, str]:
    with (LIBRARY_FOLDER / "segments.csv").open(encoding=_ENCODING) as file:
        return {row["segment"]: row["title"] for row in csv.DictReader(file)}


@dataclass
class Lists:
    tools: list[Tool] = field(default_factory=list)
    inputs: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def read(self, written: str, base: Path) -> None:
        found: list[Tool] = []
        for table in _tables(written, base):
            tools = list(_tools(table, self.notes))
            if tools:
                self.inputs[table.name] = file_digest(table.path)
            found += tools
        if not found:
            raise InputError(
                f"{written} lists no tools. Give a table with a column headed `name`, a .txt "
                "file with a tool on each line, or O*NET's Tools Used."
            )
        # A short name that two rows give as a synonym, such as `saw`, is neither's.
        pairs = {(tool_key(tool.name), tool_key(name)) for tool in found for name in tool.synonyms}
        claims = Counter(synonym for _, synonym in pairs)
        for tool in found:
            tool.synonyms = [name for name in tool.synonyms if claims[tool_key(name)] == 1]
            tool.classed = written == STARTER
        self.tools += sorted(found, key=lambda tool: (not tool.synonyms, tool.name))


def _tables(written: str, base: Path) -> Iterator[Table]:
    if written == STARTER:
        yield open_file(LIBRARY_FOLDER / "tools.csv", STARTER + ".csv", _OPTIONS)
        return
    path = absolute(base, written)
    if path.suffix.lower() == ".txt" and path.is_file():
        yield _text_table(path)
        return
    files = find_files(written, base)
    for path in files.data:
        yield open_file(path, files.name(path), _OPTIONS)


def _text_table(path: Path) -> Table:
    """O*NET's text files have tabs. Any other has a tool on each line."""
    lines = [line.strip() for line in text_lines(path, path.name, _ENCODING)]
    if any("\t" in line for line in lines):
        return open_delimited(path, path.name, _OPTIONS)
    rows = [
        Row(f"line {number}", {"name": _BULLET.sub("", line)})
        for number, line in enumerate(lines, 1)
        if line and line[0] != "#" and line[-1] != ":" and column_key(line) not in _COLUMNS["name"]
    ]
    return Table(path.name, path, lambda: iter(rows))


def _tools(table: Table, notes: list[str]) -> Iterator[Tool]:
    unused: set[str] = set()
    for row in readable_rows(table, notes):
        cells = {column_key(column): value for column, value in row.fields.items()}
        is_onet = "commoditycode" in cells and cells.keys().isdisjoint(_COLUMNS["name"])
        roles = _ONET_COLUMNS if is_onet else _COLUMNS
        if table.columns and cells.keys().isdisjoint(roles["name"]):
            # O*NET's UNSPSC Reference lies beside its tools, and adds nothing to their codes.
            notes += [] if is_onet else [f"{table.name} has no column `name` and was not read"]
            return
        unused |= {
            column for column in row.fields if not is_onet and column_key(column) not in _KNOWN
        }
        values = {
            role: next((cells[key] for key in keys if key in cells), None)
            for role, keys in roles.items()
        }
        try:
            yield _onet_tool(values) if is_onet else _listed_tool(values, table.name)
        except RowError as error:
            raise InputError(f"{table.name}, {row.place}: {error.detail}.") from None
    if unused:
        notes.append(f"{table.name}: these columns are not used: {', '.join(sorted(unused)[:20])}")


def _onet_tool(values: Mapping[str, Any]) -> Tool:
    name = singular_name(tidy_name(as_text(values["name"], "the example") or ""))
    if not tool_key(name):
        raise RowError("bad_value", "the example is empty; fill it in or delete the row")
    trade = as_text(values["trade"], "the occupation")
    segment = _segment(values["segment"])
    return Tool(name=name, trades=[trade] if trade else [], segment=segment, origin=ONET)


def _listed_tool(values: Mapping[str, Any], file: str) -> Tool:
    return Tool(
        name=checked_name(values["name"]),
        synonyms=[checked_name(name) for name in _parts(values["synonyms"], "[;,|\n]")],
        trades=_parts(values["trade"], "[;|\n]"),
        segment=_segment(values["segment"]),
        origin=STARTER if file == STARTER + ".csv" else file,
    )


def checked_name(value: Any) -> str:
    name = as_text(value, "the name") or ""
    if not tool_key(name):
        raise RowError("bad_value", "a tool has no name; fill it in or delete it")
    if re.search("[,;\n]", name) or len(name) > LONGEST_NAME:
        remedy = f"name one tool, with no comma and up to {LONGEST_NAME} characters"
        raise RowError("bad_value", f"{excerpt(name)} is not one name; {remedy}")
    return tidy_name(name)


def _parts(value: Any, separators: str) -> list[str]:
    listed = structured(value)
    texts = (as_text(part, "a name") for part in (listed if isinstance(listed, list) else [value]))
    return [p.strip() for text in texts for p in re.split(separators, text or "") if p.strip()]


def _segment(value: Any) -> str | None:
    """From a segment's code or title, or from any longer UNSPSC code."""
    text = loose(as_text(value, "the segment") or "")
    if text in ("", "-", "n/a", "nan"):
        return None
    codes = {loose(title): code for code, title in segment_titles().items()}
    # A spreadsheet may have written the code as 27,111,508 or 2.71E+07.
    digits = re.sub(r"[ ,.]", "", text) if _GROUPED.fullmatch(text) else read_number(text, None)
    if re.fullmatch(r"[1-9]\d(?:\d\d){0,3}", digits or ""):
        return str(digits)[:2]
    if text not in codes:
        raise RowError(
            "bad_value",
            f"{excerpt(text)} is no UNSPSC segment; give a code such as 27, or leave it empty",
        )
    return codes[text]
