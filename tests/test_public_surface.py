"""What programs may rely on. Run this file to add new names to the stored list."""

import dataclasses
import inspect
from pathlib import Path
from typing import get_args

import gymnasium
from pydantic import BaseModel
from typer.main import get_command

import benchloom.worlds  # noqa: F401
from benchloom import api
from benchloom.cli.main import app
from benchloom.schemas.evaluation import settings_model
from benchloom.schemas.recipe import recipe_model, replaceable_prompts

STORED = Path(__file__).with_name("public_surface.txt")


def python_names():
    for name in api.__all__:
        yield "api", name
        # Of these two, the docs show only a part.
        if dataclasses.is_dataclass(value := getattr(api, name)) and name not in (
            "Item",
            "Outcome",
        ):
            yield from ((f"api.{name}", field.name) for field in dataclasses.fields(value))
        elif inspect.isfunction(value):
            for at, own in enumerate(inspect.signature(value).parameters.values()):
                place = "" if own.kind is own.KEYWORD_ONLY else f"{at}:"
                yield f"api.{name}", place + own.name


def setting_keys(kind, path):
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        for name, field in kind.model_fields.items():
            yield path, (key := field.alias or name)
            yield from setting_keys(field.annotation, f"{path}.{key}")
    for inner in get_args(kind):
        yield from setting_keys(inner, path)


def surface():
    commands = get_command(app).commands.items()
    return {
        *python_names(),
        *((f"command.{n}", flag) for n, own in commands for p in own.params for flag in p.opts),
        *setting_keys(recipe_model(), "recipe"),
        *(("recipe.prompts", name) for name in replaceable_prompts()),
        *setting_keys(settings_model(), "config"),
        *(("gymnasium", name) for name in gymnasium.registry if name.startswith("benchloom/")),
    }


def stored():
    lines = map(str.split, STORED.read_text("utf-8").splitlines())
    return {(owner, name) for owner, *names in lines for name in names}


def test_nothing_public_is_gone_and_everything_new_is_listed():
    assert stored() - surface() == set()
    assert surface() - stored() == set(), f"run: python {Path(__file__).name}"


if __name__ == "__main__":
    pairs = sorted(stored() | surface())
    owners = dict.fromkeys(owner for owner, _ in pairs)
    lines = (" ".join([owner, *(n for own, n in pairs if own == owner)]) for owner in owners)
    STORED.write_text("\n".join(lines) + "\n", "utf-8")
