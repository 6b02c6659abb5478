"""The template environment of the card and the report. Dataset text is escaped in both."""

import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape


def _markdown_text(value: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|#&~$!])", r"\\\1", " ".join(str(value).split()))


def render(template: str, **values: object) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "text": _markdown_text,
        "n": "{:,}".format,
        "percent": "{:.1%}".format,
        "figure": lambda value: "undefined" if value is None else f"{value:.3f}",
    }
    return environment.get_template(template).render(values)
