"""One spelling for text and numbers that were typed in different ways."""

import re
import unicodedata
from decimal import Decimal

_PLAIN = dict(zip("\u2018\u2019\u201c\u201d\u2013\u2014\u2212", "''\"\"---", strict=True))
# `str.translate` is slow on text beyond ASCII.
_TYPESET = re.compile(f"[{''.join(_PLAIN)}]")


def plain_number(number: Decimal) -> str:
    """One spelling for 12, 12.0 and 1.2e1."""
    if not number:
        return "0"
    if abs(number.adjusted()) > 30:
        return str(number)
    text = format(number, "f")
    return text.rstrip("0").rstrip(".") if "." in text else text


def plain_punctuation(text: str) -> str:
    """Undo the quotes and dashes of a word processor."""
    return text if text.isascii() else _TYPESET.sub(lambda found: _PLAIN[found[0]], text)


def loose(text: str) -> str:
    """Text without the differences of typing: width, case, spacing and a final full stop."""
    narrow = text if text.isascii() else plain_punctuation(unicodedata.normalize("NFKC", text))
    return " ".join(narrow.casefold().split()).removesuffix(".")
