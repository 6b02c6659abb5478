"""What every format is read into."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

from ...core import limits
from ...core.errors import InputError
from .encoding import text_encoding, undecodable

# The field that says under which key of an object a row's list stood.
KEY = "_key"
# In place of a key, it means each key that has a list of records.
EVERY_KEY = "*"


@dataclass(slots=True)
class Row:
    """One record, or with `problem` the raw text of one that could not be parsed."""

    place: str
    fields: dict[str, Any]
    problem: str | None = None
    # The lists and joined records whose fields it has, and through which they may be named.
    prefixes: tuple[str, ...] = ()

    @classmethod
    def unreadable(cls, place: str, raw: object, problem: str) -> "Row":
        return cls(place, {"raw": raw}, problem)


@dataclass(frozen=True)
class Table:
    """The rows of one file, which can be streamed more than once."""

    name: str
    path: Path
    rows: Callable[[], Iterator[Row]]
    # None where the format has no header, so that only the rows can tell.
    columns: list[str] | None = None
    notes: list[str] = field(default_factory=list)
    # The keys of a source that say how the file was found to be written.
    settings: dict[str, Any] = field(default_factory=dict)
    # The task, where a document states it once beside its list of records.
    instruction: str | None = None

    def rows_between(self, start: int, stop: int | None) -> Iterator[Row]:
        if isinstance(self.rows, SeekingRows):
            return islice(self.rows.rows_from(start), None if stop is None else stop - start)
        return islice(self.rows(), start, stop)


@dataclass(frozen=True)
class SeekingRows:
    """A table's `rows`, where the format can start at any row."""

    rows_from: Callable[[int], Iterator[Row]]

    def __call__(self) -> Iterator[Row]:
        return self.rows_from(0)


@dataclass(frozen=True)
class ReadOptions:
    # None leaves it to the file.
    encoding: str | None
    sheet: str | None
    records: str | None
    # Tells a header from the title lines above it.
    is_column: Callable[[str], bool]
    # Whether a grid has a header. None leaves it to the file.
    header: bool | None = True
    # Tells the lists of a JSON document that hold items from the others.
    is_question: Callable[[str], bool] = lambda name: False
    # The key of the column of embeddings, whose cells may come as an `array` in place of a list.
    vectors: str | None = None


class SourceFormat:
    """For a plug-in. Its rows get their roles from their columns, as those of any file do."""

    # The suffix of its files, without the dot.
    name: ClassVar[str]

    def rows(self, path: Path) -> Iterable[Mapping[str, Any]]:
        raise NotImplementedError

    def __call__(self, path: Path, name: str, options: ReadOptions) -> Table:
        def rows() -> Iterator[Row]:
            return (Row(f"record {at}", dict(own)) for at, own in enumerate(self.rows(path), 1))

        return Table(name, path, rows)


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """`Question ID`, `question_id` and `questionId` are one column name."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold()) or name


def text_lines(path: Path, name: str, encoding: str | None) -> Iterator[str]:
    encoding = encoding or text_encoding(path, name, None)[0]
    try:
        with path.open(encoding=encoding) as file:
            lines = iter(partial(file.readline, limits.LINE_CHARACTERS + 1), "")
            for number, line in enumerate(lines, 1):
                if len(line) > limits.LINE_CHARACTERS:
                    raise InputError(f"{name}, line {number}: longer than 256 MiB. Split it.")
                yield line
    except UnicodeError:
        raise undecodable(name, encoding) from None
