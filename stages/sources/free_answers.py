"""Answers of items that have no options: yes or no, a number, or text."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache

from ...core.errors import RowError, excerpt
from ...core.spelling import loose, plain_number

_YES_NO = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}
_DECLARED_YES_NO = _YES_NO | {"1": "yes", "y": "yes", "t": "yes", "0": "no", "n": "no", "f": "no"}
# Leading zeros mark a code such as 007, which is text.
_PLAIN = re.compile(
    r"[-+]?((0|[1-9]\d{0,59})(\.\d{0,60})?|\.\d{1,60})([eE][-+]?\d{1,3})?", re.ASCII
)
_GROUPED = {
    "point": re.compile(r"[-+]?[1-9]\d{0,2}([, ]\d{3})+(\.\d+)?", re.ASCII),
    "comma": re.compile(r"[-+]?([1-9]\d{0,2}([. ]\d{3})+|\d+)(,\d+)?", re.ASCII),
}
_ALMOST_NUMBER = re.compile(r"(?i)[^\d\\]{0,8}\d[\d.]{0,30}[^\d\\]{0,8}|nan|-?inf(inity)?|n/a")
_SHORT_ANSWER_WORDS = 3
_OPEN_SHARE = 0.2


@lru_cache(maxsize=1024)
def read_number(written: str, decimal: str | None) -> str | None:
    """The number in its plain spelling; None if it is not one, or could be either of two."""
    # NFKC would turn 2² into 22, so only wide characters and the minus sign are narrowed.
    text = "".join(
        unicodedata.normalize("NFKC", char) if "\uff01" <= char <= "\uff5e" else char
        for char in written[:200]
    ).replace("\u2212", "-")
    if decimal == "comma" and _GROUPED["comma"].fullmatch(text):
        text = re.sub(r"[. ]", "", text).replace(",", ".")
    elif _GROUPED["point"].fullmatch(text) and (decimal == "point" or "." in text):
        text = re.sub(r"[, ]", "", text)
    return plain_number(Decimal(text)) if _PLAIN.fullmatch(text) else None


def needs_decimal_setting(written: str) -> bool:
    """Whether this is a number only once the decimal mark is known, like 1,234 or 12,5."""
    return not read_number(written, None) and any(read_number(written, mark) for mark in _GROUPED)


def is_almost_number(written: str) -> bool:
    """Such as (3.25), 3.25-, 12 cm or NaN, which only their author can turn into a number."""
    return bool(_ALMOST_NUMBER.fullmatch(written))


def prose_type(column: Sequence[str]) -> str:
    """Free text is `open`, for a judge, in a column where many answers run past a few words."""
    long = sum(
        len(re.findall(r"[^\W\d_]{2}(?:\s|\.?$)", text)) > _SHORT_ANSWER_WORDS for text in column
    )
    return "open" if long > _OPEN_SHARE * len(column) else "text"


def typed_answer(written: str, declared: str | None, decimal: str | None) -> tuple[str, str | None]:
    """The answer in its stored spelling and its type, which is None for undeclared free text."""
    number = read_number(written, decimal)
    if declared == "choice":
        raise RowError("bad_choices", "`answer_type` is choice, but the row has no options")
    if declared in ("yes_no", "number"):
        value = number if declared == "number" else _DECLARED_YES_NO.get(number or loose(written))
        if value is None:
            remedy = "set `decimal`" if needs_decimal_setting(written) else "correct it"
            raise RowError("bad_answer", f"{excerpt(written)} is not of type {declared}; {remedy}")
        return value, declared
    if declared is not None:
        return written, declared
    if loose(written) in _YES_NO:
        return _YES_NO[loose(written)], "yes_no"
    return (number, "number") if number else (written, None)
