"""The cells that make up a scene's key, however the format stored them."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from ...core.errors import RowError, excerpt
from ...core.spelling import loose
from ...evaluator.tool_use.names import normal
from ...schemas.tool_use.key import LONGEST_NAME, MOST_TOOLS, SceneKey
from ...stages.sources.free_answers import typed_answer
from ...stages.sources.values import as_text, structured

_SEPARATOR = re.compile(r"[,;|\n、，；→]|->")  # noqa: RUF001
_WHOLE = re.compile(r"(-?\d{1,9})(\.0+)?", re.ASCII)


def _entries(value: Any, role: str) -> list[Any]:
    value = structured(value)
    if not isinstance(value, list):
        text = as_text(value, role) or ""
        if text.startswith("[") != text.endswith("]"):
            raise RowError("bad_value", f"{role} is {excerpt(text)}; close its brackets")
        value = [part.strip() for part in _SEPARATOR.split(text.strip("[]")) if part.strip()]
    if len(value) > MOST_TOOLS:
        raise RowError("too_large", f"{role} has more than {MOST_TOOLS} entries; shorten it")
    return list(value)


def tool_names(value: Any, role: str, blanks: bool = False) -> list[str]:
    """The names of a list are left as they are written."""
    names = _entries(value, role)
    for name in names:
        fits = isinstance(name, str) and len(name) <= LONGEST_NAME
        if not fits or not (as_text(name, role) or blanks):
            remedy = f"write a name of 1 to {LONGEST_NAME} characters"
            raise RowError("bad_value", f"{role} holds {excerpt(name)}; {remedy}")
    return names


def whole_number(value: Any, role: str) -> int:
    if not (found := _WHOLE.fullmatch(loose(as_text(value, role) or ""))):
        raise RowError("bad_value", f"{role} holds {excerpt(value)}; write a whole number")
    return int(found[1])


def step_numbers(value: Any, role: str, count: int) -> list[int]:
    if isinstance(value, str):
        value = re.sub(r"(?<=\d) +(?=\d)", ",", value)
    steps = [whole_number(step, role) for step in _entries(value, role)]
    if len(steps) != count:
        detail = f"{count} targets have {len(steps)} steps; give each target one in {role}"
        raise RowError("bad_answer", detail)
    return steps


def is_ordered(value: Any) -> bool:
    if (text := as_text(value, "`ordered`")) is None:
        return True
    try:
        return typed_answer(text, "yes_no", None)[0] == "yes"
    except RowError:
        raise RowError("bad_value", f"`ordered` is {excerpt(text)}; write true or false") from None


def alias_table(value: Any) -> dict[str, str]:
    """From a mapping, or from text such as `spanner=wrench; rule=ruler`."""
    value = structured(value)
    if not isinstance(value, dict):
        pairs = [str(entry).partition("=") for entry in _entries(value, "`aliases`")]
        value = {name.strip(): tool.strip() or [] for name, _, tool in pairs}
    # A judge that refuses a name may have written null for it.
    aliases = {str(name): tool for name, tool in value.items() if tool is not None}
    for name, tool in aliases.items():
        if not isinstance(tool, str):
            raise RowError("bad_value", f"the alias {excerpt(name)} names no tool; give it one")
    return aliases


def cleaned(names: Iterable[str]) -> list[str]:
    return [text for name in names if (text := as_text(name, "a name"))]


def cleaned_aliases(aliases: Mapping[str, str]) -> dict[str, str]:
    pairs = (
        (as_text(name, "an alias"), as_text(tool, "an alias")) for name, tool in aliases.items()
    )
    return {name: tool for name, tool in pairs if name and tool}


def require_sound(key: SceneKey) -> SceneKey:
    if not key.targets:
        raise RowError("no_answer", "the scene has no target; name at least one")
    if both := set(map(normal, key.targets)) & set(map(normal, key.distractors)):
        detail = f"{excerpt(min(both))} is a target and a distractor; keep it on one side"
        raise RowError("bad_answer", detail)
    return key
