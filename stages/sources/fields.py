"""Evaluate a recipe's selectors on a row. Templates are filled in, never executed."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any

from ...core.errors import RowError, excerpt
from ...core.spelling import loose
from ...schemas.source_recipe import Selector
from ..formats.table import column_key
from .takes import TAKES
from .values import as_text, structured

FILE = "_file"
_ABSENT = object()
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^{}]+?)(?::0(\d\d?))?\}")


def file_fields(name: str) -> dict[str, Any]:
    """What `_file` offers to selectors, from a file's path below the source's folder."""
    path = PurePosixPath(name)
    return {
        "name": path.name,
        "stem": path.stem,
        "path": name,
        "folder": path.parent.name or None,
        "folders": list(path.parent.parts),
        "dir": "/".join(path.parent.parts) or None,
    }


def expressions(selector: Selector) -> list[str]:
    return [selector.field] if isinstance(selector.field, str) else selector.field or []


def is_template(expression: str) -> bool:
    return "{" in expression


def plain_column(selector: Selector) -> str | None:
    """The one field that it names, if it does nothing to the value."""
    name, is_changed = selector.field, selector.split or selector.take or selector.map is not None
    return name if isinstance(name, str) and not (is_template(name) or is_changed) else None


def field_paths(selector: Selector) -> Iterator[str]:
    """Every field that a selector reads."""
    for expression in expressions(selector):
        if is_template(expression):
            yield from (name.strip() for name, _ in _PLACEHOLDER.findall(expression) if name)
        else:
            yield expression


class Fields:
    """One row. `found` collects the paths that exist, so that a mistyped one can be named."""

    def __init__(
        self, values: dict[str, Any], found: set[str], prefixes: Sequence[str] = ()
    ) -> None:
        self._values = values
        self._found = found
        self._prefixes = prefixes

    def select(self, selector: Selector | None, role: str) -> Any:
        if selector is None:
            return None
        value: Any = selector.value
        if isinstance(selector.field, str):
            value = self._evaluate(selector.field)
        elif selector.field:
            value = [self._evaluate(expression) for expression in selector.field]
        if selector.split and isinstance(value, str):
            value = [part.strip() for part in value.split(selector.split)]
        if selector.take:
            value = TAKES[selector.take](value)
        if selector.map is None:
            return value
        if isinstance(value, list):
            return [_mapped(inner, selector.map, role) for inner in value]
        return _mapped(value, selector.map, role)

    def get(self, path: str) -> Any:
        value = self._values.get(path, _ABSENT)
        if value is _ABSENT:
            value = self._values
            prefix = next((f"{own}." for own in self._prefixes if path.startswith(f"{own}.")), "")
            for step in path.removeprefix(prefix).split("."):
                value = _step(value, step)
        if value is _ABSENT:
            value = _step(self._values, path)
        if value is _ABSENT:
            return None
        self._found.add(path)
        return value

    def fill(self, template: str) -> str:
        def replacement(match: re.Match[str]) -> str:
            if match[1] is None:
                return match[0][0]
            name = match[1].strip()
            if (text := as_text(self.get(name), name)) is None:
                raise RowError("missing_field", f"the template needs '{name}', which is empty")
            return text.zfill(int(match[2] or 0))

        return _PLACEHOLDER.sub(replacement, template)

    def _evaluate(self, expression: str) -> Any:
        return self.fill(expression) if is_template(expression) else self.get(expression)


def _step(value: Any, step: str) -> Any:
    value = structured(value)
    if isinstance(value, dict):
        if step in value:
            return value[step]
        wanted = column_key(step)
        names = (name for name in value if name != FILE and column_key(str(name)) == wanted)
        return value.get(next(names, _ABSENT), _ABSENT)
    if isinstance(value, list):
        if re.fullmatch(r"-?\d{1,9}", step):
            return value[int(step)] if -len(value) <= int(step) < len(value) else _ABSENT
        inner = [_step(entry, step) if isinstance(entry, dict) else _ABSENT for entry in value]
        if any(entry is not _ABSENT for entry in inner):
            return [None if entry is _ABSENT else entry for entry in inner]
    return _ABSENT


def _mapped(value: Any, mapping: dict[str, str], role: str) -> str | None:
    if (text := as_text(value, role)) is None:
        return None
    if text in mapping:
        return mapping[text]
    for key, replacement in mapping.items():
        if loose(key) == loose(text):
            return replacement
    raise RowError("bad_value", f"{role} {excerpt(text)} is not in its `map`; add it")
