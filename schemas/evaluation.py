"""What `eval` may be told about models."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from ..core.errors import InputError, suggestion
from ..core.registry import Registry
from .models import Budget, Failures, ModelSettings, check_entries, is_model_name, model_forms
from .recipe_file import read_yaml, refuse_overrides, require_used_entries, validated
from .section import Count, Extensible, Section, Side, Text

SECTIONS: Registry[type[Section]] = Registry(
    "section",
    {
        "play": "schemas.simulated.settings:PlaySettings",
        "agent": "schemas.agent_tasks.settings:Agent",
    },
)


class EvalSettings(Extensible):
    models: dict[Text, ModelSettings] = {}
    budget: Budget = Budget()
    failures: Failures = Failures()
    max_tokens: Count = 2048
    picture_side: Side = 2048
    frames: Annotated[int, Field(ge=1, le=256)] = 8

    @model_validator(mode="after")
    def _entries_fit(self) -> Self:
        check_entries(self.models)
        return self


def settings_model() -> type[EvalSettings]:
    return EvalSettings.with_sections(dict(SECTIONS.items()))


def load_settings(
    path: Path | None, overrides: Sequence[str], names: Sequence[str]
) -> EvalSettings:
    """`names` are the models to be asked. A recipe may stand in as the file."""
    if path and not path.is_file():
        raise InputError(f"--config {path}: no such file.")
    data = (read_yaml(path) if path else None) or {}
    if not isinstance(data, dict):
        raise InputError(f"{path}: write keys and values, such as `budget: {{usd: 5}}`.")
    if data.keys() & {"sources", "pipeline"}:
        data = {key: value for key, value in data.items() if key in settings_model().model_fields}
    if isinstance(entries := data.get("models") or {}, dict):
        # With an entry at hand, `--set` can tell the dots in a model's name from its own.
        data["models"] = {name: {} for name in names if is_model_name(name)} | entries
    settings = validated(settings_model(), data, overrides, path or "--set")
    for name in names:
        if name not in settings.models or not is_model_name(settings.models[name].model or name):
            known = f" {suggestion(name, settings.models)}" if path and settings.models else ""
            raise InputError(
                f"'{name}' is no model. Write {model_forms()}, "
                f"or the name of an entry under `models` in --config.{known}"
            )
    require_used_entries(settings.models, set(names), overrides, path or "--set")
    return settings


def require_used_in_scoring(overrides: Sequence[str], has_judge: bool) -> None:
    asking = ("max_tokens", "picture_side", "frames", *SECTIONS)
    judging = () if has_judge else ("models", "budget", "failures")
    needs = dict.fromkeys(asking, "`eval`, as `score` asks for no replies")
    refuse_overrides(overrides, needs | dict.fromkeys(judging, "--judge"))


def scope_words(scope: Mapping[str, Any]) -> str:
    splits = f"split{'s' * (',' in scope['split'])} {scope['split']}"
    limit = f"limit {scope['limit']:,}" if scope["limit"] else "no limit"
    size = f"{scope['items']:,} of the release's {scope['release_items']:,} items"
    return f"{splits}; {limit}; {size}"
