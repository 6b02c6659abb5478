"""The rules by which a predicted name is a tool's."""

import unicodedata
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import Literal

from ...core.spelling import plain_punctuation

# Naming the tools that a job needs, in order; or naming all that the picture shows.
Task = Literal["planning", "recognition"]
Match = Literal["exact", "string", "fuzzy"]

FUZZY_THRESHOLD = 0.75
_CONTAINED = 0.85
_UNSEEN = str.maketrans("\u00a0\u202f", "  ", "\ufeff\u200b")
_BEFORE_ES = ("s", "x", "z", "ch", "sh", "o")
_ENDINGS = (("", "s"), ("y", "ies"), ("f", "ves"), ("fe", "ves"))


def trimmed(name: str) -> str:
    return name.strip().lower()


def normal(name: str) -> str:
    """Also without the differences that a reader cannot see."""
    if not name.isascii():
        name = plain_punctuation(unicodedata.normalize("NFC", name)).translate(_UNSEEN)
    return trimmed(name)


def distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(normal, names))))


def split_names(text: str) -> list[str]:
    """PhysTool-Bench's reading of a plan: only commas part names."""
    return list(filter(None, map(trimmed, text.strip().rstrip(".").split(","))))


def other_numbers(name: str) -> set[str]:
    """Every string that forms a plural pair with this one."""
    forms = set()
    for one, many in (*_ENDINGS, *((end, f"{end}es") for end in _BEFORE_ES)):
        for old, new in ((one, many), (many, one)):
            if name.endswith(old):
                forms.add(name.removesuffix(old) + new)
    return forms


def similarity(name: str, tool: str) -> float:
    """The fuzzy score where it reaches the threshold, and otherwise 0."""
    floor = _CONTAINED if name in tool or tool in name else 0.0
    # The lengths bound the ratio, so a name much longer than the tool's is never compared.
    total = len(name) + len(tool)
    if 2 * min(len(name), len(tool)) < FUZZY_THRESHOLD * total:
        return floor
    matcher = SequenceMatcher(None, name, tool)
    ratio = matcher.ratio() if matcher.quick_ratio() >= FUZZY_THRESHOLD else 0.0
    return max(floor, ratio if ratio >= FUZZY_THRESHOLD else 0.0)


def same_words(name: str, tool: str, rivals: Sequence[str]) -> bool:
    """The `string` rule. Shared words do not count if another of `rivals` has them too."""
    squeezed = name.replace(" ", "").rstrip("s")
    if name == tool or (squeezed and squeezed == tool.replace(" ", "").rstrip("s")):
        return True
    said, own = set(name.split()), set(tool.split())
    shared = said & own
    if not shared or shared not in (said, own):
        return False
    return not any(shared <= set(rival.split()) for rival in rivals if rival != tool)
