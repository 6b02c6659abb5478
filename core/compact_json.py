"""JSON encoders for millions of small values."""

import json.encoder
from collections.abc import Callable
from typing import Any


def encoder(*, spaced: bool, ascii_only: bool, sort_keys: bool) -> Callable[[object], str]:
    """As `json.dumps`, which spends most of its time on setting up this very encoder."""
    standard: Any = json.encoder
    text = standard.encode_basestring_ascii if ascii_only else standard.encode_basestring
    separators = (": ", ", ") if spaced else (":", ",")
    refuse = json.JSONEncoder().default
    parts = standard.c_make_encoder(None, refuse, text, None, *separators, sort_keys, False, True)
    return lambda value: "".join(parts(value, 0))
