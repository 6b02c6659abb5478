"""The JSON files that describe the user's photographs and clips."""

import codecs
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import AfterValidator, TypeAdapter, ValidationError

from ...core import limits
from ...core.errors import InputError, RowError, first_fault

T = TypeVar("T")
LONGEST_PHRASE = 300


def one_line(text: str) -> str:
    """Words that go into an instruction cannot start a line of their own there."""
    line = " ".join(text.split())
    if not 0 < len(line) <= LONGEST_PHRASE:
        raise ValueError(f"needs 1 to {LONGEST_PHRASE} characters")
    return line


Phrase = Annotated[str, AfterValidator(one_line)]


def users_phrase(text: str, what: str) -> str:
    try:
        return one_line(text)
    except ValueError as error:
        raise RowError("bad_phrase", f"has a {what} that {error}; rewrite it") from None


def json_file(name: str | Path, what: str) -> tuple[Path, int]:
    """With the time of its last change, which keeps an edited file out of caches."""
    path = Path(name).expanduser()
    if path.suffix.lower() in (".p", ".pkl", ".pickle"):
        raise InputError(f"{path} is a pickle, which can run code when read. Convert it to JSON.")
    if not path.is_file():
        raise InputError(f"{path} is not a file. Name {what}.")
    if path.stat().st_size > limits.JSON_DOCUMENT_BYTES:
        raise InputError(f"{path} is larger than 2 GiB. Split it.")
    return path, path.stat().st_mtime_ns


def read_document(path: Path, form: TypeAdapter[T], what: str) -> T:
    try:
        return form.validate_json(path.read_bytes().removeprefix(codecs.BOM_UTF8))
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). Name {what}.") from None
    except ValidationError as error:
        raise InputError(f"{path}: {first_fault(error)}. Name {what}.") from None
