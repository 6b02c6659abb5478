"""Failures that users can act on. Commands print these without a traceback."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import TypeVar

from pydantic import ValidationError


class BenchloomError(Exception):
    """A check failed or a run stopped early. Running it again resumes it."""

    exit_code = 1


class InputError(BenchloomError):
    """Wrong usage, or input that cannot be used."""

    exit_code = 2


class MissingSettingError(InputError):
    """The files are sound, but the recipe has to say how to read them."""


class RowError(Exception):
    """One row is unusable. It goes to the ledger with this reason and the build goes on."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of an error message: the nearest known name, or else all of them."""
    names = list(known)
    if nearest := get_close_matches(word.casefold(), names, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(names[:40])}."


def excerpt(value: object, limit: int = 60) -> str:
    """A value from a user's file, short and escaped enough for a one-line message."""
    try:
        text = repr(value[: limit + 1] if isinstance(value, str | bytes) else value)
    except RecursionError:
        return "a deeply nested value"
    return text if len(text) <= limit else text[: limit - 3] + "..."


def stopped_by(error: OSError | MemoryError | KeyboardInterrupt) -> BenchloomError:
    if isinstance(error, MemoryError):
        return BenchloomError(
            "out of memory. Use fewer workers, split the largest source or find more memory, and "
            "run the command again; finished work is kept."
        )
    if isinstance(error, KeyboardInterrupt):
        return BenchloomError("interrupted. Run the same command again to resume.")
    return BenchloomError(f"{error}. Fix that and run the command again; finished work is kept.")


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))
    return f"{place}{': ' if place else ''}{fault['msg'].removeprefix('Value error, ')}"


T = TypeVar("T", bound=str)


def one_of(written: str | None, known: Sequence[T], option: str) -> T | None:
    if written is not None and written.lower() not in known:
        raise InputError(f"{option} {written}: unknown. {suggestion(written, known)}")
    return next((name for name in known if name == (written or "").lower()), None)


def require_format(stored: object, newest: int, what: str) -> None:
    """Of a part of a file, whose name the caller puts before the message."""
    written = stored.get("format") if isinstance(stored, dict) else None
    if isinstance(written, int) and written > newest:
        raise InputError(
            f"has {what} format {written}, and this version of Benchloom reads format {newest}. "
            "Upgrade Benchloom."
        )
