"""Settings that have no effect beside the others. Whoever wrote one expects something else."""

from collections.abc import Mapping
from typing import Any

from ..core.spelling import loose
from .models import ModelSettings
from .section import Section

Key = tuple[str, ...]


def idle_settings(section: Section, place: Key = ()) -> dict[Key, str]:
    """Each that differs from its default, with what it needs."""
    found: dict[Key, str] = {}
    for names, is_idle, needs in section.idle():
        keys = (tuple(name.split(".")) for name in names.split() if is_idle)
        found = {(*place, *key): needs for key in keys if _is_given(section, key)} | found
    for name, inner in section:
        if isinstance(inner, Section):
            found |= idle_settings(inner, (*place, name))
    return found


def _is_given(section: Section, key: Key) -> bool:
    if len(key) > 1:
        return value_at(section, key) is not None
    field = type(section).model_fields[key[0]]
    return bool(getattr(section, key[0]) != field.get_default())


def value_at(section: Any, key: Key) -> Any:
    for step in key:
        section = section.get(step) if isinstance(section, dict) else getattr(section, step, None)
    return section


def misspelt_entries(entries: Mapping[str, ModelSettings], asked: set[str]) -> dict[Key, str]:
    """Other entries that nothing uses may be meant for another command."""

    def letters(name: str) -> str:
        return "".join(filter(str.isalnum, loose(name)))

    plain = {name for name in asked if entries.get(name, ModelSettings()) == ModelSettings()}
    near = {letters(name): name for name in plain}
    return {
        ("models", name): f"the very name of the model, {near[letters(name)]}"
        for name in entries.keys() - asked
        if letters(name) in near
    }
