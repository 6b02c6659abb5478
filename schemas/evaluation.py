"""What `eval` may be told about models."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ..core.errors import InputError, suggestion
from .agent_tasks.settings import Agent
from .models import Budget, Failures, ModelSettings, check_entries, is_model_name
from .recipe_file import read_yaml, require_used_entries, validated
from .section import Count, Keyword, Section, Text

PlanPrompt = Literal["bare", "format", "example", "analyse"]
_Side = Annotated[int, Field(ge=32, le=16_384)]


class PlaySettings(Section):
    # Turns in a request, the present one counted. Left out: all, and on the tabletop 1.
    history: Annotated[Count | Literal["all"] | None, Keyword] = None
    text: bool = False
    feedback: bool = True
    goal_picture: bool = False
    think: bool = False
    # Left out: 336, and on the tabletop the frame's own size.
    frame_side: _Side | None = None
    plan_prompt: Annotated[PlanPrompt, Keyword] = "example"


class EvalSettings(Section):
    models: dict[Text, ModelSettings] = {}  # noqa: RUF012
    budget: Budget = Budget()
    failures: Failures = Failures()
    max_tokens: Count = 2048
    picture_side: _Side = 2048
    frames: Annotated[int, Field(ge=1, le=256)] = 8
    play: PlaySettings = PlaySettings()
    agent: Agent = Agent()

    @model_validator(mode="after")
    def _entries_fit(self) -> Self:
        check_entries(self.models)
        return self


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
        data = {key: value for key, value in data.items() if key in EvalSettings.model_fields}
    if isinstance(entries := data.get("models") or {}, dict):
        # With an entry at hand, `--set` can tell the dots in a model's name from its own.
        data["models"] = {name: {} for name in names if is_model_name(name)} | entries
    settings = validated(EvalSettings, data, overrides, path or "--set")
    for name in names:
        if name not in settings.models or not is_model_name(settings.models[name].model or name):
            known = f" {suggestion(name, settings.models)}" if path and settings.models else ""
            raise InputError(
                f"'{name}' is no model. Write openai:NAME, gemini:NAME, local:HUB_ID_OR_FOLDER, "
                f"or the name of an entry under `models` in --config.{known}"
            )
    require_used_entries(settings.models, set(names), overrides, path or "--set")
    return settings
