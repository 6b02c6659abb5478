"""Cells as text and as lists, however the format stored them."""

import ast
import json
import math
import re
import unicodedata
import warnings
from array import array
from decimal import Decimal
from typing import Any

from ...core import limits
from ...core.compact_json import encoder
from ...core.errors import RowError, excerpt
from ...core.hashing import bytes_digest
from ...core.spelling import loose, plain_number

_INVISIBLE = str.maketrans("\u00a0\u202f", "  ", "\ufeff\u200b\0")
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_STRING_LIST = re.compile(rf"\[\s*+(?:(?:{_QUOTED})[\s,]*+)*+\]", re.DOTALL)
_encode = encoder(spaced=True, ascii_only=False, sort_keys=True)
_SHEET_ERROR = re.compile(r"#(DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!)")


def as_text(value: Any, role: str) -> str | None:
    """A single value as clean text, or None if it is empty."""
    if value is None:
        return None
    if type(value) is str and value.isascii() and value.isprintable():
        if len(value) <= limits.TEXT_CHARACTERS and value[:1] != "#":
            return value.strip() or None
    elif isinstance(value, float) and math.isnan(value):
        return None
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and math.isfinite(value):
        return plain_number(Decimal(f"{value:.15g}"))
    if isinstance(value, dict | list | bytes | array):
        detail = f"{role} is {excerpt(value)}, not text; map a field inside it in `columns`"
        raise RowError("bad_value", detail)
    text = str(value)
    if len(text) > limits.TEXT_CHARACTERS:
        raise RowError("too_large", f"{role} is longer than a million characters; shorten it")
    if not text.isascii() and re.search("[\ud800-\udfff]", text):
        raise RowError("bad_value", f"{role} holds half a Unicode character; retype it")
    if _SHEET_ERROR.fullmatch(text):
        raise RowError("bad_value", f"{role} is the spreadsheet error {text}; fix its formula")
    text = text.translate(_INVISIBLE).replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text).strip() or None


def category_key(name: str) -> str:
    return loose(name.replace("_", " "))


def structured(value: Any) -> Any:
    """The list or mapping that a text cell spells out in JSON or Python style; else the cell."""
    if not isinstance(value, str):
        return value.tolist() if type(value) is array else value
    if (text := value.strip())[:1] not in ("[", "{"):
        return value
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        pass
    try:
        with warnings.catch_warnings(action="ignore"):
            # NumPy prints lists without commas, which Python would read as one joined string.
            if _STRING_LIST.fullmatch(text):
                return [ast.literal_eval(part) for part in re.findall(_QUOTED, text, re.DOTALL)]
            parsed = ast.literal_eval(text) if len(text) <= limits.TEXT_CHARACTERS else value
            # Fails for a number that is too long to be written out again.
            repr(parsed)
            return parsed
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, OverflowError):
        return value


def as_json(value: Any) -> str:
    return _encode(_jsonable(value, limits.NESTING))


def _jsonable(value: Any, depth: int) -> Any:
    if depth < 0:
        raise RowError("too_large", f"a field is nested over {limits.NESTING} deep; flatten it")
    if type(value) is str:
        return _valid(value)
    if isinstance(value, dict):
        return {_valid(str(key)): _jsonable(inner, depth - 1) for key, inner in value.items()}
    if isinstance(value, list | tuple | array):
        return [_jsonable(inner, depth - 1) for inner in value]
    if isinstance(value, bytes):
        return {"bytes": len(value), "sha256": bytes_digest(value)}
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, int) else _valid(str(value))


def _valid(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()
