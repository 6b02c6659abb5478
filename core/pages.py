"""The one template environment. Text from datasets and models is escaped in every page."""

import base64
import re
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from .source import source_files


def _markdown_text(value: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|#&~$!])", r"\\\1", " ".join(str(value).split()))


def picture_url(jpeg: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(source_files("templates")),
        autoescape=select_autoescape(["html", "svg"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "text": _markdown_text,
        "n": "{:,}".format,
        "percent": lambda share: "\N{EN DASH}" if share is None else f"{share:.1%}",
        "points": lambda share: "\N{EN DASH}" if share is None else f"{100 * share:.1f}",
        "fixed": lambda value: "undefined" if value is None else f"{value:.2f}",
        "figure": lambda value: "undefined" if value is None else f"{value:.3f}",
    }
    return environment
