"""Points, as the numbers that the reply wrote. What they mean is the scorer's setting."""

import re

from .passages import find_answer

Point = tuple[float, float]

_NUMBER = r"-?(?:\d{1,9}(?:\.\d{0,20})?|\.\d{1,20})"
_POINT = re.compile(
    rf"""[(\[]\s*+({_NUMBER})\s*+,\s*+({_NUMBER})\s*+[)\]]
    |\bx\d{{0,3}}["']?\ ?[=:]\ ?["']?({_NUMBER})["']?[\s,]*+
    ["']?y\d{{0,3}}["']?\ ?[=:]\ ?["']?({_NUMBER})
    |\A({_NUMBER}),\ ({_NUMBER})\.?\Z""",
    re.VERBOSE | re.IGNORECASE,
)
# What stands between the points of one list: punctuation, numbering, or JSON's keys and labels.
_JOINT = re.compile(r"""(?:[^\w"]|"[^"\n]{0,200}"|\d|\band\b|\bpoints?\b)*+"?""", re.IGNORECASE)


def read_points(reply: str) -> list[Point] | None:
    return find_answer(reply, lambda text: _list(text, 0), lambda text: _list(text, -1))


def _list(text: str, which: int) -> list[Point] | None:
    """Points with prose between them are separate lists."""
    lists: list[list[Point]] = []
    end = 0
    for match in _POINT.finditer(text):
        between = text[end : match.start()].removeprefix('"')
        if not lists or not _JOINT.fullmatch(between) or re.search(r"\]\s*\[\Z", between):
            lists.append([])
        first, second = (float(number) for number in match.groups() if number)
        lists[-1].append((first, second))
        end = match.end()
    return lists[which] if lists else None
