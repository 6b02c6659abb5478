"""An item's options, from a list, a mapping or several columns."""

import re
from typing import Any

from ...core import limits
from ...core.errors import RowError, excerpt
from ...schemas.item import LETTERS
from .values import as_text, structured

_LABELLED = re.compile(r"(?:\(([A-Za-z])\)\s*|([A-Za-z])(?:\)\s*|[.:]\s+))(\S.*)", re.DOTALL)


def read_choices(value: Any) -> tuple[list[str] | None, list[str]]:
    """The options in order, and the labels that the source gave them, if any."""
    entries, labels = _entries(structured(value))
    options = [as_text(entry, "an option") for entry in entries]
    while options and options[-1] is None:
        options.pop()
    if not options:
        return None, []
    if len(options) > limits.CHOICES:
        raise RowError("bad_choices", f"{len(options)} options, but letters end at Z; keep 26")
    if None in options:
        raise RowError("bad_choices", f"option {LETTERS[options.index(None)]} is empty; fill it")
    if len(options) == 1:
        raise RowError(
            "bad_choices",
            f"only one option, {excerpt(options[0])}; if one cell holds them all, "
            "set `choices: {field: NAME, split: SEPARATOR}`",
        )
    return _without_letters([str(option) for option in options]), labels[: len(options)]


def _entries(value: Any) -> tuple[list[Any], list[str]]:
    if isinstance(value, str):
        return value.split("|") if "|" in value else value.strip().splitlines(), []
    if isinstance(value, dict) and isinstance(value.get("text"), list):
        labels = value.get("label")
        return value["text"], list(map(str, labels)) if isinstance(labels, list) else []
    if isinstance(value, dict):
        keys = list(value)
        # Key order is an accident of the file when the keys are letters or numbers.
        if all(len(str(key)) == 1 or str(key).isdecimal() for key in keys):
            keys.sort(key=lambda key: (len(str(key)), str(key).upper()))
        return [value[key] for key in keys], list(map(str, keys))
    if not isinstance(value, list):
        return [value], []
    if value and all(isinstance(entry, dict) and "text" in entry for entry in value):
        labelled = all("label" in entry for entry in value)
        return [entry["text"] for entry in value], [str(e["label"]) for e in value if labelled]
    return value, []


def split_letter(text: str) -> tuple[str, str] | None:
    """`B. a cat` as its letter and its text."""
    match = _LABELLED.fullmatch(text)
    return ((match[1] or match[2]).upper(), match[3]) if match else None


def _without_letters(options: list[str]) -> list[str]:
    """Remove the letters only if they run A, B, C, so that `E. coli` stays whole."""
    parts = [part for option in options if (part := split_letter(option))]
    if tuple(letter for letter, _ in parts) == LETTERS[: len(options)]:
        return [text for _, text in parts]
    return options
