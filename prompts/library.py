"""Fill in prompts. A recipe may replace a shipped template with a file of its own."""

import json
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from jinja2 import DictLoader, StrictUndefined, Template, TemplateError, TemplateSyntaxError, meta
from jinja2.sandbox import SandboxedEnvironment

from ..core.errors import InputError
from ..core.hashing import digest
from ..schemas.recipe import replaceable_prompts


class Prompts:
    def __init__(self, replacements: Mapping[str, Path] | None = None) -> None:
        shipped = {path.stem: path for path in Path(__file__).parent.rglob("*.txt")}
        self._replaced = dict(replacements or {})
        self._paths = shipped | self._replaced
        self._texts = {name: _read(path) for name, path in self._paths.items()}
        self._environment = SandboxedEnvironment(
            loader=DictLoader(self._texts),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        self._environment.filters["quoted"] = partial(json.dumps, ensure_ascii=False)
        self._templates = {name: self._compile(name) for name in self._paths}

    def render(self, name: str, **values: object) -> str:
        try:
            return self._templates[name].render(values).strip()
        except (TemplateError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
            raise InputError(
                f"{self._paths[name]}: {error}. This prompt can use {', '.join(values)}."
            ) from None

    def variant(self, name: str, local: bool) -> str:
        """A small model loses the task in a long prompt, so local ones get a shorter form."""
        short = f"{name}_local"
        return short if local and short in self._paths and name not in self._replaced else name

    def text(self, name: str) -> str:
        return self._texts[name]

    def stamp(self, name: str) -> str:
        """The version and hash that a manifest records."""
        version = re.match(r"\{# version (\w+)", self._texts[name])
        return f"{version[1] if version else 'own'}:{digest(self._texts[name])[:16]}"

    def _compile(self, name: str) -> Template:
        try:
            tree = self._environment.parse(self._texts[name])
            # Without these a model would be paid to answer about nothing.
            required = (replaceable_prompts() | {"answer": ("question",)}).get(name, ())
            unused = set(required) - meta.find_undeclared_variables(tree)
            template = self._environment.from_string(tree)
        except TemplateSyntaxError as error:
            raise InputError(
                f"{self._paths[name]}, line {error.lineno}: not a Jinja template: {error.message}"
            ) from None
        if unused:
            raise InputError(f"{self._paths[name]}: the prompt must use {{{{ {min(unused)} }}}}.")
        return template


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(
            f"{path}: not a readable prompt ({error}). Give the path of a UTF-8 file."
        ) from None
