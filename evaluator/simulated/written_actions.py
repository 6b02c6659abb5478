"""The one action of a reply, as the text that a world is stepped with."""

import re
from collections.abc import Collection

from ..answers.passages import visible

# Of a longer reply only the end is searched.
_SEARCHED = 8000
_OPENING = re.compile(r"""\(\s*+(?:(['"])[\w -]++\1|([A-Za-z_]\w*+))\s*+,""")
_PARENTHESIS = re.compile(r"[()]")
_LABELS = re.compile(r"\A(?:(?:python|json|text)\s*\n)?\s*(?:(?:next )?action\s*[:=])?", re.I)


def answer_part(reply: str) -> str:
    """The last <answer> block after any thinking; with none, all that is not thinking."""
    _, opened, block = reply.rpartition("</think>")[2].rpartition("<answer>")
    return visible(block.partition("</answer>")[0] if opened else reply)


def read_action_text(reply: str, functions: Collection[str]) -> str:
    """The last balanced pair that starts with a name. With none, the text, which may then fail."""
    text = answer_part(reply)[-_SEARCHED:]
    ends, found, read_to = _closings(text), None, 0
    for opening in _OPENING.finditer(text):
        start, bare = opening.start(), opening[2]
        if start >= read_to and start in ends and (bare is None or bare in functions):
            read_to = ends[start]
            found = text[start:read_to]
            if bare:
                found = re.sub(rf"""(?<!['"])\b{bare}\b""", repr(bare), found)
    return " ".join((found or _LABELS.sub("", text)).split())


def _closings(text: str) -> dict[int, int]:
    """Where each parenthesis that is closed ends, by where it opens."""
    unclosed, ends = [], {}
    for mark in _PARENTHESIS.finditer(text):
        if mark[0] == "(":
            unclosed.append(mark.start())
        elif unclosed:
            ends[unclosed.pop()] = mark.end()
    return ends
