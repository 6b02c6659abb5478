import re
from pathlib import Path
from typing import Any, TypeVar

from ..core import plugins
from ..core.errors import InputError
from ..core.registry import resolved
from ._arguments import explained, local_path

T = TypeVar("T", bound=type[Any])

# The types that plug-ins use. They are imported on first use, as some load much.
TYPES = {
    "SourceFormat": "stages.formats.table",
    "ItemCheck": "stages.audit.run",
    "Metric": "evaluator.extra_metrics",
    "ItemKind": "schemas.kinds",
    "KindEvaluator": "evaluator.kinds",
    "SelectionMethod": "stages.selection.methods",
    "PythonProvider": "models.chat.python_models",
    "Generator": "pipelines.generator",
    "GeneratorSettings": "schemas.generators",
    "GeneratedItem": "pipelines.generator",
    "Item": "schemas.item",
    "Outcome": "evaluator.outcomes",
}


@explained()
def load_plugin(path: str | Path) -> None:
    """Run a Python file, which registers its classes. One that has changed is run again."""
    plugins.load_installed()
    plugins.load_file(local_path(path))


def register(kind: T) -> T:
    """Add a subclass of one of the plug-in types to its table, under its `name`."""
    bases = {own.__name__ for own in getattr(kind, "__mro__", ()) if _is_ours(own)}
    if not (adders := [add for base, add in _ADDERS.items() if base in bases]):
        raise InputError(f"`register` takes a subclass of one of these: {', '.join(_ADDERS)}.")
    named = getattr(kind, "settings_type", None) if "Generator" in bases else kind
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name := str(vars(named or object).get("name", ""))):
        where = "its `settings_type`" if "Generator" in bases else "it"
        raise InputError(
            f"{kind.__name__}: give {where} a `name` of small letters, digits and underscores."
        )
    adders[0](name, kind, kind.__module__)
    return kind


def _is_ours(kind: type) -> bool:
    return kind.__module__ == f"benchloom.{TYPES.get(kind.__name__)}"


def _add_format(name: str, kind: type[Any], module: str) -> None:
    from ..stages.formats.files import FORMATS

    FORMATS.add(f".{name}", kind(), module)


def _add_check(name: str, kind: type[Any], module: str) -> None:
    from ..schemas.audit import CHECKS

    CHECKS.add(name, kind().as_check(), module)


def _add_metric(name: str, kind: type[Any], module: str) -> None:
    from ..evaluator.extra_metrics import METRICS

    METRICS.add(name, kind(), module)


def _add_generator(name: str, kind: type[Any], module: str) -> None:
    from ..pipelines.generator import GENERATORS
    from ..schemas.generators import GENERATOR_SETTINGS
    from ..schemas.recipe import Recipe

    if name == "curate" or name in Recipe.model_fields or hasattr(Recipe, name):
        raise InputError(f"a recipe has a use for the name '{name}' already. Rename yours.")
    GENERATOR_SETTINGS.add(name, kind.settings_type, module)
    GENERATORS.add(name, kind, module)


def _adding_to(table: str) -> Any:
    return lambda name, kind, module: resolved(table).add(name, kind, module)


_ADDERS = {
    "SourceFormat": _add_format,
    "ItemCheck": _add_check,
    "Metric": _add_metric,
    "ItemKind": _adding_to("schemas.kinds:KINDS"),
    "KindEvaluator": _adding_to("evaluator.kinds:EVALUATORS"),
    "SelectionMethod": _adding_to("schemas.selection:METHODS"),
    "PythonProvider": _adding_to("schemas.models:PROVIDERS"),
    "Generator": _add_generator,
}
