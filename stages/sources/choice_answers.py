"""An item's options, and which of them an answer means."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Any

from ...core import limits
from ...core.errors import MissingSettingError, RowError, excerpt
from ...core.spelling import loose
from ...schemas.item import LETTERS
from .free_answers import read_number
from .listed_options import LABEL_WORDS, Listing, listed_options
from .takes import option_field
from .values import as_text, structured

_LABELLED = re.compile(r"(?:\(([A-Za-z])\)\s*|([A-Za-z])(?: ?\)\s*|[.:]\s+))(\S.*)", re.DOTALL)
_LETTER = re.compile(r"(?:option |answer:? )?[(\[]?([a-z])[)\]]?[.:]?")
_WORDED = re.compile(rf"{LABEL_WORDS} ([A-Z]|\d\d?)(?:[.:]\s*(.*))?", re.DOTALL)
_LETTER_JOINTS = re.compile(r"[\s,;/&+()\[\]'\"\u3001]|\band\b")
_SETTING = "set the source's `answer_format` to"
# One reading wins when it has this many times the other's evidence; the rest are bad rows.
_DOMINANCE = 10
_KEYS_COMPARED = 1000


def read_choices(value: Any, absent: Container[str] = ()) -> tuple[list[str] | None, list[str]]:
    """The options in order, and the labels that the source gave them, if any."""
    entries, labels = _entries(structured(value))
    options = [as_text(entry, "an option") for entry in entries]
    while options and (options[-1] is None or options[-1] in absent):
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
        lines = value.strip().splitlines()
        # One line may hold them all, and a prompt has its question above them.
        if (listing := listed_options(value)) and (
            len(lines) != len(listing.options)
            if listing.is_plain
            else len(lines) == 1 and "|" not in value
        ):
            return listing.options, listing.labels if listing.labels[0] == "1" else []
        return value.split("|") if "|" in value else lines, []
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
    if value and all(isinstance(entry, dict) for entry in value):
        labelled = all("label" in entry for entry in value)
        return list(map(option_field, value)), [str(e["label"]) for e in value if labelled]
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


@dataclass(slots=True)
class Readings:
    """The option that an answer picks under each format that it fits."""

    written: str
    options: Sequence[str]
    positions: dict[str, int]
    integer: int | None
    # Stored as a number although the options are stored as text.
    typed_apart: bool


def readings(
    written: str, options: Sequence[str], labels: Sequence[str], typed_apart: bool = False
) -> Readings:
    number = read_number(written, None)
    integer = int(number) if number and re.fullmatch(r"-?\d{1,9}", number) else None
    found = {
        "letter": _by_label(written, options, labels),
        "text": _by_text(written, options),
        "index0": integer,
        "index1": None if integer is None else integer - 1,
    }
    fitting = {form: at for form, at in found.items() if at is not None and 0 <= at < len(options)}
    return Readings(
        written, options, fitting, None if labels and "letter" in fitting else integer, typed_apart
    )


def _by_label(written: str, options: Sequence[str], labels: Sequence[str]) -> int | None:
    if written in labels:
        return labels.index(written)
    written = unicodedata.normalize("NFKC", written)
    if (worded := _WORDED.fullmatch(written)) and worded[1] in (labels or LETTERS[: len(options)]):
        at = (labels or LETTERS).index(worded[1])
        return at if not worded[2] or loose(worded[2]) == loose(options[at]) else None
    letter = None
    if match := _LETTER.fullmatch(written.lower()):
        letter = match[1].upper()
    elif part := split_letter(written):
        letter = part[0]
    names = [label.upper() for label in labels]
    names = names if names and set(names) <= set(LETTERS) else list(LETTERS[: len(options)])
    if letter not in names:
        return None
    position = names.index(letter)
    return position if match or (part and loose(part[1]) == loose(options[position])) else None


def _by_text(written: str, options: Sequence[str]) -> int | None:
    if written in options:
        return options.index(written)
    for spelling in (loose, lambda text: read_number(text, None)):
        wanted = spelling(written)
        matches = [at for at, option in enumerate(options) if wanted and spelling(option) == wanted]
        if len({options[at] for at in matches}) == 1:
            return matches[0]
    return None


def several_letters(written: str) -> list[str]:
    """Of a key such as "AC" or "A, C". Letters that are out of order are a ranking."""
    letters = list(_LETTER_JOINTS.sub("", unicodedata.normalize("NFKC", written[:200])))
    are_letters = set(letters) <= set(LETTERS) and letters == sorted(set(letters))
    return letters if are_letters and len(letters) > 1 else []


def names_options(key: Any, listing: Listing) -> bool:
    """Whether a key shows that what its question lists are options."""
    if isinstance(key, list):
        return all(names_options(str(own), listing) for own in key)
    found = readings(key, listing.options, listing.labels).positions
    if found.keys() & {"letter", "text"} or (listing.is_plain and found):
        return True
    # A letter past the last option is a bad key, which must not pass for a free answer.
    mistaken = listing.is_plain and (_LETTER.fullmatch(key.lower()) or split_letter(key))
    letters = several_letters(key)
    return bool(mistaken or (letters and letters[-1] in LETTERS[: len(listing.options)]))


def infer_formats(column: Sequence[Readings], where: str, notes: list[str]) -> list[str]:
    """The formats to try on each answer of a column, in order."""
    numeric = [row for row in column if row.integer is not None]
    words = Counter(
        next(iter(row.positions))
        for row in column
        if row.integer is None and len(row.positions) == 1
    )
    order = ["text", "letter"] if words["text"] > words["letter"] else ["letter", "text"]
    if words["text"] == words["letter"] and (torn := _torn(column)):
        raise MissingSettingError(
            f"{where}: answer {excerpt(torn.written)} is one option's letter and another's text; "
            f"{_SETTING} letter or text."
        )
    if not numeric:
        return order
    fits = Counter(form for row in numeric for form in row.positions)
    as_index = max(fits["index0"], fits["index1"])
    mostly_numeric = 2 * len(numeric) >= len(column)
    if fits["text"] >= as_index:
        if mostly_numeric and as_index == len(numeric):
            _doubt_text(numeric, where, notes)
        return order
    if not mostly_numeric and fits["text"]:
        return order
    if 10 * fits["text"] >= 8 * len(numeric):
        raise MissingSettingError(
            f"{where}: most answers are an option's text, but more fit as its position; "
            f"{_SETTING} text, index0 or index1."
        )
    zeros = sum(row.integer == 0 for row in numeric)
    lasts = sum(row.integer == len(row.options) for row in numeric)
    if zeros > _DOMINANCE * lasts or lasts > _DOMINANCE * zeros:
        return ["index0" if zeros > lasts else "index1", *order]
    if not mostly_numeric:
        return order
    raise MissingSettingError(
        f"{where}: the answers are option numbers, but it is ambiguous whether they are 0-based "
        f"or 1-based ({zeros} are 0, and {lasts} equal the number of options); "
        f"{_SETTING} index0 or index1."
    )


def _torn(column: Sequence[Readings]) -> Readings | None:
    for row in column:
        letter, text = row.positions.get("letter"), row.positions.get("text")
        if letter is not None and text is not None and letter != text:
            return row
    return None


def _doubt_text(numeric: Sequence[Readings], where: str, notes: list[str]) -> None:
    """Every answer is an option's text and also a valid position."""
    if all(row.positions["text"] == row.positions.get("index0") for row in numeric):
        return
    if any(row.typed_apart for row in numeric):
        raise MissingSettingError(
            f"{where}: it is ambiguous whether the answers are the options' text or their "
            f"0-based or 1-based positions; {_SETTING} text, index0 or index1."
        )
    notes.append(
        f"{where}: answers were read as the options' text, but would also fit as their "
        f"positions; {_SETTING} text, index0 or index1"
    )


def answer_letter(row: Readings, formats: Sequence[str], column: Sequence[Readings] = ()) -> str:
    """Another format is advised only if it would suit more of the `column`."""
    if row.integer is not None and formats[0].startswith("index"):
        formats = formats[:1]
    for form in formats:
        if form in row.positions:
            return LETTERS[row.positions[form]]
    fits = Counter(form for own in column[:_KEYS_COMPARED] for form in own.positions)
    better = [form for form in row.positions if not column or fits[form] > fits[formats[0]]]
    remedy = f"{_SETTING} {' or '.join(better)}" if better else "correct it"
    raise RowError(
        "answer_not_in_choices",
        f"answer {excerpt(row.written)} fits none of the {len(row.options)} options; {remedy}",
    )
